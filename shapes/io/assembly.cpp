#include "shapes/io/assembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "shapes/io/checks.hpp"
#include "shapes/io/triangulation.hpp"
#include "shapes/mesh/orientation.hpp"

namespace limber::mesh_io {
namespace {

/// Finds, for each corner of a cell, the first vertex used that lies in the same place. STL repeats every
/// vertex, and other formats those on seams of the texture or the normals.
class Welder {
 public:
  explicit Welder(const std::vector<CellSoup::Point>& points) : points_(points), welded_(points.size(), -1) {}

  int weld(int corner) {
    if (corner >= std::ssize(points_)) {
      reject(fmt::format("it has {} vertices, but its cells need {}", points_.size(), corner + 1));
    }
    if (welded_[corner] < 0) {
      check_position(points_[corner]);
      welded_[corner] = first_at_.try_emplace(points_[corner], corner).first->second;
    }
    return welded_[corner];
  }

 private:
  /// Only vertices in use are checked, since scanners mark the others with NaN.
  static void check_position(const CellSoup::Point& point) {
    for (const double coordinate : point) {
      if (std::isnan(coordinate) || std::abs(coordinate) > max_coordinate) {
        reject(fmt::format("a vertex has the coordinate {}", coordinate),
               fmt::format("Export the mesh with finite coordinates, no larger than {:g}", max_coordinate));
      }
    }
  }

  const std::vector<CellSoup::Point>& points_;
  std::vector<int> welded_;
  std::map<CellSoup::Point, int> first_at_;
};

template <class Cell>
bool repeats_a_corner(const Cell& cell) {
  return std::ranges::any_of(cell, [&](int corner) { return std::ranges::count(cell, corner) > 1; });
}

/// Drops the cells that have collapsed, then the vertices that no cell uses. The rest keep their order.
template <class Cell>
void compact(std::vector<Cell>& cells, Points& vertices) {
  std::erase_if(cells, repeats_a_corner<Cell>);
  std::vector<bool> used(vertices.cols());
  for (const Cell& cell : cells) {
    for (const int corner : cell) {
      used[corner] = true;
    }
  }
  std::vector<int> new_index(used.size());
  int kept = 0;
  for (int vertex = 0; vertex < vertices.cols(); ++vertex) {
    if (used[vertex]) {
      vertices.col(kept) = vertices.col(vertex);
      new_index[vertex] = kept++;
    }
  }
  vertices.conservativeResize(Eigen::NoChange, kept);
  for (Cell& cell : cells) {
    for (int& corner : cell) {
      corner = new_index[corner];
    }
  }
}

void add_volume(const CellSoup& soup, Mesh& mesh) {
  Welder welder(soup.points());
  for (const auto& [a, b, c, d] : soup.tetrahedra()) {
    mesh.tetrahedra.push_back({welder.weld(a), welder.weld(b), welder.weld(c), welder.weld(d)});
  }
  compact(mesh.tetrahedra, mesh.vertices);
  shapes::orient_volume(mesh);
}

void add_surface(const CellSoup& soup, Mesh& mesh) {
  Welder welder(soup.points());
  std::vector<int> corners;
  for (std::size_t i = 0; i < soup.polygon_count(); ++i) {
    corners.clear();
    for (const int corner : soup.polygon(i)) {
      corners.push_back(welder.weld(corner));
    }
    triangulate(mesh.vertices, corners, mesh.triangles);
  }
  compact(mesh.triangles, mesh.vertices);
  shapes::orient_surface(mesh);
}

}  // namespace

Mesh assemble(const CellSoup& soup) {
  Mesh mesh;
  mesh.vertices.resize(Eigen::NoChange, std::ssize(soup.points()));
  for (Eigen::Index i = 0; const auto& [x, y, z] : soup.points()) {
    mesh.vertices.col(i++) = Eigen::Vector3d(x, y, z);
  }
  if (soup.tetrahedra().empty()) {
    add_surface(soup, mesh);
  } else {
    add_volume(soup, mesh);
  }
  if (mesh.triangles.empty()) {
    reject("it has no faces and no tetrahedra",
           "Export a surface or tetrahedra: points, lines and other cells are not read");
  }
  return mesh;
}

}  // namespace limber::mesh_io
