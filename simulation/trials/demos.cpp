#include "simulation/trials/demos.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>
#include <numbers>

#include "core/numbers.hpp"
#include "simulation/trials/pinching.hpp"

namespace limber::simulation {
namespace {

DemoFindings::Series series_of(const std::vector<double>& values, double step_s, double scale) {
  DemoFindings::Series series{step_s, {}};
  for (const double value : values) {
    series.values.emplace_back(Eigen::VectorXd::Constant(1, scale * value));
  }
  return series;
}

std::pair<std::string, std::string> key_and_label_of(Method method) {
  switch (method) {
    case Method::servo:
      return {"closed_loop", "Closed loop"};
    case Method::plan:
      return {"open_loop", "Open loop"};
    default:
      return {"no_model", "Servo with no model"};
  }
}

void add_errors(const std::string& key, const std::string& label, std::vector<double> errors_m,
                DemoFindings& findings) {
  constexpr double near_m = 0.005;
  findings.add(
      key + "_within_5_mm", fmt::format("{}: goals of {} within 5 mm", label, errors_m.size()),
      static_cast<double>(std::ranges::count_if(errors_m, [](double error_m) { return error_m <= near_m; })));
  findings.add(key + "_median_mm", label + ": median error, mm", 1000 * quantile(errors_m, 0.5));
  findings.add(key + "_worst_mm", label + ": worst error, mm", 1000 * quantile(errors_m, 1));
}

}  // namespace

DemoFindings demonstrate_steering(SteeringTrial trial, const std::vector<Method>& methods, int goals,
                                  const std::function<void()>& after_trial) {
  DemoFindings findings;
  findings.add_section(
      "The object has another mesh than the controller's model, and twice or half its stiffness. The "
      "controller "
      "sees it only through noisy frames and the tracker. An error is the true mean distance of the points "
      "from their goal.");
  const unsigned first_seed = trial.seed;
  for (const Method method : methods) {
    const auto [key, label] = key_and_label_of(method);
    std::vector<double> starts_m;
    std::vector<double> firsts_m;
    std::vector<double> errors_m;
    std::vector<double> steps_ms;
    for (int goal = 0; goal < goals; ++goal) {
      trial.method = method;
      trial.seed = first_seed + goal;
      const SteeringOutcome outcome = steer(trial);
      trial.observer = nullptr;
      if (goal == 0) {
        findings.add_plot(label + ": error on the way to the first goal, mm",
                          series_of(outcome.errors_m, frame_interval_s, 1000));
      }
      starts_m.push_back(outcome.errors_m.front());
      firsts_m.push_back(outcome.first_error_m);
      errors_m.push_back(outcome.errors_m.back());
      steps_ms.insert(steps_ms.end(), outcome.steps_ms.begin(), outcome.steps_ms.end());
      after_trial();
    }
    if (findings.figures.empty()) {
      findings.add("start_median_mm", "Median error at the start, mm", 1000 * quantile(starts_m, 0.5));
    }
    add_errors(key, label, errors_m, findings);
    if (method == Method::servo) {
      add_errors("servo_alone", "Its servo before any plan", firsts_m, findings);
    }
    if (!steps_ms.empty()) {
      findings.add(key + "_step_ms_p99", label + ": a servo step at the 99th percentile, ms",
                   quantile(steps_ms, 0.99));
    }
  }
  return findings;
}

#ifdef LIMBER_HAS_INVERSE_SOLVER
DemoFindings demonstrate_tripod(const CirclingTrial& trial) {
  CirclingOutcome twin = circle(trial);
  CirclingOutcome blind = circle({trial.seed, trial.frames, false});
  DemoFindings findings;
  findings.add_section(
      "The tip follows a circle. The robot has a finer mesh than its twin, twice or half the stiffness, and "
      "horns that sit up to 3 degrees off.");
  findings.add_plot("Tip error with the tracker, mm", series_of(twin.errors_m, frame_interval_s, 1000));
  findings.add_plot("Tip error without it, mm", series_of(blind.errors_m, frame_interval_s, 1000));
  findings.add_plot("The three motors' angles, rad", {frame_interval_s, twin.angles_rad});
  findings.add("size_mm", "The robot's width, mm", 1000 * twin.size_m);
  findings.add("worst_mm", "Worst tip error, mm", 1000 * quantile(twin.errors_m, 1));
  findings.add("worst_percent", "The same in % of the width", 100 * quantile(twin.errors_m, 1) / twin.size_m);
  findings.add("blind_worst_mm", "Worst tip error without the tracker, mm",
               1000 * quantile(blind.errors_m, 1));
  findings.add("limits_broken", "Limits of angle or torque broken", twin.limits_broken);
  findings.add("solve_ms_median", "Inverse solve, median, ms", quantile(twin.solves_ms, 0.5));
  findings.add("solve_ms_worst", "Inverse solve, worst, ms", quantile(twin.solves_ms, 1));
  findings.add("correction_ms_median", "Correction, median, ms", quantile(twin.corrections_ms, 0.5));
  return findings;
}
#else
DemoFindings demonstrate_tripod(const CirclingTrial& /*trial*/) {
  throw InputError("this limber has no inverse solver. Build it with -DLIMBER_INVERSE_SOLVER=ON.");
}
#endif

DemoFindings demonstrate_pinch() {
  constexpr double degrees_per_rad = 180 / std::numbers::pi;
  PinchingOutcome outcome = try_pinches();
  DemoFindings findings{.shape = outcome.shape};
  const auto add_breakaway = [&](const std::string& key, const std::string& label, const Breakaway& load) {
    findings.add(key, label, load.simulated);
    findings.add(key + "_by_coulomb", "The same by Coulomb's law", load.by_coulomb);
  };
  add_breakaway("slip_n", "Pull at which it slips, N", outcome.slip_n);
  add_breakaway("twist_n_m", "Torque at which it twists, N m", outcome.twist_n_m);
  const auto add_dangling = [&](const std::string& key, const std::string& label, Dangling& dangling) {
    const auto& [holds, grip_n, least_grip_n] = dangling.verdict;
    findings.add_section(
        fmt::format("A block of 50 g is pinched with {:.2g} N, 12 mm beside its centre. The grasp {}. {}",
                    grip_n, holds ? "holds" : "does not hold",
                    least_grip_n ? fmt::format("The least grip that would is {:.3g} N.", *least_grip_n)
                                 : "No grip would."));
    findings.sections.back().heading = label;
    findings.sections.back().poses = dangling.poses;
    findings.add_plot("Its turn, degrees", series_of(dangling.angles_rad, 1e-3, degrees_per_rad));
    findings.add(key + "_turn_degrees", label + ": it turns by, degrees",
                 degrees_per_rad * quantile(dangling.angles_rad, 1));
    if (least_grip_n) {
      findings.add(key + "_least_grip_n", label + ": the least grip that holds, N", *least_grip_n);
    }
  };
  add_dangling("with_torsion", "With torsional friction", outcome.with_torsion);
  add_dangling("without_torsion", "Without torsional friction", outcome.without_torsion);
  findings.add("step_ms_median", "A step, median, ms", quantile(outcome.steps_ms, 0.5));
  findings.add("step_ms_worst", "A step, worst, ms", quantile(outcome.steps_ms, 1));
  return findings;
}

}  // namespace limber::simulation
