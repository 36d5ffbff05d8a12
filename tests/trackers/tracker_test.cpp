// What every kind of tracker must achieve, with each of its predictors, against simulated truth.

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "tests/catch.hpp"
#include "tests/trackers/trial.hpp"

namespace limber::test {
namespace {

bool is_finite(const Result& result) {
  const auto has_finite_value = [&](const Measure& measure) {
    return std::isfinite(measure.value) != (result.status == Status::lost);
  };
  const auto has_finite_place = [](const TrackedPoint& point) {
    return point.position.allFinite() && point.pixel.allFinite();
  };
  return result.mesh.vertices.allFinite() && std::ranges::all_of(result.points, has_finite_place) &&
         std::ranges::all_of(result.measures, has_finite_value) && result.confidence >= 0 &&
         result.confidence <= 1;
}

/// A pixel of these clips is 3 mm wide, and their depth is off by about 1 mm.
void check_follows(const TrialRun& run, const Trial& trial) {
  CHECK(run.accuracy.error_m() < 0.008 * trial.leeway());
  CHECK(run.accuracy.error_m() < run.accuracy.standing_still_m() * (trial.has_parameters() ? 0.75 : 0.5));
  CHECK(std::ranges::all_of(run.results, is_finite));
  CHECK(std::ranges::count(run.results, Status::lost, &Result::status) == 0);
}

double overlap(const cv::Mat& first, const cv::Mat& second) {
  return 1.0 * cv::countNonZero(first & second) / cv::countNonZero(first | second);
}

cv::Point to_pixel(const Eigen::Vector2d& place) {
  return cv::Point2d(place.x(), place.y());
}

/// A mask without its outline, where a surface turns away: neither depth nor visibility is definite there.
cv::Mat1b interior_of(const cv::Mat& mask) {
  cv::Mat1b interior;
  cv::erode(mask, interior, cv::Mat());
  return interior;
}

Frame board_before(const SimulatedFrame& scene) {
  Frame board = images_alone(scene);
  board.color = cv::Mat(board.color.size(), CV_8UC3, cv::Scalar::all(128));
  board.depth = cv::Mat(board.depth.size(), CV_16UC1, cv::Scalar(400));
  return board;
}

/// The result after a few frames that all show `frame`.
Result after_watching(Tracker& tracker, const Frame& frame) {
  for (int i = 0; i < 3; ++i) {
    CHECK(is_finite(tracker.track(frame)));
  }
  return tracker.result();
}

}  // namespace

TEST_CASE("A tracker follows its object and tells what is hidden") {
  const Trial trial = each_trial(Coverage::whole);
  INFO(trial.name());
  const std::vector<SimulatedFrame>& action = trial.clip().action;
  const TrialRun run = trial.run(action);
  check_follows(run, trial);
  CHECK(run.accuracy.hidden_error_m() < 0.02 * trial.leeway());

  int hidden = 0;
  int called_hidden = 0;
  int both = 0;
  double overlaps = 0;
  for (std::size_t frame = 0; frame < action.size(); ++frame) {
    const Result& result = run.results[frame];
    const std::vector<TrackedPoint> truth = run.accuracy.landmarks(action[frame]);
    const cv::Mat1b interior = interior_of(action[frame].truth.mask);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      if (truth[i].visible && interior(to_pixel(truth[i].pixel)) == 0) {
        continue;
      }
      hidden += static_cast<int>(!truth[i].visible);
      called_hidden += static_cast<int>(!result.points[i].visible);
      both += static_cast<int>(!truth[i].visible && !result.points[i].visible);
    }
    overlaps += overlap(result.mask.whole(), action[frame].truth.mask);
    CHECK(result.time_s == action[frame].frame.time_s);
  }
  CHECK(both * trial.leeway() > hidden / 2.0);
  CHECK(both * trial.leeway() > called_hidden / 2.0);
  CHECK(overlaps / static_cast<double>(action.size()) > 0.75);
}

TEST_CASE("A tracker takes given masks in place of its own") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const TrialRun run = trial.run(trial.clip().action, [](const SimulatedFrame& simulated) {
    Frame frame = images_alone(simulated);
    frame.mask = simulated.truth.mask;
    return frame;
  });
  check_follows(run, trial);
  const cv::Mat& last_given = trial.clip().action.back().truth.mask;
  CHECK(cv::countNonZero(run.results.back().mask.whole() & ~last_given) == 0);
  CHECK(overlap(run.results.back().mask.whole(), last_given) > 0.9);
}

TEST_CASE("A tracker follows with grippers, and keeps what they hold in their grasp") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const TrialRun run = trial.run(trial.clip().action, &SimulatedFrame::frame);
  check_follows(run, trial);

  const auto distance_m = [](const Result& result, const Gripper& gripper) {
    return (result.mesh.vertices.colwise() - gripper.position).colwise().norm().minCoeff();
  };
  const std::vector<Gripper>& at_end = trial.clip().action.back().frame.grippers;
  for (std::size_t i = 0; i < at_end.size(); ++i) {
    CHECK(distance_m(run.results.back(), at_end[i]) <
          distance_m(run.results.front(), trial.first().frame.grippers[i]) +
              0.005 * trial.leeway() * trial.leeway());
  }
}

