#pragma once

#include "shapes/mapping/mapping.hpp"
#include "shapes/parametric/basics.hpp"

namespace limber::shapes {

/// Lets physics move the parameters of a shape: each node holds three of them.
///
/// A parameter is scaled so that a step in it moves all vertices together as far as the same step moves a
/// free vertex. So one mass suits an angle, a radius and a mode weight.
class ParametricMapping final : public Mapping {
 public:
  /// The scales are those at `start`. `to_loop` takes the shape's space to that of the vertices.
  ParametricMapping(ShapeInstance start, const Eigen::Affine3d& to_loop);

  [[nodiscard]] Points vertices(const Points& nodes) const override;
  [[nodiscard]] Stencil on_nodes(const Stencil& /*on_vertices*/) const override { return {}; }
  [[nodiscard]] Eigen::MatrixXd dense_jacobian(const Points& nodes) const override;
  [[nodiscard]] Points moved(const Points& nodes, const Eigen::Affine3d& move) const override;
  [[nodiscard]] std::vector<NamedValue> parameters(const Points& nodes) const override;

  /// One number for each parameter, scaled like it. The last node is filled up with `padding`.
  [[nodiscard]] Points nodes_of(const Eigen::VectorXd& values, double padding = 0) const;

 private:
  [[nodiscard]] Eigen::VectorXd values_of(const Points& nodes) const;

  ShapeInstance start_;
  Eigen::Affine3d to_loop_;
  Eigen::VectorXd scales_;
  std::vector<Parameter> parameters_;
};

}  // namespace limber::shapes
