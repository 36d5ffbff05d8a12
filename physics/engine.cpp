#include "physics/engine.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "core/archive.hpp"
#include "core/numbers.hpp"
#include "physics/contact/adhesion.hpp"
#include "physics/contact/self_collision.hpp"
#include "physics/energies/modes.hpp"
#include "physics/stress.hpp"
#include "shapes/mapping/mapping.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/orientation.hpp"
#include "shapes/mesh/rods.hpp"

namespace limber::physics {
namespace {

constexpr double farthest_m = 1e6;
constexpr double shortest_step_s = 1e-7;
constexpr std::array usual_strides_s{0.012, 1.0 / 30, 1.0 / 30};  // By dimension.

void check_handling(const Handling& handling) {
  for (const Gripper& gripper : handling.grippers) {
    if (!(gripper.position.norm() < farthest_m)) {
      throw InputError("a gripper is at no finite place: give its position in metres");
    }
  }
  for (const auto& [id, ball] : handling.probes) {
    static_cast<void>(Obstacle(ball));
  }
}

Setup checked(Setup setup, const SimulatorOptions& options) {
  Mesh& shape = setup.shape;
  if (!shapes::is_whole(shape) || shape.vertices.size() == 0 ||
      shape.vertices.cwiseAbs().maxCoeff() > farthest_m || !(shape.radius_m >= 0)) {
    throw InputError("the shape is unusable: give finite vertices in metres, and elements that join them");
  }
  if (setup.velocity.size() > 0 &&
      (setup.velocity.cols() != shape.vertices.cols() || !setup.velocity.allFinite())) {
    throw InputError(
        "the first velocities do not suit the shape: give a finite one for each vertex, or none");
  }
  if (!(setup.world.gravity.norm() < 1e6) || !(setup.world.wind.norm() < 1e6)) {
    throw InputError("gravity or the wind is not finite: give them in m/s^2 and m/s");
  }
  if (options.step_s != 0 && !(options.step_s >= shortest_step_s)) {
    throw InputError(
        fmt::format("the time step is {:g} s: give {:g} s or more", options.step_s, shortest_step_s));
  }
  check_handling(setup.handling);
  if (!shape.tetrahedra.empty()) {
    shapes::orient_volume(shape);
  }
  return setup;
}

int steps_in(double duration_s, double longest_s) {
  return std::max(static_cast<int>(std::ceil(duration_s / longest_s - 1e-3)), 1);
}

}  // namespace

Engine::Engine(const Setup& setup, const Material& material, const SimulatorOptions& options) {
  validate(material);
  Origin origin{checked(setup, options), options, {}, {}};
  origin.discretisation = recipe_for(material).discretisation_of(origin.setup.shape, options.nodes);
  origin.edges = edges_of(simplices_of(origin.discretisation.nodes));
  origin_ = std::make_shared<const Origin>(std::move(origin));
  shape_ = origin_->setup.shape;
  const Points& nodes = discretisation().nodes.vertices;
  state_ = {nodes, Points::Zero(3, nodes.cols())};
  acceleration_ = setup.world.gravity.replicate(1, nodes.cols());
  take_hold(setup.handling);
  set_material(material);
  if (setup.velocity.size() > 0) {
    state_.velocity = skin_fit().nodes_for(setup.velocity);
  }
  for (const auto& [id, ball] : handling_.probes) {
    forces_.probes[id].setZero();
  }
  forces_.obstacles.assign(setup.world.obstacles.size(), Eigen::Vector3d::Zero());
}

void Engine::set_material(const Material& material) {
  const Points& first = discretisation().nodes.vertices;
  const Eigen::Vector3d centre = first.rowwise().mean();
  Points relaxed = (material.rest_scale * (first.colwise() - centre)).colwise() + centre;
  integrator_ = &integrator_for(recipe_for(material), origin_->options.integrator);
  if (material.sag > 0 && discretisation().dimension == 3) {
    // Lifted by as much as it would sag, it settles where it was seen.
    Material unsagged = material;
    unsagged.sag = 0;
    if (recipe_for(material).form == EnergyForm::goals) {
      unsagged.physics.clear();  // It has no implicit integrator, and the default has the same nodes.
    }
    Engine sagging(origin_->setup, unsagged, {"implicit-euler", 0.2, origin_->options.nodes, false});
    sagging.state_.velocity.setZero();
    sagging.advance(0.6, origin_->setup.handling);
    const FloatingFrame frame(first, sagging.context().body.mass_kg);
    relaxed -= material.sag * frame.pose_of(sagging.state_.position).displacement;
    work_ += sagging.work_;
  }
  const auto context = std::make_shared<SimulationContext>(origin_->setup, discretisation(), material);
  ModelSpec spec(discretisation(), relaxed, material);
  spec.fixings = context->fixings;
  spec.grips = context->on_nodes(grasps_.pins(handling_.grippers, context->pin_stiffness));
  context->body = build_body(spec);
  add_adhesion(*context);
  context_ = context;
  start_histories();
}

void Engine::start_histories() {
  histories_.clear();
  for (const StartHistory& start : context_->body.histories) {
    histories_.push_back(start(state_.position));
  }
}

Loads::Action Engine::action_between(const Handling& next, const Stride& step) const {
  const auto [from, to, step_s] = step;
  Loads::Action action{step_s, acceleration_};
  std::vector<Gripper> grippers = next.grippers;
  for (Gripper& gripper : grippers) {
    const auto last = std::ranges::find(handling_.grippers, gripper.id, &Gripper::id);
    if (last == handling_.grippers.end()) {
      continue;
    }
    gripper.position = last->position + to * (gripper.position - last->position);
    if (gripper.orientation && last->orientation) {
      gripper.orientation = last->orientation->normalized().slerp(to, gripper.orientation->normalized());
    }
    if (std::vector<Spring> pins = grasps_.pins({&gripper, 1}, context_->pin_stiffness); !pins.empty()) {
      action.grips[gripper.id] = context_->on_nodes(std::move(pins));
    }
  }
  for (const Twist& twist : twists_) {
    action.twists.add(twist.under(grippers, context_->material.twisting));
  }
  for (const auto& [id, ball] : next.probes) {
    const auto last = handling_.probes.find(id);
    const Eigen::Vector3d way = ball.centre - (last == handling_.probes.end() ? ball : last->second).centre;
    action.probes[id] = {{ball.centre - (1 - to) * way, ball.radius_m}, (to - from) * way};
  }
  return action;
}

/// Self-contacts are sought once in a stride, which an integrator may cut into many steps.
bool Engine::try_stride(const Stride& stride, const Handling& next, Workspace& workspace) {
  const SimulationContext& all = *context_;
  std::vector<Contact> touches;
  if (origin_->options.touches_itself && integrator_->takes) {
    const double gap_m =
        all.dimension == 3 ? all.spacing_m / 20 : std::max(all.body.thickness_m, all.spacing_m / 50);
    const double ahead_s = std::min(stride.span_s, usual_strides_s.back());
    touches = self_contacts(all.body.rest, state_.position,
                            state_.position + ahead_s * (state_.velocity + ahead_s * acceleration_), gap_m,
                            all.broad_softening * all.contact_stiffness / all.body.node_count());
  }
  const auto loads_for = [&](int step, int steps) {
    Loads::Action action = action_between(next, stride.part(step, steps));
    action.self_contacts = touches;
    action.histories = histories_;
    return Loads(all, std::move(action), state_.position);
  };
  int steps = 1;
  if (integrator_->longest_step_s != nullptr) {
    Loads whole = loads_for(0, 1);
    const double longest_s = integrator_->longest_step_s(state_, whole);
    if (!(longest_s >= shortest_step_s)) {
      return false;
    }
    steps = steps_in(stride.span_s, longest_s);
  }
  for (int step = 0; step < steps; ++step) {
    Loads loads = loads_for(step, steps);
    if (!integrator_->step(state_, loads, workspace) || !(state_.velocity.norm() < farthest_m)) {
      return false;
    }
    forces_ = loads.forces();
    std::ranges::for_each(histories_, [&](auto& history) { history = history->after(state_.position); });
  }
  return true;
}

/// A stride that fails, or in which the body is flung about, is taken again in halves.
bool Engine::take_stride(const Stride& stride, const Handling& next, int halvings_left,
                         Workspace& workspace) {
  const State before = state_;
  const Histories past = histories_;
  const auto taped = workspace.tape != nullptr ? std::ssize(*workspace.tape) : 0;
  const auto is_flung = [&](const Segment& edge) {
    const Eigen::Vector3d span = shapes::span_of(edge, before.position);
    return (shapes::span_of(edge, state_.position) - span).norm() >
           0.6 * std::max(span.norm(), context_->spacing_m);
  };
  const bool is_implicit_motion = integrator_->longest_step_s == nullptr && integrator_->has_inertia;
  if (try_stride(stride, next, workspace) &&
      (halvings_left == 0 || !is_implicit_motion || std::ranges::none_of(origin_->edges, is_flung))) {
    return true;
  }
  state_ = before;
  histories_ = past;
  if (workspace.tape != nullptr) {
    workspace.tape->erase(workspace.tape->begin() + taped, workspace.tape->end());
  }
  return halvings_left > 0 && take_stride(stride.part(0, 2), next, halvings_left - 1, workspace) &&
         take_stride(stride.part(1, 2), next, halvings_left - 1, workspace);
}

void Engine::advance(double duration_s, const Handling& next, std::vector<StepRecord>* tape) {
  constexpr double longest_s = 3600;
  constexpr int most_halvings = 6;
  const double asked_s = origin_->options.step_s;
  const double stride_s = asked_s > 0                ? asked_s
                          : integrator_->has_inertia ? usual_strides_s.at(discretisation().dimension - 1)
                                                     : duration_s;
  if (!(duration_s > 0 && duration_s <= longest_s && duration_s < 1e8 * stride_s)) {
    throw InputError(fmt::format(
        "{:g} s cannot pass at once: give a time above 0, of at most an hour and 1e8 steps", duration_s));
  }
  check_handling(next);
  const State before = state_;
  const Histories past = histories_;
  const Forces last_forces = forces_;
  Workspace workspace(context_->body);
  workspace.tape = tape;
  try {
    for (int stride = 0, strides = steps_in(duration_s, stride_s); stride < strides; ++stride) {
      if (!take_stride(Stride{0, 1, duration_s}.part(stride, strides), next, most_halvings, workspace)) {
        throw InputError(fmt::format("the integrator {} is unstable here, even in short steps: {}",
                                     integrator_->name,
                                     integrator_->longest_step_s != nullptr
                                         ? "choose bdf2, or a softer and less damped material"
                                         : "check the units of the material and of the grippers' path"));
      }
    }
  } catch (const InputError&) {
    state_ = before;
    histories_ = past;
    forces_ = last_forces;
    throw;
  }
  work_ += workspace.work();
  shape_.vertices = shapes::skin_at(context_->body.skin, state_.position);
  take_hold(next);
}

void Engine::take_hold(const Handling& handling) {
  handling_ = handling;
  grasps_.update(handling.grippers, shape_);
  follow_twists();
}

/// There is one between each two neighbours among the grippers that clamp a rope.
void Engine::follow_twists() {
  std::map<int, Gripper> clamps;  // By segment.
  for (const Gripper& gripper : handling_.grippers) {
    if (gripper.orientation && shapes::is_chain(shape_) && shape_.vertices.cols() == state_.position.cols()) {
      if (const std::vector<Spring> pins = grasps_.pins({&gripper, 1}, 1); pins.size() == 2) {
        clamps[pins.front().at.begin()->index] = gripper;
      }
    }
  }
  const std::vector<Twist> old = std::exchange(twists_, {});
  for (auto one = clamps.begin(); one != clamps.end() && std::next(one) != clamps.end(); ++one) {
    const auto& [segment, other] = *std::next(one);
    const auto known = std::ranges::find(old, std::array{one->second.id, other.id}, &Twist::ids);
    twists_.push_back(known == old.end() ? Twist({one->second, other}, {one->first, segment}, state_.position)
                                         : known->under(handling_.grippers, 0));
    twists_.back().follow(state_.position);
  }
}

const SkinFit& Engine::skin_fit() {
  if (!skin_fit_) {
    skin_fit_ = std::make_shared<const SkinFit>(context_->body);
  }
  return *skin_fit_;
}

void Engine::correct(const Points& vertices, const Points& velocity_change) {
  const Body& body = context_->body;
  state_.position += skin_fit().nodes_for(vertices - shape_.vertices);
  state_.velocity += skin_fit().nodes_for(velocity_change);
  if (body.modes) {
    state_.position = body.modes->confined(state_.position);
  }
  state_.last_step_s = 0;
  shape_.vertices = shapes::skin_at(body.skin, state_.position);
}

void Engine::set_support(const Points& acceleration) {
  acceleration_ = skin_fit().nodes_for(acceleration).colwise() + context_->gravity;
}

void Engine::serialise(const Archive& archive) {
  if (archive.agrees("rest_nodes", discretisation().nodes.vertices)) {
    archive.hint("nodes", state_.position);
    archive.hint("node_velocities", state_.velocity);
  }
  if (archive.is_read()) {
    shape_.vertices = shapes::skin_at(context_->body.skin, state_.position);
  }
  grasps_.serialise(archive, origin_->setup.shape, shape_);
  if (archive.is_read()) {
    follow_twists();
    start_histories();
  }
  for (std::size_t index = 0; index < twists_.size(); ++index) {
    twists_[index].serialise(archive / "twists" / index);
  }
}

Points Engine::velocity() const {
  return shapes::skin_at(context_->body.skin, state_.velocity);
}

Strain Engine::strain() const {
  if (integrator_->strain_at_nodes != nullptr) {
    const auto [strain, stress] = integrator_->strain_at_nodes(state_);
    Points at_nodes = Points::Zero(3, strain.size());
    at_nodes.topRows<2>() << strain.transpose(), stress.transpose();
    const Points at_vertices = shapes::skin_at(context_->body.skin, at_nodes);
    return {at_vertices.row(0), at_vertices.row(1)};
  }
  return strain_in(context_->body, discretisation(), context_->material, state_.position);
}

}  // namespace limber::physics
