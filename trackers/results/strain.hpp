#pragma once

#include "shapes/mapping/stencil.hpp"

namespace limber::tracking {

/// The strain of a flat mesh, in the axes of its rest state.
class StrainField {
 public:
  /// The deformation at a vertex is the mean over its triangles, and varies linearly between vertices.
  StrainField(const Mesh& rest, const Points& vertices);

  /// The tensor of Green and Lagrange, which a rigid turn leaves at zero.
  [[nodiscard]] Eigen::Matrix2d at(const shapes::Stencil& point) const;

 private:
  std::vector<Eigen::Matrix2d> deformations_;
};

}  // namespace limber::tracking
