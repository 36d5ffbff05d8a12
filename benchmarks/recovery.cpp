// Paints faults into recordings with known truth, and tells how the tracker bears them.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <limber/trackers/shape_files.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "benchmarks/sequence.hpp"
#include "simulation/fault_trial.hpp"
#include "vision/observation.hpp"

namespace limber::benchmarks {
namespace {

using simulation::Fault;
using simulation::FaultOutcome;
using simulation::FaultPlan;
using simulation::FrameScore;
using simulation::LabelledFrame;

struct Request {
  std::vector<std::filesystem::path> folders;
  std::vector<std::string> faults;
  FaultPlan plan;
  std::string model;
  std::filesystem::path shape;
  bool colour_only = false;
  std::filesystem::path pictures;
};

struct Tally {
  int runs = 0;
  int noticed = 0;
  int found = 0;
  int restored = 0;
  int tracked = 0;
  int tracked_but_bad = 0;
  int good = 0;
  int good_but_lost = 0;

  void add(const std::vector<FrameScore>& grades) {
    for (const FrameScore& grade : grades) {
      tracked += static_cast<int>(grade.status == Status::tracked);
      tracked_but_bad += static_cast<int>(grade.status == Status::tracked && grade.is_bad);
      good += static_cast<int>(!grade.is_bad && !grade.is_hidden);
      good_but_lost += static_cast<int>(!grade.is_bad && !grade.is_hidden && grade.status == Status::lost);
    }
  }

