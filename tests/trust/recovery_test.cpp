// What every kind of tracker must do when things go wrong.

#include <limber/trackers/learning.hpp>
#include <opencv2/imgproc.hpp>

#include "simulation/fault_trial.hpp"
#include "tests/catch.hpp"
#include "tests/trust/clips.hpp"

namespace limber::test {
namespace {

using simulation::Fault;
using simulation::FaultOutcome;
using simulation::FaultPlan;
using simulation::FrameScore;
using simulation::LabelledFrame;

std::vector<LabelledFrame> without_grippers(std::vector<LabelledFrame> recording) {
  for (LabelledFrame& labelled : recording) {
    labelled.frame.grippers.clear();
  }
  return recording;
}

std::vector<LabelledFrame> clip_for(std::string_view object, const FaultPlan& plan) {
  return back_and_forth(without_grippers(known_clip(object).labelled_frames),
                        plan.end() + FaultOutcome::frames_to_find + FaultOutcome::frames_judged);
}

LearnedShape shape_of(const std::vector<LabelledFrame>& recording) {
  std::vector<ShapeExample> examples;
  for (std::size_t index = 0; index < recording.size(); index += 4) {
    examples.push_back({.name = "frame", .mask = [mask = recording[index].mask] { return mask; }});
  }
  return learn_shape(examples);
}

TEST_CASE("A tracker notices a fault, and afterwards finds its object, the right way round") {
  const auto [object, model] = GENERATE(table<std::string, std::string>({{"rope", ""},
                                                                         {"cloth", ""},
                                                                         {"solid", ""},
                                                                         {"outline", "levelset"},
                                                                         {"outline", "snake"},
                                                                         {"curve", ""},
                                                                         {"patch", ""},
                                                                         {"landmarks", ""}}));
  const bool is_learned = object == "landmarks";
  FaultPlan plan{.start = 8, .frames = 12, .ramp = 0, .down = known_clip(object).down};
  const std::vector<LabelledFrame> recording =
      clip_for(is_learned ? "outline" : object, {.start = 8, .frames = 12, .ramp = 6});
  const TrackerOptions options{
      .object = object, .model = model, .shape = is_learned ? Shape(shape_of(recording)) : Shape()};
  const std::vector<FrameScore> undisturbed = grades_of(recording, options);
  const bool has_depth = !recording.front().frame.depth.empty();
  for (const Fault fault : simulation::all_faults) {
    if (fault == Fault::blank_depth && !has_depth) {
      continue;
    }
    INFO(object << " " << model << ": " << to_string(fault));
    plan.fault = fault;
    plan.ramp = fault == Fault::twin ? 6 : 0;
    const std::vector<FrameScore> grades = grades_of(with_fault(recording, plan), options);
    const FaultOutcome outcome = outcome_of(
        plan, grades, fault == Fault::jump ? grades_of(with_glide(recording, plan), options) : undisturbed);
    CHECK(outcome.unnoticed <= 3);
    CHECK(outcome.found_after.value_or(100) <= FaultOutcome::frames_to_find);
    // The errors of these clips are a fraction of a pixel, and a ratio of such says little.
    const double pixel = has_depth ? 0.003 : object == "outline" || is_learned ? 0.05 : 1;
    CHECK(outcome.error < 1.5 * outcome.undisturbed_error + pixel);
  }
}

TEST_CASE("A look-alike that was there before is not taken for a covered object") {
  const std::string object = GENERATE("rope", "solid");
  const KnownClip clip = known_clip(object);
  std::vector<LabelledFrame> recording =
      back_and_forth(without_grippers({clip.labelled_frames[0], clip.labelled_frames[1]}), 40);
  // Side by side, the same image shows the same thing twice.
  for (LabelledFrame& labelled : recording) {
    for (cv::Mat* const image : {&labelled.frame.color, &labelled.frame.depth}) {
      *image = cv::repeat(*image, 1, 2);
    }
    cv::hconcat(labelled.mask.clone(), cv::Mat1b::zeros(labelled.mask.size()), labelled.mask);
  }
  const FaultPlan cover{.start = 10, .frames = 15, .ramp = 0};
  const std::vector<FrameScore> grades = grades_of(with_fault(recording, cover), {.object = object});
  CHECK(std::ranges::none_of(grades, &FrameScore::is_bad));
  CHECK(to_string(grades[20].status) == "occluded");
  CHECK(to_string(grades.back().status) == "tracked");
}

TEST_CASE("A rope whose ends differ in colour is found the right way round when it comes back turned") {
  const LabelledFrame plain = without_grippers(known_clip("rope").labelled_frames).front();
  const auto with_green_end = [&](Eigen::Index end) {
    LabelledFrame painted = plain;
    cv::Mat3b color = painted.frame.color = plain.frame.color.clone();
    const Eigen::Vector2d tip = plain.frame.camera.project(plain.points.col(end));
    color.forEach([&](cv::Vec3b& pixel, const int* at) {
      if (plain.mask(at[0], at[1]) != 0 && (Eigen::Vector2d(at[1], at[0]) - tip).norm() < 40) {
        pixel = {40, 200, 40};
      }
    });
    return painted;
  };
  Eigen::Index left = 0;
  plain.points.row(0).minCoeff(&left);
  const Eigen::Index right =
      (plain.points.col(0) - plain.points.col(left)).norm() < 0.2 ? plain.points.cols() - 1 : 0;
  Tracker tracker(with_green_end(left).frame, plain.mask,
                  {.object = "rope", .points = {Eigen::Vector3d(plain.points.col(left))}});
  const auto green_end_after = [&](const Frame& frame) {
    for (int repeat = 0; repeat < 15; ++repeat) {
      tracker.track(frame);
    }
    return tracker.result().points.front().position;
  };
  CHECK((green_end_after(with_green_end(left).frame) - plain.points.col(left)).norm() < 0.02);
  green_end_after(simulation::with_fault({plain}, {.start = 0, .frames = 1, .ramp = 0}).front().frame);
  CHECK((green_end_after(with_green_end(right).frame) - plain.points.col(right)).norm() < 0.1);
}

/// A red blob with a pattern, on a patterned ground.
LabelledFrame blob(cv::Size radii, int seed) {
  cv::Mat3b pattern(30, 40);
  cv::RNG(seed).fill(pattern, cv::RNG::UNIFORM, 60, 140);
  LabelledFrame labelled{.frame = {}, .mask = cv::Mat1b::zeros(240, 320), .points = {}};
  cv::ellipse(labelled.mask, {160, 120}, radii, 0, 0, 360, 255, cv::FILLED);
  cv::resize(pattern, labelled.frame.color, labelled.mask.size());
  cv::add(labelled.frame.color, cv::Scalar(-40, -40, 90), labelled.frame.color, labelled.mask);
  return labelled;
}

TEST_CASE("An outline whose pose and ground change while it is covered takes the new pose") {
  const std::string model = GENERATE("levelset", "snake");
  const cv::Size radii = GENERATE(cv::Size(48, 38), cv::Size(60, 50), cv::Size(85, 30));
  const int seed = GENERATE(2, 3);
  INFO(model << " " << radii << " " << seed);
  const FaultPlan cover{.start = 6, .frames = 10, .ramp = 0};
  std::vector<LabelledFrame> recording(cover.start + 2, blob({60, 30}, 1));
  recording.resize(cover.end() + FaultOutcome::frames_to_find, blob(radii, seed));
  const std::vector<FrameScore> grades =
      grades_of(with_fault(back_and_forth(recording, static_cast<int>(recording.size())), cover),
                {.object = "outline", .model = model});
  CHECK(to_string(grades.back().status) == "tracked");
  CHECK(grades.back().error < 0.1);
}

TEST_CASE("A point's uncertainty grows while it is hidden, and falls when it shows") {
  const std::string object = GENERATE("rope", "cloth", "solid", "outline", "curve", "patch");
  INFO(object);
  const FaultPlan plan{.start = 5, .frames = 12, .ramp = 0};
  std::vector<double> uncertainties;
  static_cast<void>(grades_of(
      with_fault(clip_for(object, plan), plan), {.object = object},
      [&](const LabelledFrame& /*exhibit*/, const Result& result, const FrameScore& /*grade*/) {
        uncertainties.push_back(std::ranges::min(result.points, {}, &TrackedPoint::uncertainty).uncertainty);
      }));
  CHECK(uncertainties[0] > 0);
  for (int frame = plan.start + 3; frame < plan.end(); ++frame) {
    CHECK(uncertainties[frame] > 0.75 * uncertainties[frame - 1]);  // It is estimated from samples.
  }
  CHECK(uncertainties[plan.end() - 1] > uncertainties[plan.start + 2]);
  CHECK(uncertainties[plan.end() - 1] > 3 * uncertainties[plan.start - 1]);
  CHECK(uncertainties.back() < 2 * uncertainties[plan.start - 1]);
}

}  // namespace
}  // namespace limber::test
