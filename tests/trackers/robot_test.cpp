// Poses, further cameras, ignored pixels, grippers' orientations and a rope's length, against simulated
// truth.

#include <opencv2/imgproc.hpp>

#include "shapes/mesh/geometry.hpp"
#include "tests/catch.hpp"
#include "tests/common/states.hpp"
#include "tests/input_error.hpp"
#include "tests/trackers/trial.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

/// With its pose, and with the truth and the grippers in the table's frame.
SimulatedFrame on_table(SimulatedFrame simulated) {
  simulated.frame.pose = simulated.to_table;
  simulated.truth.vertices = simulated.to_table * simulated.truth.vertices;
  for (Gripper& gripper : simulated.frame.grippers) {
    gripper.position = simulated.to_table * gripper.position;
  }
  return simulated;
}

std::vector<SimulatedFrame> filmed_on_table(const std::string& object, double bearing_rad,
                                            double circling_rad) {
  simulation::SimulatedRecording recording({.object = object,
                                            .size = {320, 240},
                                            .frames = 40,
                                            .bearing_rad = bearing_rad,
                                            .circling_rad = circling_rad});
  std::vector<SimulatedFrame> frames;
  while (const auto simulated = recording.next()) {
    frames.push_back(on_table(*simulated));
  }
  return frames;
}

void resume_midway(std::size_t index, Tracker& tracker) {
  if (index == 20) {
    tracker = Tracker::resume(tracker.save());
  }
}

/// With a board over a part of the view.
Frame covered(Frame frame, const cv::Rect& part) {
  frame.color = frame.color.clone();
  frame.depth = frame.depth.clone();
  frame.color(part) = cv::Scalar::all(128);
  frame.depth(part) = 400;
  return frame;
}

TEST_CASE("with a pose, all that goes in and comes out is in the world's frame") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const std::vector<SimulatedFrame> start(trial.clip().action.begin(), trial.clip().action.begin() + 8);
  std::vector<SimulatedFrame> posed(start.size());
  std::ranges::transform(start, posed.begin(), on_table);
  const Feed with_grippers = [](const SimulatedFrame& simulated) { return simulated.frame; };
  const TrialRun run = trial.run(posed, with_grippers);
  CHECK(run.accuracy.error_m() < 1.3 * trial.run(start, with_grippers).accuracy.error_m() + 5e-4);
  CHECK(run.results.back().status == Status::tracked);
  CHECK((Tracker(posed[0].frame, posed[0].truth.mask, trial.options).down().value() + Vector3d::UnitZ())
            .norm() < 0.02);
}

TEST_CASE("a camera that circles the table follows the object nearly as well as one that stands") {
  const Trial trial{{.object = GENERATE("rope", "cloth", "solid")}};
  INFO(trial.name());
  const std::vector<SimulatedFrame> frames = filmed_on_table(trial.options.object, 0, 0.6);
  const TrialRun run = trial.run(frames);
  CHECK(run.accuracy.error_m() < 1.5 * trial.run(trial.clip().action).accuracy.error_m() + 0.001);
  CHECK(std::ranges::count(run.results, Status::lost, &Result::status) == 0);
  CHECK(trial.run(frames, images_alone, resume_midway).accuracy.error_m() < 1.1 * run.accuracy.error_m());
}

TEST_CASE("a camera with no poses finds its own motion, and none if it stands") {
  const double circling_rad = GENERATE(0.0, 0.6);
  simulation::SimulatedRecording recording(
      {.object = "rope", .size = {320, 240}, .frames = 40, .circling_rad = circling_rad});
  SimulatedFrame simulated = recording.next().value();
  Tracker tracker(images_alone(simulated), simulated.truth.mask, {.object = "rope"});
  const Eigen::Isometry3d first_to_table = simulated.to_table;
  const Vector3d first_down = tracker.down().value();
  for (std::size_t index = 1; const auto next = recording.next(); ++index) {
    simulated = *next;
    tracker.track(images_alone(simulated));
    resume_midway(index, tracker);
  }
  const Eigen::Matrix3d turn = (simulated.to_table.inverse() * first_to_table).linear();
  CHECK((tracker.down().value() - turn * first_down).norm() <= 0.02 * circling_rad + 1e-9);
  CHECK(tracker.result().status == Status::tracked);
  // The result is in the frame of the camera as it is now.
  const Points& found = tracker.result().mesh.vertices;
  CHECK((found.rowwise().mean() - simulated.truth.vertices.rowwise().mean()).norm() < 0.01);
}

