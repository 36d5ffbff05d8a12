#pragma once

#include "physics/body.hpp"
#include "physics/solvers/newton_system.hpp"

namespace limber::physics {

/// Finds how a body's nodes move when its skin does: by least squares. Where the skin says nothing they
/// follow its affine part, and the rest smoothly.
class SkinFit {
 public:
  explicit SkinFit(const Body& body);

  /// The displacements or velocities of the nodes, given those of the skin.
  [[nodiscard]] Points nodes_for(const Points& of_skin) const;

 private:
  std::vector<shapes::Stencil> skin_;
  NewtonSystem system_;
  // For a solid: the places of the nodes and the skin with a 1 beneath, and the way from that to an affine
  // map.
  Eigen::Matrix4Xd nodes_;
  Eigen::Matrix4Xd places_;
  Eigen::Matrix4d inverse_moments_;
};

}  // namespace limber::physics
