#include "apps/control/demos.hpp"

#include <fmt/format.h>

#include <iostream>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "apps/console.hpp"
#include "apps/summaries.hpp"
#include "apps/track/interrupt.hpp"
#include "core/numbers.hpp"
#include "io/overlay/overlay_video.hpp"
#include "io/physics/static_page.hpp"
#include "io/results/file_names.hpp"
#include "io/results/result_folder.hpp"
#include "physics/properties.hpp"
#include "simulation/trials/circling.hpp"
#include "simulation/trials/pinching.hpp"
#include "simulation/trials/steering.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

using simulation::frame_interval_s;
using simulation::Method;

/// Where a demonstration puts what it finds.
struct Findings {
  void add(const std::string& key, const std::string& label, double value) {
    figures[key] = value;
    table.push_back({label, fmt::format("{:.4g}", value)});
  }

  /// Films each frame, with rings where the points are wanted.
  simulation::TrialObserver observer(bool is_solid) {
    io::OverlayVideo& video = filming.emplace(video_file, 1 / frame_interval_s);
    return [&video, is_solid](const Frame& frame, const Result& result, const Points& goal) {
      io::SceneFrame shown{frame.index, frame, {result}};
      shown.input.color = frame.color.clone();
      for (const auto& point : goal.colwise()) {
        const Eigen::Vector2d pixel = frame.camera.project(frame.pose.inverse() * Eigen::Vector3d(point));
        cv::circle(shown.input.color, {nearest_int(pixel.x()), nearest_int(pixel.y())}, 4, {60, 40, 230}, 2,
                   cv::LINE_AA);
      }
      video.add({.volumes = is_solid ? std::set{result.label} : std::set<int>()}, shown);
      InterruptGuard::throw_if_requested();
    };
  }

  std::filesystem::path video_file;
  io::StaticPage page;
  std::optional<io::OverlayVideo> filming{};
  std::map<std::string, double> figures{};
  std::vector<std::vector<std::string>> table{{"Figure", "Value"}};
};

io::Curves curve_of(const std::vector<double>& values, double step_s, double scale) {
  io::Curves curve;
  for (const double value : values) {
    curve.add(step_s * static_cast<double>(curve.values.size()), Eigen::VectorXd::Constant(1, scale * value));
  }
  return curve;
}

void add_errors(const std::string& key, const std::string& label, std::vector<double> errors_m,
                Findings& findings) {
  constexpr double near_m = 0.005;
  findings.add(
      key + "_within_5_mm", fmt::format("{}: goals of {} within 5 mm", label, errors_m.size()),
      static_cast<double>(std::ranges::count_if(errors_m, [](double error_m) { return error_m <= near_m; })));
  findings.add(key + "_median_mm", label + ": median error, mm", 1000 * quantile(errors_m, 0.5));
  findings.add(key + "_worst_mm", label + ": worst error, mm", 1000 * quantile(errors_m, 1));
}

