#include "apps/control/demos.hpp"

#include <fmt/format.h>

#include <iostream>
#include <opencv2/imgproc.hpp>

#include "apps/console.hpp"
#include "apps/track/interrupt.hpp"
#include "core/numbers.hpp"
#include "io/overlay/overlay_video.hpp"
#include "io/physics/static_page.hpp"
#include "io/results/file_names.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/summary_json.hpp"
#include "physics/properties.hpp"
#include "simulation/trials/demos.hpp"

namespace limber::apps {
namespace {

using simulation::DemoFindings;
using simulation::Method;

/// Adds each frame to the video, with rings where the points are wanted.
simulation::TrialObserver video_observer(io::OverlayVideo& video, bool is_solid) {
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

DemoFindings demonstrate(const DemoSettings& demo, const std::filesystem::path& video_file) {
  if (demo.what == "pinch") {
    return simulation::demonstrate_pinch();
  }
  io::OverlayVideo video(video_file, 1 / simulation::frame_interval_s);
  const simulation::SimulationOptions& scene = demo.scene;
  if (demo.what == "tripod") {
    return simulation::demonstrate_tripod({scene.seed, scene.frames, true, video_observer(video, true)});
  }
  const std::vector<Method> methods =
      demo.what == "plan" ? std::vector{Method::plan}
                          : std::vector{Method::servo, Method::servo_without_model, Method::plan};
  ProgressBar progress(methods.size() * demo.goals);
  const simulation::SteeringTrial trial{.object = scene.object,
                                        .seed = scene.seed,
                                        .threads = std::min(demo.threads, available_cores()),
                                        .observer = video_observer(video, scene.object == "solid")};
  return simulation::demonstrate_steering(trial, methods, demo.goals, [&] {
    progress.advance();
    InterruptGuard::throw_if_requested();
  });
}

void add_sections(const DemoFindings& findings, io::StaticPage& page) {
  for (const auto& [text, heading, poses, plots] : findings.sections) {
    if (!heading.empty()) {
      page.add_heading(heading);
    }
    page.add_paragraph(text);
    if (!poses.empty()) {
      page.add_poses(findings.shape, poses, -Eigen::Vector3d::UnitZ());
    }
    for (const auto& [title, series] : plots) {
      io::Curves curves;
      for (const Eigen::VectorXd& value : series.values) {
        curves.add(series.step_s * static_cast<double>(curves.values.size()), value);
      }
      page.add_plot(title, curves);
    }
  }
}

}  // namespace

void run_control_demo(const DemoSettings& demo) {
  static_cast<void>(physics::dimension_of(demo.scene.object));
  const bool has_video = demo.what != "pinch";
  io::ResultFolder folder(demo.out,
                          has_video ? io::Parts{io::file_names::report, io::file_names::video}
                                    : io::Parts{io::file_names::report},
                          demo.overwrite, {});
  const InterruptGuard interrupt_guard;
  const DemoFindings findings = demonstrate(demo, folder.draft() / io::file_names::video);
  std::map<std::string, double> figures;
  std::vector<std::vector<std::string>> table{{"Figure", "Value"}};
  for (const auto& [key, label, value] : findings.figures) {
    figures[key] = value;
    table.push_back({label, fmt::format("{:.4g}", value)});
  }
  io::StaticPage page("limber demo " + demo.what);
  page.add_paragraph("All of this is simulated. No physical robot took part.");
  add_sections(findings, page);
  page.add_heading("Figures");
  page.add_table(table);
  page.write(folder.draft() / io::file_names::report);
  folder.publish(io::summary_text({{"demo", demo.what}, {"figures", figures}}));
  for (const std::vector<std::string>& row : std::span(table).subspan(1)) {
    std::cout << fmt::format("{:64}{:>9}\n", row[0], row[1]);
  }
  print_note(fmt::format("Open {}{} to see the result.", (demo.out / io::file_names::report).string(),
                         has_video ? " and " + (demo.out / io::file_names::video).string() : ""));
}

}  // namespace limber::apps