TEST_CASE("grippers that are late or off are found to be so, and exact ones are not") {
  const auto [late_frames, off_m] = GENERATE(std::pair(0, 0.0), std::pair(3, 0.0), std::pair(0, 0.012));
  CAPTURE(late_frames, off_m);
  const Trial trial{{.object = "rope"}};
  const std::vector<SimulatedFrame> exact = filmed_on_table("rope", 0, 0);
  std::vector<SimulatedFrame> frames = exact;
  for (int index = 0; index < std::ssize(frames); ++index) {
    frames[index].frame.grippers = exact[std::max(index - late_frames, 0)].frame.grippers;
    std::ranges::for_each(frames[index].frame.grippers,
                          [by_m = off_m](Gripper& gripper) { gripper.position.z() += by_m; });
  }
  HandEye found;
  const Feed with_grippers = [](const SimulatedFrame& simulated) { return simulated.frame; };
  const TrialRun run = trial.run(frames, with_grippers, [&](std::size_t index, Tracker& tracker) {
    resume_midway(index, tracker);
    found = tracker.hand_eye();
  });
  CHECK_THAT(found.gripper_delay_s, WithinAbs(exact[late_frames].frame.time_s, 0.03));
  CHECK((found.gripper_offset_m - off_m * Vector3d::UnitZ()).norm() < 0.005);
  CHECK(run.accuracy.error_m() < 1.5 * trial.run(exact, with_grippers).accuracy.error_m() + 0.001);
}

TEST_CASE("poses that are late or early are found to be so") {
  const int late_frames = GENERATE(-1, 0, 2);
  const std::vector<SimulatedFrame> exact = filmed_on_table("solid", 0, 0.6);
  // The camera sways, since an even motion shows no delay.
  const auto place_at = [](int index) {
    return nearest_int(12 - 12 * std::cos(0.15 * std::max(index - 2, 0)));
  };
  Tracker tracker(exact[0].frame, exact[0].truth.mask, {.object = "solid"});
  for (int index = 1; index < 40; ++index) {
    Frame frame = exact[place_at(index)].frame;
    frame.pose = exact[place_at(index - late_frames)].frame.pose;
    frame.time_s = index / 30.0;
    frame.grippers.clear();
    const std::string state = index == 33 ? tracker.save() : "";
    tracker.track(frame);
    if (!state.empty()) {  // The first pose after it is corrected too.
      CHECK(gap_between(Tracker::resume(state).track(frame), tracker.result()) < 0.002);
    }
  }
  CHECK_THAT(tracker.hand_eye().pose_delay_s, WithinAbs(late_frames / 30.0, 0.012));
}

TEST_CASE("a knot that is pulled tight keeps its three crossings") {
  simulation::SimulatedRecording recording({.object = "knot", .frames = 40});
  const SimulatedFrame first = recording.next().value();
  Tracker tracker(images_alone(first), first.truth.mask, {.object = "rope"});
  const int hand = tracker.result().crossings.at(0).sign;
  while (const auto simulated = recording.next()) {
    const Result& result = tracker.track(images_alone(*simulated));
    CHECK(result.status == Status::tracked);
    CHECK(std::ranges::count(result.crossings, hand, &Crossing::sign) -
              std::ranges::count(result.crossings, -hand, &Crossing::sign) >=
          3);
  }
}

TEST_CASE("a second camera carries the object while the first is covered") {
  const Trial trial{{.object = GENERATE("rope", "cloth", "solid")}};
  INFO(trial.name());
  std::vector<SimulatedFrame> frames = filmed_on_table(trial.options.object, 0, 0);
  const std::vector<SimulatedFrame> side = filmed_on_table(trial.options.object, 0.7, 0);
  for (std::size_t index = 8; index < frames.size(); ++index) {
    frames[index].frame = covered(frames[index].frame, {0, 0, 320, 240});
  }
  const double alone_m = trial.run(frames).accuracy.error_m();
  for (std::size_t index = 0; index < frames.size(); ++index) {
    // It starts late, and misses a frame.
    frames[index].frame.others = {index < 2 || index == 5 ? Frame() : images_alone(side[index])};
  }
  const TrialRun run = trial.run(frames);
  CHECK(run.accuracy.error_m() < std::min(0.01, alone_m / 2));
  CHECK(run.results.back().status == Status::tracked);
  CHECK(2 * std::ranges::count(run.results.back().points, true, &TrackedPoint::visible) >
        std::ssize(run.results.back().points));

  const TrialRun resumed = trial.run(frames, images_alone, resume_midway);
  CHECK(resumed.accuracy.error_m() < 1.1 * run.accuracy.error_m());
}

