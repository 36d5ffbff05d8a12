#include "physics/solvers/skin_fit.hpp"

#include <Eigen/Geometry>

#include "physics/energies/simplex.hpp"
#include "shapes/mapping/mapping.hpp"

namespace limber::physics {

SkinFit::SkinFit(const Body& body) : skin_(body.skin), system_(body.node_count(), body.couplings) {
  const bool is_exact =
      std::ssize(skin_) == body.node_count() &&
      std::ranges::all_of(skin_, [](const shapes::Stencil& point) { return point.size() == 1; });
  const double smoothness = is_exact ? 0 : 0.01 * static_cast<double>(skin_.size()) / body.node_count();
  for (const shapes::Stencil& point : skin_) {
    system_.add(point, Eigen::Vector3d::Zero(), 1.0);
  }
  for (const auto& [from, to] : edges_of(simplices_of(body.rest))) {
    system_.add({{from, -1}, {to, 1}}, Eigen::Vector3d::Zero(), smoothness);
  }
  for (int node = 0; node < body.node_count(); ++node) {
    system_.add({{node, 1}}, Eigen::Vector3d::Zero(), 1e-12);
  }
  if (!is_exact) {
    const Points centred =
        body.rest.vertices.colwise() - Eigen::Vector3d(body.rest.vertices.rowwise().mean());
    nodes_ = centred.colwise().homogeneous();
    places_ = shapes::skin_at(skin_, centred).colwise().homogeneous();
    inverse_moments_ = Eigen::Matrix4d(places_.lazyProduct(places_.transpose())).inverse();
  }
  static_cast<void>(system_.factorise());  // It is positive definite as built.
}

Points SkinFit::nodes_for(const Points& of_skin) const {
  Points affine = Points::Zero(3, system_.gradient().cols());
  if (nodes_.size() > 0) {
    const Eigen::Matrix<double, 3, 4> map =
        of_skin.lazyProduct(places_.transpose()).eval() * inverse_moments_;
    affine = map.lazyProduct(nodes_);
  }
  Linearisation pulls(affine.cols());
  for (int vertex = 0; vertex < of_skin.cols(); ++vertex) {
    pulls.add(skin_[vertex], of_skin.col(vertex) - skin_[vertex].of(affine), 0.0);
  }
  return affine + system_.response_to(pulls.gradient());
}

}  // namespace limber::physics
