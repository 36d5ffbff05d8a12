#pragma once

#include <algorithm>
#include <utility>

#include "shapes/mapping/stencil.hpp"

namespace limber::shapes {

/// How far from `from` to `to`, between 0 and 1, the point closest to `point` lies.
template <typename Vector>
[[nodiscard]] double closest_on_segment(const Vector& point, const Vector& from, const Vector& to) {
  const Vector span = to - from;
  return std::clamp((point - from).dot(span) / std::max(span.squaredNorm(), 1e-24), 0.0, 1.0);
}

/// The barycentric coordinates of `point` dropped onto the triangle's plane; some are negative outside it.
[[nodiscard]] Eigen::Vector3d barycentric(const Eigen::Vector3d& point, const Triangle& triangle,
                                          const Points& vertices);

/// The barycentric coordinates of the triangle's closest point.
[[nodiscard]] Eigen::Vector3d closest_on_triangle(const Eigen::Vector3d& point, const Triangle& triangle,
                                                  const Points& vertices);

struct Gap {
  double distance_m = 0;  ///< Negative inside.
  Eigen::Vector3d normal;
};

/// From a surface to a point, given the `weights` of its closest point, and its `normals` at the vertices.
[[nodiscard]] Gap gap_to(const Eigen::Vector3d& point, const Triangle& triangle,
                         const Eigen::Vector3d& weights, const Points& vertices, const Points& normals);

/// How far along each of two segments they come closest.
[[nodiscard]] std::pair<double, double> closest_between(const Segment& first, const Segment& second,
                                                        const Points& vertices);

/// A point of a mesh, and the segment or triangle that it lies in.
struct MeshPoint {
  int element = 0;
  Stencil at;
};

/// Tries every element, so it suits set-up and not every frame.
[[nodiscard]] MeshPoint closest_on_mesh(const Eigen::Vector3d& point, const Mesh& mesh);

}  // namespace limber::shapes