TEST_CASE("a frame with other cameras than the first, or a pose that is none, is refused") {
  const Trial trial{{.object = "rope"}};
  Tracker tracker = trial.start();
  Frame frame = images_alone(trial.first());
  frame.pose.linear() *= 1000;
  CHECK_THAT(input_error([&] { tracker.track(frame); }), ContainsSubstring("without scale"));
  frame.others = {Frame()};
  CHECK_THAT(input_error([&] { tracker.track(frame); }), ContainsSubstring("of 2 cameras"));
}

TEST_CASE("what ignored pixels show makes no difference, and what lies there is hidden") {
  const Trial trial{{.object = GENERATE("rope", "cloth", "solid")}};
  INFO(trial.name());
  const cv::Rect part(150, 0, 40, 240);
  const auto last_result = [&](int shift_px) {
    Tracker tracker = trial.start();
    for (const SimulatedFrame& simulated : trial.clip().stillness) {
      Frame frame = covered(images_alone(simulated), {});
      for (const cv::Mat& image : {frame.color, frame.depth}) {
        image(cv::Rect(150, 0, 40, 230)).clone().copyTo(image(cv::Rect(150, shift_px, 40, 230)));
      }
      frame.ignored = cv::Mat1b::zeros(frame.size());
      frame.ignored(part) = 1;
      tracker.track(frame);
    }
    return tracker.result();
  };
  const Result result = last_result(6);
  CHECK((result.mesh.vertices - last_result(0).mesh.vertices).colwise().norm().maxCoeff() < 0.002);
  CHECK(cv::countNonZero(result.mask.whole()(part)) == 0);
  CHECK(std::ranges::none_of(result.points, [](const TrackedPoint& point) {
    return point.visible && std::abs(point.pixel.x() - 170) < 18;
  }));
}

TEST_CASE("a hidden end turns with the gripper that holds it, and only while that does") {
  const Trial trial{{.object = "rope"}};
  const Vector3d up = -trial.clip().down;
  Frame frame = trial.first().frame;
  frame.grippers.resize(1);
  frame.grippers[0].orientation = Eigen::Quaterniond(Eigen::AngleAxisd(1, Vector3d::UnitX()));
  Tracker tracker(frame, trial.first().truth.mask, trial.options);
  const auto end_direction = [&] {
    const Points& line = tracker.result().mesh.vertices;
    const Eigen::Index last = line.cols() - 1;
    const bool holds_first = (line.col(0) - frame.grippers[0].position).norm() <
                             (line.col(last) - frame.grippers[0].position).norm();
    return Vector3d(holds_first ? line.col(1) - line.col(0) : line.col(last - 1) - line.col(last))
        .normalized();
  };
  const Vector3d before = end_direction();
  Frame blind = covered(frame, {0, 0, 320, 240});
  for (int step = 0; step < 10; ++step) {
    blind.grippers[0].orientation = Eigen::AngleAxisd(0.06, up) * *blind.grippers[0].orientation;
    tracker.track(blind);
    tracker = Tracker::resume(tracker.save());
  }
  CHECK((end_direction() - Eigen::AngleAxisd(0.6, up) * before).norm() < 0.1);
  const Points held = tracker.result().mesh.vertices;
  blind.grippers.clear();
  tracker.track(blind);
  blind.grippers = {{0, frame.grippers[0].position + up}};
  tracker.track(blind);
  CHECK((tracker.track(blind).mesh.vertices - held).colwise().norm().maxCoeff() < 0.02);
}

TEST_CASE("a length completes a rope that starts partly hidden") {
  const Clip& clip = clip_of("rope");
  const Points& truth = clip.action.front().truth.vertices;
  const double length_m =
      (truth.rightCols(truth.cols() - 1) - truth.leftCols(truth.cols() - 1)).colwise().norm().sum();
  const cv::Rect part = GENERATE(cv::Rect(0, 0, 85, 240), cv::Rect(240, 0, 80, 240));
  cv::Mat mask = clip.action.front().truth.mask.clone();
  mask(part) = 0;
  const Frame first = covered(images_alone(clip.action.front()), part);
  const auto worst_miss_m = [&](std::optional<double> length) {
    Tracker tracker(first, mask, {.object = "rope", .length_m = length});
    for (int pass = 0; pass < 2; ++pass) {
      for (const SimulatedFrame& simulated : clip.stillness) {
        tracker.track(images_alone(simulated));
      }
    }
    const Points found = resample(tracker.result().mesh.vertices, static_cast<int>(truth.cols()));
    return std::min((found - truth).colwise().norm().maxCoeff(),
                    (found.rowwise().reverse() - truth).colwise().norm().maxCoeff());
  };
  INFO(part);
  CHECK(worst_miss_m(length_m) < 0.025);
  CHECK_THAT(input_error([&] { worst_miss_m(0.3); }), ContainsSubstring("cannot be 0.3 m long"));
}

}  // namespace
}  // namespace limber::test
