#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber::shapes {

/// A closed surface on which each vertex has three neighbours (Delingette 1999). Its place follows from
/// theirs, from its weights, and from its simplex angle, which tells how far it stands out.
struct SimplexMesh {
  /// The dual of a closed surface: a vertex for each triangle.
  explicit SimplexMesh(const Mesh& surface);

  /// Where each vertex would lie amid its neighbours, with the mean of their simplex angles. Unlike their
  /// middle, that does not shrink the surface.
  [[nodiscard]] Points smoothed(const Points& vertices) const;

  Mesh mesh;                         ///< Its faces are cut into triangles.
  std::vector<Triangle> neighbours;  ///< Anticlockwise from outside.
};

/// The sine is the radius of the circle through the neighbours, over that of the sphere through all four.
[[nodiscard]] double simplex_angle(const Eigen::Vector3d& vertex, const Eigen::Matrix3d& neighbours);

/// The way from the neighbours' weighted sum to a vertex with that angle.
[[nodiscard]] Eigen::Vector3d simplex_rise(const Eigen::Matrix3d& neighbours, const Eigen::Vector3d& weights,
                                           double angle_rad);

}  // namespace limber::shapes