  void add(const FaultOutcome& outcome) {
    ++runs;
    noticed += static_cast<int>(outcome.unnoticed <= 3);
    found += static_cast<int>(outcome.found_after && *outcome.found_after <= FaultOutcome::frames_to_find);
    restored += static_cast<int>(outcome.error <= 1.5 * outcome.undisturbed_error);
  }
};

/// A letter for each frame: tracked and good (.) or bad (X), occluded (o), lost and bad (l) or good (L).
std::string timeline_of(const std::vector<FrameScore>& grades) {
  std::string letters;
  for (const FrameScore& grade : grades) {
    letters += std::string_view(grade.is_bad ? "Xol" : ".oL").at(static_cast<std::size_t>(grade.status));
  }
  return letters;
}

/// The result's mask in red, and its points from blue to yellow by id.
simulation::FrameObserver painter(const std::filesystem::path& folder) {
  create_directories(folder);
  return [folder, index = 0](const LabelledFrame& labelled, const Result& result,
                             const FrameScore& grade) mutable {
    cv::Mat picture = labelled.frame.color.clone();
    const cv::Mat1b mask = result.mask.whole();
    cv::Mat1b inside;
    cv::erode(mask, inside, cv::Mat(), {-1, -1}, 2);
    picture.setTo(cv::Scalar(0, 0, 255), mask & ~inside);
    for (const TrackedPoint& point : result.points) {
      const double along = 255.0 * point.id / static_cast<double>(result.points.size());
      cv::circle(picture, vision::nearest_pixel(point.pixel), 3, {255 - along, along, along},
                 point.visible ? -1 : 1);
    }
    cv::putText(picture, fmt::format("{} {} {:.3g}", index, to_string(result.status), grade.error), {8, 30},
                cv::FONT_HERSHEY_SIMPLEX, 1, {255, 0, 255}, 2);
    cv::imwrite(folder / fmt::format("{:03}.jpg", index++), picture);
  };
}

void put_through_faults(const Sequence& sequence, const Request& request,
                        std::map<std::string, Tally>& tallies) {
  FaultPlan plan = request.plan;
  plan.frames = nearest_int(2 * sequence.fps);
  plan.down = sequence.down;
  const auto frames_needed = [&] {
    return plan.end() + FaultOutcome::frames_to_find + FaultOutcome::frames_judged;
  };
  const std::vector<LabelledFrame> whole = back_and_forth(sequence.labelled_frames, frames_needed());
  const auto track = [&](std::string_view name, const std::vector<LabelledFrame>& recording) {
    return grades_of(recording, sequence.options,
                     request.pictures.empty() ? nullptr : painter(request.pictures / sequence.name / name));
  };
  const auto run = [&](std::string_view name, const std::vector<LabelledFrame>& recording) {
    std::vector<FrameScore> grades = track(name, recording);
    tallies["all"].add(grades);
    tallies[std::string(name)].add(grades);
    return grades;
  };
  const std::vector<FrameScore> undisturbed = run("none", whole);
  fmt::print("{:17} {:41} {}\n", sequence.name, "none", timeline_of(undisturbed));
  for (const Fault fault : simulation::all_faults) {
    const std::string name(to_string(fault));
    if ((fault == Fault::blank_depth && whole.front().frame.depth.empty()) ||
        (!request.faults.empty() && std::ranges::count(request.faults, name) == 0)) {
      continue;
    }
    plan.fault = fault;
    const std::vector<LabelledFrame> recording(whole.begin(), whole.begin() + frames_needed());
    const std::vector<FrameScore> grades = run(name, with_fault(recording, plan));
    const FaultOutcome outcome = outcome_of(
        plan, grades, fault == Fault::jump ? track("glide", with_glide(recording, plan)) : undisturbed);
    tallies["all"].add(outcome);
    tallies[name].add(outcome);
    fmt::print("{:17} {:11} {:3} {:>5} {:9.3g} {:9.3g} {}\n", sequence.name, name, outcome.unnoticed,
               outcome.found_after ? std::to_string(*outcome.found_after) : "never", outcome.error,
               outcome.undisturbed_error, timeline_of(grades));
    std::fflush(stdout);
  }
}

void measure_recovery(const Request& request) {
  std::map<std::string, Tally> tallies;
  fmt::print("{:17} {:5} unnoticed found {:>9} {:>9}\n", "", "fault", "error", "without");
  for (const std::filesystem::path& folder : request.folders) {
    Sequence sequence = request.colour_only ? without_depth(read_sequence(folder)) : read_sequence(folder);
    sequence.options.model = request.model;
    sequence.options.shape = request.shape.empty() ? Shape() : read_shape(request.shape);
    for (LabelledFrame& labelled : sequence.labelled_frames) {
      if (labelled.mask.empty()) {  // The points then run round an outline.
        std::vector<cv::Point> corners;
        for (const auto& point : labelled.points.colwise()) {
          corners.push_back(vision::nearest_pixel(point.head<2>()));
        }
        labelled.mask = cv::Mat1b::zeros(labelled.frame.size());
        cv::fillPoly(labelled.mask, std::vector<std::vector<cv::Point>>{corners}, 255);
      }
    }
    put_through_faults(sequence, request, tallies);
  }
  for (const auto& [name, tally] : tallies) {
    fmt::print(
        "{:11} of {:2} runs: {:2} noticed, {:2} found, {:2} restored; {:5.2f}% of tracked frames bad, "
        "{:5.2f}% of good frames lost\n",
        name, tally.runs, tally.noticed, tally.found, tally.restored,
        100.0 * tally.tracked_but_bad / std::max(tally.tracked, 1),
        100.0 * tally.good_but_lost / std::max(tally.good, 1));
  }
}

}  // namespace
}  // namespace limber::benchmarks

int main(int count, char** arguments) try {
  limber::benchmarks::Request request;
  CLI::App app("Measures how the tracker bears faults: see docs/trust.md");
  app.add_option("sequences", request.folders, "Folders with a true mask or outline in each frame")
      ->required();
  app.add_option("--fault", request.faults, "Only these")->delimiter(',')->allow_extra_args(false);
  app.add_option("--start", request.plan.start, "The frame in which each fault starts");
  app.add_option("--ramp", request.plan.ramp, "The frames that it takes to come and to go");
  app.add_option("--side", request.plan.side, "1 or -1: the way that things move");
  app.add_option("--model", request.model);
  app.add_option("--shape", request.shape);
  app.add_flag("--colour-only", request.colour_only, "Track ropes as curves, and the rest as patches");
  app.add_option("--pictures", request.pictures, "A folder for a picture of each frame");
  CLI11_PARSE(app, count, arguments);
  cv::setNumThreads(1);
  limber::benchmarks::measure_recovery(request);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
