#include "shapes/io/cell_soup.hpp"

#include <fmt/core.h>

#include <cmath>

#include "shapes/io/checks.hpp"

namespace limber::mesh_io {
namespace {

int to_index(double corner) {
  if (corner < 0 || corner >= max_vertices || corner != std::floor(corner)) {
    reject(fmt::format("a cell names vertex {}, which does not exist", corner));
  }
  return static_cast<int>(corner);
}

void check_size(std::size_t size, std::size_t limit, std::string_view what) {
  if (size > limit) {
    reject(fmt::format("it has more than the limit of {} {}", limit, what), simplify);
  }
}

}  // namespace

void CellSoup::add_point(const Point& point) {
  points_.push_back(point);
  check_size(points_.size(), max_vertices, "vertices");
}

void CellSoup::add_points(std::span<const double> coordinates) {
  for (std::size_t i = 0; i + 2 < coordinates.size(); i += 3) {
    add_point({coordinates[i], coordinates[i + 1], coordinates[i + 2]});
  }
}

void CellSoup::add_polygon(std::span<const double> corners) {
  if (corners.size() < 3) {
    reject(fmt::format("face {} has fewer than 3 corners", polygon_count() + 1));
  }
  if (corners.size() > max_polygon_corners) {
    reject(fmt::format("face {} has more than the limit of {} corners", polygon_count() + 1,
                       max_polygon_corners),
           "Export the mesh as triangles");
  }
  triangle_count_ += corners.size() - 2;
  check_size(triangle_count_, max_cells, "triangles");
  for (const double corner : corners) {
    polygon_corners_.push_back(to_index(corner));
  }
  polygon_starts_.push_back(polygon_corners_.size());
}

void CellSoup::add_strip(std::span<const double> corners) {
  for (std::size_t i = 0; i + 2 < corners.size(); ++i) {
    const std::size_t odd = i % 2;
    add_polygon(std::array{corners[i + odd], corners[i + 1 - odd], corners[i + 2]});
  }
}

void CellSoup::add_tetrahedron(std::span<const double, 4> corners) {
  tetrahedra_.push_back(
      {to_index(corners[0]), to_index(corners[1]), to_index(corners[2]), to_index(corners[3])});
  check_size(tetrahedra_.size(), max_cells, "tetrahedra");
}

std::span<const int> CellSoup::polygon(std::size_t index) const {
  const std::size_t start = polygon_starts_[index];
  return std::span(polygon_corners_).subspan(start, polygon_starts_[index + 1] - start);
}

}  // namespace limber::mesh_io
