#include "control/robot/robot_model.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "physics/energies/steady_forces.hpp"
#include "physics/solvers/minimise.hpp"
#include "shapes/dense.hpp"
#include "shapes/mapping/mapping.hpp"

namespace limber::control {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

physics::Engine engine_of(const RobotDesign& design) {
  if (design.material.object != "solid") {
    throw InputError("a soft robot is a solid: give it the material of one");
  }
  Material material = design.material;
  material.damping_s = 0;
  physics::Engine engine({design.shape, design.world}, material);
  if (physics::recipe_for(material).form > physics::EnergyForm::elements ||
      engine.discretisation().nodes.tetrahedra.empty()) {
    throw InputError(fmt::format("a soft robot cannot have the physics {}: choose one of finite elements",
                                 material.physics));
  }
  return engine;
}

}  // namespace

/// The energy whose minimum is the equilibrium near a configuration. It is that of a long implicit step from
/// rest, whose trace of inertia settles what is free to slide.
class RobotModel::Balance final : public physics::Energy {
 public:
  Balance(const Build& build, const Configuration& configuration)
      : build_(build),
        settings_(configuration.settings),
        loads_(build.engine.context(),
               {.step_s = span_s,
                .acceleration = build.engine.context().gravity.replicate(1, configuration.nodes.cols()),
                .has_friction = false},
               configuration.nodes),
        step_(loads_, configuration.nodes, 0 * configuration.nodes, span_s),
        unseen_(configuration.unseen_n, configuration.nodes) {
    loads_.prepare(configuration.nodes, configuration.nodes, HUGE_VAL);
  }

  double linearise(const Points& nodes, physics::Linearisation& terms) const override {
    double energy = step_.linearise(nodes, terms) + unseen_.linearise(nodes, terms);
    for (int i = 0; i < settings_.size(); ++i) {
      energy += build_.drives[i]->linearise(nodes, settings_[i], terms);
    }
    return energy;
  }

 private:
  static constexpr double span_s = 3;

  const Build& build_;
  VectorXd settings_;
  physics::Loads loads_;
  physics::ImplicitStep step_;
  physics::SteadyForces unseen_;
};

RobotModel::Build::Build(const RobotDesign& design)
    : engine(engine_of(design)),
      actuators(design.actuators),
      framework{{}, engine.context().body.couplings},
      tips(embedded(design.tips, engine.discretisation(), "a tip")) {
  for (const Volume& region : design.rigid_parts) {
    framework.add_part(region, engine.discretisation());
  }
  for (const Actuator& actuator : actuators) {
    drives.push_back(make_drive(actuator, engine, framework));
  }
}

RobotModel::RobotModel(const RobotDesign& design)
    : build_(std::make_shared<const Build>(design)),
      system_(build_->engine.nodes(), build_->framework.rigid_parts, build_->framework.couplings),
      configuration_{build_->engine.nodes(), VectorXd::Zero(std::ssize(design.actuators)),
                     0 * build_->engine.nodes()} {
  if (!settle()) {
    throw InputError("the robot finds no equilibrium: pin it, or give it something to rest on");
  }
  VectorXd first(configuration_.settings.size());
  std::ranges::transform(actuators(), first.begin(), [](const Actuator& actuator) {
    return std::clamp(0.0, actuator.setting.least, actuator.setting.most);
  });
  actuate(first);
}

/// Obstacles are flat within a pass, so with any it goes on until a pass changes little.
bool RobotModel::settle() {
  constexpr int most_passes = 20;
  constexpr int most_steps = 60;
  const double tolerance_m = 1e-5 * size_m();
  const bool may_touch = !build_->engine.context().obstacles.empty();
  physics::Linearisation slopes(configuration_.nodes.cols());
  for (int pass = 0; pass < most_passes; ++pass) {
    const Points before = configuration_.nodes;
    const double left_m = physics::minimise(Balance(*build_, configuration_), configuration_.nodes, system_,
                                            slopes, tolerance_m, most_steps);
    if (std::isinf(left_m)) {
      return false;
    }
    if (left_m < 10 * tolerance_m && (configuration_.nodes - before).cwiseAbs().maxCoeff() <
                                         (may_touch ? 1e-3 : longest_stride) * size_m()) {
      return true;
    }
  }
  return false;
}

void RobotModel::factorise() {
  system_.start_at(configuration_.nodes);
  Balance(*build_, configuration_).linearise(configuration_.nodes, system_);
  if (!system_.factorise()) {
    throw InputError("the robot's stiffness is unusable: check the units of its material and its actuators");
  }
}

