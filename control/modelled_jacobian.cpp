#include "control/jacobian.hpp"
#include "physics/engine.hpp"
#include "physics/stepping/motion_model.hpp"
#include "shapes/dense.hpp"
#include "shapes/mapping/mapping.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::control {
namespace {

/// A coarse body with the default physics is enough for a slope.
physics::Engine coarse_engine(const Task& task) {
  constexpr int most_nodes = 130;
  Setup setup = relaxed_setup(task);
  setup.shape.tetrahedra.clear();
  Material material = task.material;
  limber::validate(material);
  material.physics.clear();
  return {setup, material, {.nodes = most_nodes}};
}

/// The tracked shape itself is no place to linearise at: its noise reads as huge tensions. So a twin hangs
/// from the grippers, drawn softly to that shape, and takes one Newton step a frame.
class ModelledJacobian final : public Jacobian {
 public:
  explicit ModelledJacobian(const Task& task)
      : engine_(coarse_engine(task)),
        body_(engine_.context().body),
        skin_fit_(body_),
        system_(body_.node_count(), body_.couplings),
        first_(engine_.shape().vertices),
        nodes_(nodes_of(task.setup.shape)),
        twin_(task.setup.shape) {
    const BoundPoints points(task.points, task.setup.shape);
    for (int i = 0; i < task.points.cols(); ++i) {
      points_.push_back(shapes::through(body_.skin, points.anchor(i)));
    }
    grasps_.update(task.setup.handling.grippers, twin_);
  }

  Eigen::MatrixXd at(const ServoObservation& now) override {
    const physics::SimulationContext& all = engine_.context();
    const Points seen = nodes_of(now.shape);
    if (!((nodes_ - seen).cwiseAbs().maxCoeff() < all.size_m / 5)) {
      nodes_ = seen;
    }
    system_.clear();
    for (const physics::Energy* const part : std::initializer_list<const physics::Energy*>{
             &body_.elasticity, &body_.viscoelasticity, &all.fixings}) {
      part->linearise(nodes_, system_);
    }
    draw_towards(seen);
    all.on_nodes(grasps_.pins(now.grippers, all.pin_stiffness)).linearise(nodes_, system_);
    Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(now.points.size(), 3 * std::ssize(now.grippers));
    if (!system_.factorise()) {
      nodes_ = seen;
      return jacobian;
    }
    for (int column = 0; column < jacobian.cols(); ++column) {
      Points forces = Points::Zero(3, nodes_.cols());
      for (const physics::Spring& pin : grasps_.pins({&now.grippers[column / 3], 1}, all.pin_stiffness)) {
        for (const auto& [node, weight] : shapes::through(body_.skin, pin.at)) {
          forces.col(node) += weight * pin.stiffness.col(column % 3);
        }
      }
      jacobian.col(column) = shapes::flat(shapes::skin_at(points_, system_.response_to(forces)));
    }
    const Points step = system_.response_to(-system_.gradient());
    nodes_ += step * std::min(all.spacing_m / step.cwiseAbs().maxCoeff(), 1.0);
    twin_.vertices = shapes::skin_at(body_.skin, nodes_);
    grasps_.update(now.grippers, twin_);
    return jacobian;
  }

 private:
  [[nodiscard]] Points nodes_of(const Mesh& shape) const {
    return engine_.nodes() + skin_fit_.nodes_for(shape.vertices - first_);
  }

  /// Friction has no useful slope. What lies on something gives way under about its weight over a short
  /// distance, and a spring of that stiffness stands for both. What hangs free has its weight, and far less.
  void draw_towards(const Points& seen) {
    const physics::SimulationContext& all = engine_.context();
    const double near_m = all.clearance_m + all.size_m / 100;
    for (int node = 0; node < nodes_.cols(); ++node) {
      const bool is_borne = std::ranges::any_of(all.obstacles, [&](const physics::Obstacle& obstacle) {
        return obstacle.gap(seen.col(node), near_m).has_value();
      });
      const double stiffness =
          body_.mass_kg[node] * physics::standard_gravity / (all.size_m * (is_borne ? 0.03 : 2));
      const Eigen::Vector3d weight_n =
          is_borne ? Eigen::Vector3d::Zero().eval() : body_.mass_kg[node] * all.gravity;
      system_.add({{node, 1}}, stiffness * (nodes_.col(node) - seen.col(node)) - weight_n, stiffness);
    }
  }

  physics::Engine engine_;
  const physics::Body& body_;
  physics::SkinFit skin_fit_;
  physics::NewtonSystem system_;
  Points first_;  ///< The vertices that go with the engine's nodes.
  Points nodes_;
  Mesh twin_;
  physics::Grasps grasps_;
  std::vector<shapes::Stencil> points_;
};

}  // namespace

std::unique_ptr<Jacobian> modelled_jacobian(const Task& task) {
  return std::make_unique<ModelledJacobian>(task);
}

}  // namespace limber::control