TEST_CASE("Queries are pixels or positions, on the object or just off it") {
  Trial trial = each_trial();
  INFO(trial.name());
  const std::vector<SimulatedFrame>& action = trial.clip().action;
  const std::size_t midway = action.size() / 2;
  const simulation::Accuracy accuracy(trial.first().truth);
  const std::vector<TrackedPoint> starts = accuracy.landmarks(trial.first());
  const std::vector<TrackedPoint> ends = accuracy.landmarks(action[midway]);
  const cv::Mat1b interior = interior_of(trial.first().truth.mask);
  const auto travel_m = [&](std::size_t i) {
    return interior(to_pixel(starts[i].pixel)) != 0 ? (ends[i].position - starts[i].position).norm() : 0;
  };
  std::size_t chosen = 0;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    chosen = travel_m(i) > travel_m(chosen) ? i : chosen;
  }
  REQUIRE(travel_m(chosen) > 0.05);
  const TrackedPoint& start = starts[chosen];

  Eigen::Vector2d off_mask = start.pixel.array().round();
  while (trial.first().truth.mask.at<uchar>(to_pixel(off_mask)) != 0) {
    off_mask.y() -= 1;
  }
  off_mask.y() -= 1;
  const Eigen::Vector3d above = start.position - 0.015 * trial.clip().down;
  trial.options.points = {start.pixel, start.position, off_mask, above};

  Tracker tracker = trial.start();
  const std::vector<TrackedPoint> first = tracker.result().points;
  REQUIRE(first.size() == 4);
  CHECK((first[0].pixel - start.pixel).norm() < 1e-3);
  CHECK((first[0].position - start.position).norm() < 0.008 * trial.leeway());
  CHECK((first[1].position - start.position).norm() < 1e-6);
  CHECK((first[2].pixel - off_mask).norm() < 1e-3);
  CHECK_THAT(first[2].position.z(), WithinAbs(start.position.z(), 0.06));
  CHECK((first[3].position - above).norm() < 1e-6);

  for (std::size_t frame = 1; frame <= midway; ++frame) {
    tracker.track(images_alone(action[frame]));
  }
  const std::vector<TrackedPoint>& last = tracker.result().points;
  CHECK((last[0].position - ends[chosen].position).norm() < 0.02);
  CHECK((last[1].position - ends[chosen].position).norm() < 0.02);
  CHECK_THAT((last[3].position - last[1].position).norm(), WithinAbs(0.015, 0.005));
}

TEST_CASE("Gravity is found from the table, unless it is given") {
  Trial trial = each_trial();
  INFO(trial.name());
  CHECK((trial.start().down().value() - trial.clip().down).norm() < 0.01);

  trial.options.down = {0, 3, 4};
  CHECK(trial.start().down().value().isApprox(Eigen::Vector3d(0, 0.6, 0.8)));
}

TEST_CASE("A tracker follows by depth alone") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const TrialRun run = trial.run(trial.clip().action, [](const SimulatedFrame& simulated) {
    Frame frame = images_alone(simulated);
    frame.color.release();
    return frame;
  });
  CHECK(std::ranges::all_of(run.results, is_finite));
  CHECK(run.accuracy.error_m() < run.accuracy.standing_still_m() * 0.75);
}

TEST_CASE("A still object stays still") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const TrialRun run = trial.run(trial.clip().stillness);
  const Points drift = run.results.back().mesh.vertices - run.results.front().mesh.vertices;
  CHECK(drift.colwise().norm().mean() < 0.002);
  CHECK(std::ranges::count(run.results, Status::tracked, &Result::status) == std::ssize(run.results));
}

TEST_CASE("An object that has vanished is lost, and its model waits where it was") {
  const Trial trial = each_trial();
  INFO(trial.name());
  Tracker tracker = trial.start();
  const Points start = tracker.result().mesh.vertices;
  for (int i = 0; i < 5; ++i) {
    const Result gone = after_watching(tracker, trial.clip().bare_table);
    CHECK(to_string(gone.status) == "lost");
    CHECK(gone.confidence < 0.2);
  }
  CHECK((tracker.result().mesh.vertices - start).colwise().norm().mean() < 0.03);
  CHECK(after_watching(tracker, images_alone(trial.first())).status == Status::tracked);
}

TEST_CASE("No force moves a covered model that was still, however long the pause") {
  const Trial trial = each_trial();
  INFO(trial.name());
  Frame board = board_before(trial.first());
  board.time_s += 1;
  Tracker tracker = trial.start();
  const Points start = tracker.result().mesh.vertices;
  // A learned shape has all that time to return to its mean.
  CHECK((tracker.track(board).mesh.vertices - start).colwise().norm().mean() <
        (trial.options.shape.index() > 0 ? 0.1 : 0.02));
}

TEST_CASE("A covered object is occluded, and is found again") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const Frame board = board_before(trial.first());

  Tracker tracker = trial.start();
  const Points start = tracker.result().mesh.vertices;
  const Result covered = after_watching(tracker, board);
  CHECK(to_string(covered.status) == "occluded");
  CHECK(covered.confidence < 0.2);
  CHECK(std::ranges::none_of(covered.points, &TrackedPoint::visible));
  CHECK(cv::countNonZero(covered.mask.whole()) == 0);
  CHECK((covered.mesh.vertices - start).colwise().norm().mean() < 0.005 * trial.leeway());

  CHECK(after_watching(tracker, images_alone(trial.first())).status == Status::tracked);
}

}  // namespace limber::test
