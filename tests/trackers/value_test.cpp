// A tracker's results depend on the values that it is given, and on nothing else.

#include <limits>
#include <opencv2/core.hpp>

#include "tests/catch.hpp"
#include "tests/trackers/trial.hpp"

namespace limber::test {
namespace {

/// Every fourth frame of the action's first half: few, and with motion in them.
std::vector<SimulatedFrame> excerpt(const Trial& trial) {
  std::vector<SimulatedFrame> frames;
  for (std::size_t i = 0; i < trial.clip().action.size() / 2; i += 4) {
    frames.push_back(trial.clip().action[i]);
  }
  return frames;
}

bool are_equal(const cv::Mat& first, const cv::Mat& second) {
  return cv::norm(first, second, cv::NORM_INF) == 0;
}

void check_same(const Result& first, const Result& second) {
  CHECK((first.mesh.vertices - second.mesh.vertices).norm() == 0);
  CHECK(are_equal(first.mask.whole(), second.mask.whole()));
  CHECK(first.confidence == second.confidence);
  CHECK(first.vertex_visible == second.vertex_visible);
}

}  // namespace

TEST_CASE("The same frames give the same result, even through one reused buffer") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const std::vector<SimulatedFrame> frames = excerpt(trial);
  const Result expected = trial.run(frames).results.back();

  Frame buffer;
  const auto fill_buffer = [&](const Frame& frame) {
    frame.color.copyTo(buffer.color);
    frame.depth.copyTo(buffer.depth);
    buffer.camera = frame.camera;
    buffer.time_s = frame.time_s;
    return buffer;
  };
  cv::Mat mask = frames.front().truth.mask.clone();
  Tracker tracker(fill_buffer(frames.front().frame), mask, trial.options);
  CHECK(are_equal(mask, frames.front().truth.mask));
  mask.setTo(0);
  for (std::size_t i = 1; i < frames.size(); ++i) {
    tracker.track(fill_buffer(frames[i].frame));
    CHECK(are_equal(buffer.color, frames[i].frame.color));
    CHECK(are_equal(buffer.depth, frames[i].frame.depth));
  }
  check_same(tracker.result(), expected);
}

TEST_CASE("A tracker does not keep the caller's images") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const auto owners = [](const cv::Mat& image) { return image.u->refcount; };
  Frame frame = images_alone(trial.first());
  frame.color = frame.color.clone();
  frame.depth = frame.depth.clone();
  frame.mask = trial.first().truth.mask.clone();

  Tracker tracker(frame, frame.mask, trial.options);
  CHECK(owners(frame.color) == 1);
  tracker.track(frame);
  CHECK(owners(frame.color) == 1);
  CHECK(owners(frame.depth) == 1);
  CHECK(owners(frame.mask) == 1);
}

TEST_CASE("A copied result is unchanged by later frames") {
  const Trial trial = each_trial();
  INFO(trial.name());
  Tracker tracker = trial.start();
  const Result copy = tracker.track(images_alone(trial.clip().action[1]));
  Result deep_copy = copy;
  deep_copy.mask.pixels = copy.mask.pixels.clone();

  tracker.track(images_alone(trial.clip().action[20]));
  REQUIRE_FALSE(are_equal(tracker.result().mask.whole(), deep_copy.mask.whole()));
  check_same(copy, deep_copy);
}

TEST_CASE("Depth in metres with NaN in its holes gives the result of 16-bit depth") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const auto in_metres = [](const SimulatedFrame& simulated) {
    cv::Mat metres;
    simulated.frame.depth.convertTo(metres, CV_32F, 1e-3);
    metres.setTo(std::numeric_limits<float>::quiet_NaN(), simulated.frame.depth == 0);
    Frame frame = images_alone(simulated);
    frame.depth = metres;
    return frame;
  };
  const std::vector<SimulatedFrame> frames = excerpt(trial);
  REQUIRE(cv::countNonZero(frames.back().frame.depth == 0) > 0);
  check_same(trial.run(frames, in_metres).results.back(), trial.run(frames).results.back());
}

}  // namespace limber::test