void show_steering(const ControlDemo& demo, Findings& findings) {
  struct Way {
    Method method;
    std::string key;
    std::string label;
  };
  std::vector<Way> ways{{Method::servo, "closed_loop", "Closed loop"},
                        {Method::servo_without_model, "no_model", "Servo with no model"},
                        {Method::plan, "open_loop", "Open loop"}};
  ways.erase(ways.begin(), demo.what == "plan" ? ways.end() - 1 : ways.begin());
  findings.page.add_paragraph(
      "The object has another mesh than the controller's model, and twice or half its stiffness. The "
      "controller "
      "sees it only through noisy frames and the tracker. An error is the true mean distance of the points "
      "from their goal.");
  ProgressBar progress(ways.size() * demo.goals);
  for (const auto& [method, key, label] : ways) {
    std::vector<double> starts_m;
    std::vector<double> firsts_m;
    std::vector<double> errors_m;
    std::vector<double> steps_ms;
    for (int goal = 0; goal < demo.goals; ++goal) {
      const simulation::SteeringOutcome outcome =
          simulation::steer({demo.scene.object, method, demo.scene.seed + goal, available_cores(),
                             findings.filming ? nullptr : findings.observer(demo.scene.object == "solid")});
      if (goal == 0) {
        findings.page.add_plot(label + ": error on the way to the first goal, mm",
                               curve_of(outcome.errors_m, frame_interval_s, 1000));
      }
      starts_m.push_back(outcome.errors_m.front());
      firsts_m.push_back(outcome.first_error_m);
      errors_m.push_back(outcome.errors_m.back());
      steps_ms.insert(steps_ms.end(), outcome.steps_ms.begin(), outcome.steps_ms.end());
      progress.advance();
      InterruptGuard::throw_if_requested();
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
}

#ifdef LIMBER_HAS_INVERSE_SOLVER
void show_tripod(const ControlDemo& demo, Findings& findings) {
  simulation::CirclingOutcome twin =
      simulation::circle({demo.scene.seed, demo.scene.frames, true, findings.observer(true)});
  simulation::CirclingOutcome blind = simulation::circle({demo.scene.seed, demo.scene.frames, false});
  findings.page.add_paragraph(
      "The tip follows a circle. The robot has a finer mesh than its twin, twice or half the stiffness, and "
      "horns that sit up to 3 degrees off.");
  findings.page.add_plot("Tip error with the tracker, mm", curve_of(twin.errors_m, frame_interval_s, 1000));
  findings.page.add_plot("Tip error without it, mm", curve_of(blind.errors_m, frame_interval_s, 1000));
  io::Curves angles;
  for (const Eigen::VectorXd& three : twin.angles_rad) {
    angles.add(frame_interval_s * static_cast<double>(angles.values.size()), three);
  }
  findings.page.add_plot("The three motors' angles, rad", angles);
  findings.add("size_mm", "The robot's width, mm", 1000 * twin.size_m);
  findings.add("worst_mm", "Worst tip error, mm", 1000 * quantile(twin.errors_m, 1));
  findings.add("worst_percent", "The same in % of the width", 100 * quantile(twin.errors_m, 1) / twin.size_m);
  findings.add("blind_worst_mm", "Worst tip error without the tracker, mm",
               1000 * quantile(blind.errors_m, 1));
  findings.add("limits_broken", "Limits of angle or torque broken", twin.limits_broken);
  findings.add("solve_ms_median", "Inverse solve, median, ms", quantile(twin.solves_ms, 0.5));
  findings.add("solve_ms_worst", "Inverse solve, worst, ms", quantile(twin.solves_ms, 1));
  findings.add("correction_ms_median", "Correction, median, ms", quantile(twin.corrections_ms, 0.5));
}
#else
void show_tripod(const ControlDemo& /*demo*/, Findings& /*findings*/) {
  throw InputError("this limber has no inverse solver. Build it with -DLIMBER_INVERSE_SOLVER=ON.");
}
#endif

void show_pinch(const ControlDemo& /*demo*/, Findings& findings) {
  constexpr double degrees_per_rad = 180 / std::numbers::pi;
  simulation::PinchingOutcome outcome = simulation::try_pinches();
  const auto add_breakaway = [&](const std::string& key, const std::string& label,
                                 const simulation::Breakaway& load) {
    findings.add(key, label, load.simulated);
    findings.add(key + "_by_coulomb", "The same by Coulomb's law", load.by_coulomb);
  };
  add_breakaway("slip_n", "Pull at which it slips, N", outcome.slip_n);
  add_breakaway("twist_n_m", "Torque at which it twists, N m", outcome.twist_n_m);
  const auto add_dangling = [&](const std::string& key, const std::string& label,
                                simulation::Dangling& dangling) {
    const auto& [holds, grip_n, least_grip_n] = dangling.verdict;
    findings.page.add_heading(label);
    findings.page.add_paragraph(
        fmt::format("A block of 50 g is pinched with {:.2g} N, 12 mm beside its centre. The grasp {}. {}",
                    grip_n, holds ? "holds" : "does not hold",
                    least_grip_n ? fmt::format("The least grip that would is {:.3g} N.", *least_grip_n)
                                 : "No grip would."));
    findings.page.add_poses(outcome.shape, dangling.poses, -Eigen::Vector3d::UnitZ());
    findings.page.add_plot("Its turn, degrees", curve_of(dangling.angles_rad, 1e-3, degrees_per_rad));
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
}

}  // namespace

void run_control_demo(const ControlDemo& demo) {
  static_cast<void>(physics::dimension_of(demo.scene.object));
  io::ResultFolder folder(demo.out,
                          demo.what == "pinch" ? io::Parts{io::file_names::report}
                                               : io::Parts{io::file_names::report, io::file_names::video},
                          demo.overwrite, {});
  const InterruptGuard interrupt_guard;
  Findings findings{folder.draft() / io::file_names::video, io::StaticPage("limber demo " + demo.what)};
  findings.page.add_paragraph("All of this is simulated. No physical robot took part.");
  (demo.what == "tripod" ? show_tripod : demo.what == "pinch" ? show_pinch : show_steering)(demo, findings);
  const bool has_video = findings.filming.has_value();
  findings.filming.reset();
  findings.page.add_heading("Figures");
  findings.page.add_table(findings.table);
  findings.page.write(folder.draft() / io::file_names::report);
  recordings::write_bytes(folder.draft() / io::file_names::summary, to_json(demo.what, findings.figures));
  folder.publish();
  for (const std::vector<std::string>& row : std::span(findings.table).subspan(1)) {
    std::cout << fmt::format("{:64}{:>9}\n", row[0], row[1]);
  }
  print_note(fmt::format("Open {}{} to see the result.", (demo.out / io::file_names::report).string(),
                         has_video ? " and " + (demo.out / io::file_names::video).string() : ""));
}

}  // namespace limber::apps
