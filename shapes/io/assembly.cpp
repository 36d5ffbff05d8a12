#include "shapes/io/assembly.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <map>

#include "shapes/io/checks.hpp"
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

/// What is left of a polygon while its ears are clipped, seen along its mean normal. The ears cover it,
/// convex or not, and turn the way it does.
class Outline {
 public:
  Outline(const Points& vertices, std::span<const int> corners)
      : vertices_(vertices), corners_(corners.begin(), corners.end()) {
    for (std::size_t i = 2; i < corners.size(); ++i) {
      normal_ += area_vector(corners[0], corners[i - 1], corners[i]);
    }
  }

  std::size_t size() const { return corners_.size(); }

  /// The first corner that can be cut off. Where there is none, the outline is flat or crosses itself, and
  /// any corner does as well as another.
  std::size_t find_ear() const {
    for (std::size_t i = 1; i <= size(); ++i) {
      if (is_ear(triangle_at(i % size()))) {
        return i % size();
      }
    }
    return 1;
  }

  Triangle clip(std::size_t corner) {
    const Triangle ear = triangle_at(corner);
    corners_.erase(corners_.begin() + static_cast<std::ptrdiff_t>(corner));
    return ear;
  }

 private:
  Eigen::Vector3d area_vector(int a, int b, int c) const {
    return (vertices_.col(b) - vertices_.col(a)).cross(vertices_.col(c) - vertices_.col(a));
  }

  double left_turn(int a, int b, int c) const { return area_vector(a, b, c).dot(normal_); }

  Triangle triangle_at(std::size_t i) const {
    return {corners_[(i + size() - 1) % size()], corners_[i], corners_[(i + 1) % size()]};
  }

  bool is_ear(const Triangle& ear) const {
    const auto is_inside = [&](int point) {
      return std::ranges::find(ear, point) == ear.end() && left_turn(ear[0], ear[1], point) >= 0 &&
             left_turn(ear[1], ear[2], point) >= 0 && left_turn(ear[2], ear[0], point) >= 0;
    };
    return left_turn(ear[0], ear[1], ear[2]) > 0 && std::ranges::none_of(corners_, is_inside);
  }

  const Points& vertices_;
  std::vector<int> corners_;
  Eigen::Vector3d normal_ = Eigen::Vector3d::Zero();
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
    for (Outline outline(mesh.vertices, corners); outline.size() >= 3;) {
      mesh.triangles.push_back(outline.clip(outline.find_ear()));
    }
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