RobotModel::Compliance RobotModel::compliance() {
  factorise();
  const Points& nodes = configuration_.nodes;
  const VectorXd& settings = configuration_.settings;
  const auto count = settings.size();
  Compliance compliance{MatrixXd(nodes.size(), count), MatrixXd(3 * build_->tips.size(), count),
                        MatrixXd(count, count)};
  for (int column = 0; column < count; ++column) {
    const Points moves = system_.response_to(build_->drives[column]->push(nodes, settings[column]));
    compliance.nodes.col(column) = shapes::flat(moves);
    compliance.tips.col(column) = shapes::flat(shapes::skin_at(build_->tips, moves));
    const Range& range = actuators()[column].setting;
    const double nudge = 1e-5 * std::min(range.most - range.least, size_m() / moves.cwiseAbs().maxCoeff());
    for (int row = 0; row < count; ++row) {
      const auto answer_after = [&](double change) {
        return build_->drives[row]->answer(nodes + change * moves,
                                           settings[row] + (row == column ? change : 0));
      };
      compliance.answers(row, column) = (answer_after(nudge) - answer_after(-nudge)) / (2 * nudge);
    }
  }
  return compliance;
}

bool RobotModel::try_settings(const VectorXd& settings, const Compliance& compliance) {
  const VectorXd guess = compliance.nodes.lazyProduct(settings - configuration_.settings);
  configuration_.nodes =
      system_.moved(configuration_.nodes, Points::Map(guess.data(), 3, configuration_.nodes.cols()));
  configuration_.settings = settings;
  return settle();
}

void RobotModel::actuate(const VectorXd& settings) {
  constexpr int most_strides = 200;
  if (settings.size() != configuration_.settings.size()) {
    throw InputError(fmt::format("there are {} settings for {} actuators: give one for each", settings.size(),
                                 configuration_.settings.size()));
  }
  for (int i = 0; i < settings.size(); ++i) {
    if (const auto [least, most] = actuators()[i].setting; !(settings[i] >= least && settings[i] <= most)) {
      throw InputError(
          fmt::format("actuator {} is set to {:g}: give {:g} to {:g}", i, settings[i], least, most));
    }
  }
  const Configuration before = configuration_;
  for (int stride = 0; settings != configuration_.settings; ++stride) {
    const Compliance now = compliance();
    const VectorXd change = settings - configuration_.settings;
    const double share = longest_stride * size_m() / now.nodes.lazyProduct(change).cwiseAbs().maxCoeff();
    if (stride == most_strides ||
        !try_settings(share < 1 ? configuration_.settings + share * change : settings, now)) {
      configuration_ = before;
      throw InputError("the robot finds no equilibrium at these settings: give gentler ones");
    }
  }
}

void RobotModel::validate_tips(const Points& places) const {
  if (places.cols() != std::ssize(build_->tips) || places.cols() == 0 || !places.allFinite()) {
    throw InputError(fmt::format("there are {} places for the design's {} tips: give a finite one for each",
                                 places.cols(), build_->tips.size()));
  }
}

void RobotModel::correct(const Points& seen_tips, double share) {
  validate_tips(seen_tips);
  if (!(share >= 0 && share <= 1)) {
    throw InputError(fmt::format("a correction's share is {:g}: give 0 to 1", share));
  }
  factorise();
  MatrixXd loads = MatrixXd::Zero(configuration_.nodes.size(), seen_tips.size());
  MatrixXd moves = loads;
  for (int column = 0; column < loads.cols(); ++column) {
    for (const auto& [node, weight] : build_->tips[column / 3]) {
      loads(3 * node + column % 3, column) = weight;
    }
    moves.col(column) = shapes::flat(
        system_.response_to(Points::Map(loads.col(column).data(), 3, configuration_.nodes.cols())));
  }
  // Tips on one rigid part cannot part, so no load should try to make them.
  MatrixXd yielding = shapes::inner_products(loads, moves);
  yielding.diagonal().array() += 1e-3 * yielding.diagonal().mean();
  VectorXd forces_n = shapes::solve_positive(yielding, share * shapes::flat(seen_tips - tips()));
  forces_n *= std::min(longest_stride * size_m() / moves.lazyProduct(forces_n).cwiseAbs().maxCoeff(), 1.0);

  const Configuration before = configuration_;
  const auto on_nodes = [&](const MatrixXd& columns) -> Points {
    return columns.lazyProduct(forces_n).eval().reshaped(3, before.nodes.cols());
  };
  configuration_.unseen_n += on_nodes(loads);
  configuration_.nodes = system_.moved(before.nodes, on_nodes(moves));
  if (!settle()) {
    configuration_ = before;
    throw InputError(
        "the robot cannot be where its tips were seen: give them in the design's frame, in metres");
  }
}

Mesh RobotModel::shape() const {
  Mesh shape = build_->engine.shape();
  shape.vertices = shapes::skin_at(build_->engine.discretisation().skin, configuration_.nodes);
  return shape;
}

Points RobotModel::tips() const {
  return shapes::skin_at(build_->tips, configuration_.nodes);
}

VectorXd RobotModel::answers() const {
  VectorXd answers(configuration_.settings.size());
  for (int i = 0; i < answers.size(); ++i) {
    answers[i] = build_->drives[i]->answer(configuration_.nodes, configuration_.settings[i]);
  }
  return answers;
}

}  // namespace limber::control
