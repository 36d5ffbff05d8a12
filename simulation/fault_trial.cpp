#include "simulation/fault_trial.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <span>

#include "shapes/mesh/geometry.hpp"

namespace limber::simulation {
namespace {

FrameScore grade_of(const LabelledFrame& labelled, const Result& result) {
  constexpr double worst_error_m = 0.03;
  constexpr double worst_share = 0.1;
  constexpr double least_overlap = 0.3;
  const auto& [frame, mask, points] = labelled;
  FrameScore grade{.status = result.status,
                   .is_hidden = cv::countNonZero(mask) == 0 ||
                                (!frame.depth.empty() && cv::countNonZero(frame.depth) == 0)};
  if (points.cols() == 0) {
    const cv::Mat1b found = result.mask.whole();
    const int either = cv::countNonZero(found | mask);
    grade.error = either > 0 ? 1 - 1.0 * cv::countNonZero(found & mask) / either : 0;
    grade.is_bad = grade.error > 1 - least_overlap || either == 0;
    return grade;
  }
  for (const TrackedPoint& point : result.points) {
    grade.error += (point.position - points.col(point.id)).norm() / static_cast<double>(points.cols());
  }
  grade.is_bad =
      grade.error > (frame.depth.empty() ? worst_share * shapes::diagonal_of(points) : worst_error_m);
  return grade;
}

}  // namespace

std::vector<FrameScore> grades_of(const std::vector<LabelledFrame>& recording, TrackerOptions options,
                                  const FrameObserver& observer) {
  const LabelledFrame& first = recording.front();
  for (const auto& point : first.points.colwise()) {
    options.points.push_back(first.frame.depth.empty() ? Query(Eigen::Vector2d(point.head<2>()))
                                                       : Query(Eigen::Vector3d(point)));
  }
  Tracker tracker(first.frame, first.mask, options);
  std::vector<FrameScore> grades;
  for (const LabelledFrame& labelled : recording) {
    const Result& result = grades.empty() ? tracker.result() : tracker.track(labelled.frame);
    grades.push_back(grade_of(labelled, result));
    if (observer) {
      observer(labelled, result, grades.back());
    }
  }
  return grades;
}

FaultOutcome outcome_of(const FaultPlan& plan, const std::vector<FrameScore>& grades,
                        const std::vector<FrameScore>& undisturbed) {
  constexpr int steady_frames = 5;
  FaultOutcome outcome;
  outcome.unnoticed = static_cast<int>(std::ranges::count_if(
      grades, [](const FrameScore& grade) { return grade.is_hidden && grade.status == Status::tracked; }));
  const auto after = std::span(grades).subspan(plan.end());
  const auto is_good = [](const FrameScore& grade, bool /*wanted*/) {
    return grade.status == Status::tracked && !grade.is_bad;
  };
  if (const auto found = std::search_n(after.begin(), after.end(), steady_frames, true, is_good);
      found != after.end()) {
    outcome.found_after = static_cast<int>(found - after.begin());
  }
  for (int frame = 0; frame < FaultOutcome::frames_judged; ++frame) {
    const int index = plan.end() + FaultOutcome::frames_to_find + frame;
    outcome.error += grades.at(index).error / FaultOutcome::frames_judged;
    outcome.undisturbed_error += undisturbed.at(index).error / FaultOutcome::frames_judged;
  }
  return outcome;
}

std::vector<LabelledFrame> back_and_forth(const std::vector<LabelledFrame>& recording, int frames) {
  const auto last = static_cast<int>(recording.size()) - 1;
  const double step_s = recording.at(1).frame.time_s - recording[0].frame.time_s;
  std::vector<LabelledFrame> longer;
  for (int index = 0; index < frames; ++index) {
    longer.push_back(recording[last - std::abs(index % (2 * last) - last)]);
    longer.back().frame.time_s = index * step_s;
  }
  return longer;
}

}  // namespace limber::simulation
