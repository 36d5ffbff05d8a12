#include "shapes/io/triangulation.hpp"

#include <Eigen/Geometry>
#include <algorithm>

namespace limber::mesh_io {
namespace {

/// What is left of a polygon while its ears are clipped, seen along its mean normal.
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

}  // namespace

void triangulate(const Points& vertices, std::span<const int> corners, std::vector<Triangle>& triangles) {
  for (Outline outline(vertices, corners); outline.size() >= 3;) {
    triangles.push_back(outline.clip(outline.find_ear()));
  }
}

}  // namespace limber::mesh_io
