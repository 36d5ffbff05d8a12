#include <limber/control/inverse.hpp>

#include "control/quadratic_programme.hpp"
#include "control/robot/robot_model.hpp"
#include "core/numbers.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber {
namespace {

using Eigen::VectorXd;

/// The actuators' ranges, side by side.
struct Bounds {
  Bounds(const std::vector<Actuator>& actuators, Range Actuator::*range)
      : least(actuators.size()), most(actuators.size()) {
    for (int i = 0; i < least.size(); ++i) {
      least[i] = (actuators[i].*range).least;
      most[i] = (actuators[i].*range).most;
    }
  }

  [[nodiscard]] VectorXd excess(const VectorXd& values) const {
    return (least - values).cwiseMax(values - most).cwiseMax(0);
  }

  /// Keeps `values + slopes x` inside by a `share` of each bound.
  void impose(const VectorXd& values, const Eigen::MatrixXd& slopes, double share,
              control::QuadraticProgramme& programme) const {
    for (int i = 0; i < least.size(); ++i) {
      programme.require(slopes.row(i), values[i] - least[i] * (1 + std::copysign(share, least[i])));
      programme.require(-slopes.row(i), most[i] * (1 - std::copysign(share, most[i])) - values[i]);
    }
  }

  VectorXd least;
  VectorXd most;
};

}  // namespace

/// Sequential quadratic programming in a trust region. Each trial is brought to equilibrium, where contacts
/// open and close, and is kept only if it is truly nearer and within the limits.
double reach_for(SoftRobot& robot, const Points& wanted) {
  constexpr int most_trials = 60;
  constexpr double caution = 2e-3;  // Answers are not linear in the settings.
  control::RobotModel& machine = control::RobotModel::behind(robot);
  machine.validate_tips(wanted);
  const Bounds settings(machine.actuators(), &Actuator::setting);
  const Bounds answers(machine.actuators(), &Actuator::answer);
  const VectorXd spans = settings.most - settings.least;  // The unknowns are shares of these.
  const double precision_m = 2e-4 * machine.size_m();

  double trust_m = control::RobotModel::longest_stride * machine.size_m();
  std::optional<control::RobotModel::Compliance> compliance;
  VectorXd surprise = 0 * spans;  // In the answers of the last trial, if that failed.
  for (int trial = 0; trial < most_trials && spans.size() > 0; ++trial) {
    const control::RobotModel::Configuration before = machine.configuration();
    const VectorXd miss = shapes::flat(wanted - machine.tips());
    const VectorXd answered = machine.answers();
    const VectorXd excess = answers.excess(answered);
    if (miss.norm() < precision_m && excess.isZero(0)) {
      break;
    }
    if (!compliance) {
      compliance = machine.compliance();
    }
    // Damping keeps what cannot be had from asking for the far end of an idle actuator.
    control::QuadraticProgramme programme(compliance->tips * spans.asDiagonal(), miss,
                                          square(precision_m) + 0.01 * miss.squaredNorm());
    settings.impose(before.settings, spans.asDiagonal(), 0, programme);
    answers.impose(answered + surprise, compliance->answers * spans.asDiagonal(), caution, programme);
    VectorXd change = spans.cwiseProduct(programme.solve().x);
    const double stride_m = compliance->nodes.lazyProduct(change).cwiseAbs().maxCoeff();
    change *= std::min(trust_m / stride_m, 1.0);
    if (miss.norm() - (miss - compliance->tips.lazyProduct(change)).norm() < precision_m / 4 &&
        excess.isZero(0)) {
      break;
    }

    const bool has_settled = machine.try_settings(
        (before.settings + change).cwiseMax(settings.least).cwiseMin(settings.most), *compliance);
    const bool is_within = has_settled && (answers.excess(machine.answers()).array() <= excess.array()).all();
    if (is_within && (!excess.isZero(0) || (wanted - machine.tips()).norm() < miss.norm())) {
      compliance.reset();
      surprise.setZero();
      trust_m = std::min(1.5 * trust_m, control::RobotModel::longest_stride * machine.size_m());
      continue;
    }
    const bool is_surprised = has_settled && !is_within && surprise.isZero(0);
    surprise = is_surprised ? VectorXd(machine.answers() - answered - compliance->answers.lazyProduct(change))
                            : 0 * spans;
    trust_m = std::min(trust_m, stride_m) * (is_surprised ? 1 : 0.4);
    machine.put_back(before);
  }
  return shapes::mean_distance(machine.tips(), wanted);
}

}  // namespace limber
