#include "trackers/estimation/material_motion_model.hpp"

#include "core/numbers.hpp"
#include "physics/energies/steady_forces.hpp"
#include "physics/stress.hpp"
#include "trackers/state/values.hpp"

namespace limber::tracking {

MaterialMotionModel::MaterialMotionModel(const Start& start, const Model& model, Material material)
    : body_(model.body),
      skin_fit_(body_),
      plain_(model.body, start.environment, model.drag_s, model.steps_per_round),
      to_user_(start.to_loop.inverse()),
      first_{model.mesh, world_of(start.environment, to_user_)},
      material_(std::move(material)),
      learns_(start.options.learns_material) {
  first_.shape.tetrahedra.clear();  // A given mesh may have far too many for a frame's time.
}

Points MaterialMotionModel::placed(const Points& nodes) const {
  return to_user_ * shapes::skin_at(body_.skin, nodes);
}

Points MaterialMotionModel::turned(const Points& of_nodes) const {
  return to_user_.linear().lazyProduct(shapes::skin_at(body_.skin, of_nodes));
}

/// The nodes, as the material would have them.
std::optional<Points> MaterialMotionModel::run_ahead(const physics::Motion& motion, double step_s,
                                                     const std::vector<Gripper>& grippers) {
  ahead_ = live_;
  if (!ahead_) {
    return std::nullopt;
  }
  const Points none = Points::Zero(3, std::ssize(body_.skin));
  ahead_->take_material_of(*yielding_);
  ahead_->correct(placed(motion.position), none);
  ahead_->set_support(grippers.empty() ? turned(motion.support) : none);
  const Points start = ahead_->shape().vertices;
  try {
    ahead_->advance(step_s, {grippers});
  } catch (const InputError&) {  // A fit to a bad frame may be more than the material can bear.
    ahead_.reset();
    return std::nullopt;
  }
  const Points move = ahead_->shape().vertices - start;
  foreseen_velocity_ = move / step_s;
  return motion.position + skin_fit_.nodes_for(to_user_.linear().transpose().lazyProduct(move));
}

physics::Prediction MaterialMotionModel::predict(const physics::Motion& motion, double step_s,
                                                 const physics::Attachments& grips) {
  constexpr double sharpness = 8;
  physics::Prediction prediction = plain_.predict(motion, step_s, grips);
  step_s_ = step_s;
  const std::optional<Points> own = run_ahead(motion, step_s, grips.grippers);
  plain_vertices_ = placed(prediction.position);
  if (!own || grips.grippers.empty()) {  // No material foresees what an unseen hand does.
    return prediction;
  }
  constexpr double handicap = 0.7;  // It also knows the hidden parts, which the misses leave out.
  const double share =
      1 / (1 + std::pow(handicap * (own_misses_ + 1e-9) / (plain_misses_ + 1e-9), sharpness));
  prediction.position += share * (*own - prediction.position);

  // Steady forces make that the least costly place for the tracker's own body too.
  physics::Linearisation slopes(body_.node_count());
  body_.elasticity.linearise(prediction.position, slopes);
  prediction.cost.linearise(prediction.position, slopes);
  prediction.cost.add(physics::SteadyForces(share * slopes.gradient(), prediction.position));
  return prediction;
}

void MaterialMotionModel::set_material(const Material& material) {
  constexpr double fastest_wave_m_per_s = 22;
  yielding_ = live_;
  yielding_->set_material(material);
  live_->take_material_of(*yielding_);  // It keeps the past of its friction and adhesion.
  Material softer = material;
  if (live_->discretisation().dimension < 3) {
    softer.stiffness = std::min(material.stiffness, square(fastest_wave_m_per_s) * material.density);
  }
  if (softer.stiffness < material.stiffness) {
    yielding_->set_material(softer);
  }
}

void MaterialMotionModel::learn(const physics::Motion& motion, const std::vector<Gripper>& grippers,
                                const std::vector<int>& seen) {
  const double memory = remembered(0.85, step_s_);
  constexpr double velocity_gain = 0.6;  // The rest of a correction is taken for noise.
  const Points vertices = placed(motion.position);
  if (!live_) {
    first_.shape.vertices = vertices;
    first_.handling.grippers = grippers;
    live_.emplace(first_, material_);
    set_material(material_);
    if (learns_) {
      online_.emplace(*yielding_);
    }
    return;
  }
  const Points found = vertices(Eigen::indexing::all, seen);
  if (ahead_) {
    plain_misses_ =
        memory * plain_misses_ + (found - plain_vertices_(Eigen::indexing::all, seen)).squaredNorm();
    own_misses_ =
        memory * own_misses_ + (found - ahead_->shape().vertices(Eigen::indexing::all, seen)).squaredNorm();
    ahead_->take_material_of(*live_);
    live_ = std::exchange(ahead_, std::nullopt);
  } else {
    foreseen_velocity_ = live_->velocity();
  }
  live_->correct(vertices, velocity_gain * (turned(motion.velocity) - foreseen_velocity_));
  live_->take_hold({grippers});
  if (online_ && online_->observe(*live_, {step_s_, {grippers}, seen, found})) {
    Material learned = online_->material();
    if (physics::main_stiffness(learned).value != &Material::stiffness) {
      learned.stiffness = material_.stiffness;
    }
    set_material(learned);
  }
}

void MaterialMotionModel::serialise(const Archive& archive, const physics::Motion& motion,
                                    const std::vector<Gripper>& grippers) {
  physics::Engine& live = live_.value();
  Material learned = live.context().material;
  serialise_material(archive / "material", learned);
  if (archive.is_read()) {
    live.correct(placed(motion.position), turned(motion.velocity) - live.velocity());
  }
  live.serialise(archive);
  archive.hint("plain_misses", plain_misses_);
  archive.hint("own_misses", own_misses_);
  if (archive.is_read()) {
    live.take_hold({grippers});
  }
  if (online_) {
    if (archive.is_read()) {
      archive.require(learned.object == material_.object && learned.physics == material_.physics, "material");
      validate(learned);
      set_material(learned);
    }
    online_->serialise(archive / "fit", live);
  }
}

World world_of(const physics::Environment& environment, const Eigen::Affine3d& to_user) {
  World world{.gravity = to_user.linear() * environment.gravity};
  if (environment.table) {
    world.obstacles.emplace_back(environment.table->moved_by(Eigen::Isometry3d(to_user.matrix())));
  }
  return world;
}

void report_mechanics(const physics::Engine& engine, const std::vector<int>& seen, Result& result) {
  result.material = engine.context().material;
  result.strain = engine.strain();
  result.measures.push_back({"strain_peak", result.strain.strain.cwiseAbs().maxCoeff()});
  result.measures.push_back(
      {physics::peak_stress_name(*result.material), result.strain.stress.cwiseAbs().maxCoeff()});
  result.measures.push_back(
      {"contact_force_n", physics::holding_force(engine.context(), engine.nodes(), seen).norm()});
}

}  // namespace limber::tracking
