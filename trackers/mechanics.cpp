#include "trackers/mechanics.hpp"

namespace limber {
namespace {

/// Forces that are the same wherever the nodes go.
class SteadyForces final : public Energy {
 public:
  /// The energy is zero at `origin`.
  SteadyForces(Points forces, Points origin) : forces_(std::move(forces)), origin_(std::move(origin)) {}

  double linearise(const Points& nodes, Linearisation& terms) const override {
    for (int node = 0; node < nodes.cols(); ++node) {
      terms.add_gradient(node, -forces_.col(node));
    }
    return forces_.cwiseProduct(origin_ - nodes).sum();
  }

 private:
  Points forces_;
  Points origin_;
};

}  // namespace

Mechanics::Mechanics(const Start& start, const Model& model, Material material)
    : body_(model.body),
      skin_fit_(body_),
      plain_(model.body, start.surroundings, model.drag_s, model.steps_per_round),
      to_user_(start.to_loop.inverse()),
      first_{model.mesh, world_of(start.surroundings, to_user_)},
      material_(std::move(material)),
      learns_(start.options.learns_material) {
  first_.shape.tetrahedra.clear();  // A given mesh may have far too many for a frame's time.
}

Points Mechanics::placed(const Points& nodes) const {
  return to_user_ * skin_at(body_.skin, nodes);
}

Points Mechanics::turned(const Points& of_nodes) const {
  return to_user_.linear().lazyProduct(skin_at(body_.skin, of_nodes));
}

Prediction Mechanics::predict(const Motion& motion, double step_s, const Grips& grips) {
  Prediction prediction = plain_.predict(motion, step_s, grips);
  ahead_ = live_;
  step_s_ = step_s;
  if (!ahead_) {
    return prediction;
  }
  ahead_->correct(placed(motion.position), Points::Zero(3, std::ssize(body_.skin)));
  ahead_->set_support(turned(motion.support));
  const Points start = ahead_->shape().vertices;
  try {
    ahead_->advance(step_s, {grips.grippers});
  } catch (const InputError&) {  // A fit to a bad frame may be more than the material can bear.
    ahead_.reset();
    return prediction;
  }
  const Points move = ahead_->shape().vertices - start;
  foreseen_velocity_ = move / step_s;
  prediction.position =
      motion.position + skin_fit_.nodes_for(to_user_.linear().transpose().lazyProduct(move));

  // Steady forces make that the least costly place for the tracker's own body too.
  Linearisation slopes(body_.node_count());
  body_.elasticity.linearise(prediction.position, slopes);
  prediction.cost.linearise(prediction.position, slopes);
  prediction.cost.add(SteadyForces(slopes.gradient(), prediction.position));
  return prediction;
}

void Mechanics::learn(const Motion& motion, const std::vector<Gripper>& grippers,
                      const std::vector<int>& seen) {
  const Points vertices = placed(motion.position);
  if (!live_) {
    first_.shape.vertices = vertices;
    first_.handling.grippers = grippers;
    live_.emplace(first_, material_);
    if (learns_) {
      online_.emplace(*live_);
    }
    return;
  }
  if (ahead_) {
    live_ = std::exchange(ahead_, std::nullopt);
  } else {
    foreseen_velocity_ = live_->velocity();
  }
  live_->correct(vertices, turned(motion.velocity) - foreseen_velocity_);
  live_->take_hold({grippers});
  if (online_ && online_->observe(*live_, {step_s_, {grippers}, seen, vertices(Eigen::all, seen)})) {
    live_->set_material(online_->material());
  }
}

World world_of(const Surroundings& surroundings, const Eigen::Affine3d& to_user) {
  World world{.gravity = to_user.linear() * surroundings.gravity};
  if (surroundings.table) {
    world.obstacles.emplace_back(surroundings.table->moved_by(Eigen::Isometry3d(to_user.matrix())));
  }
  return world;
}

void report_mechanics(const Engine& engine, Result& result) {
  result.material = engine.situation().material;
  result.strain = engine.strain();
  result.measures.push_back({"strain_peak", result.strain.strain.cwiseAbs().maxCoeff()});
  result.measures.push_back({peak_stress_name(*result.material), result.strain.stress.cwiseAbs().maxCoeff()});
  result.measures.push_back({"contact_force_n", engine.holding_force().norm()});
}

}  // namespace limber
