#include <limits>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/trackers/trial.hpp"

namespace limber::test {

TEST_CASE("A tracker refuses a start that it cannot use, and says what to do") {
  Trial trial = each_trial();
  INFO(trial.name());
  Frame frame = trial.first().frame;
  cv::Mat mask = trial.first().truth.mask;
  const cv::Rect quarter(0, 0, 160, 120);
  const auto message = [&] { return input_error([&] { return Tracker(frame, mask, trial.options); }); };

  SECTION("an empty mask") {
    mask = cv::Mat(mask.size(), CV_8UC1, cv::Scalar(0));
    CHECK_THAT(message(), ContainsSubstring("mask is empty"));
  }
  SECTION("a mask of another size") {
    mask = mask(quarter);
    CHECK_THAT(message(),
               ContainsSubstring("mask") && ContainsSubstring("160x120") && ContainsSubstring("320x240"));
  }
  SECTION("colour and depth of different sizes") {
    frame.color = frame.color(quarter);
    CHECK_THAT(message(),
               ContainsSubstring("colour") && ContainsSubstring("160x120") && ContainsSubstring("320x240"));
  }
  SECTION("no depth") {
    frame.depth.release();
    CHECK_THAT(message(), ContainsSubstring("no depth"));
  }
  SECTION("no intrinsics") {
    frame.camera = {};
    CHECK_THAT(message(), ContainsSubstring("intrinsics"));
  }
  SECTION("depth in an implausible unit") {
    for (const double counts_per_m : {1.0, 1e6}) {
      frame.depth_counts_per_m = counts_per_m;
      CHECK_THAT(message(), ContainsSubstring("depth scale"));
    }
  }
  SECTION("a query that is no place") {
    trial.options.points = {Eigen::Vector2d(std::numeric_limits<double>::quiet_NaN(), 0)};
    CHECK_THAT(message(), ContainsSubstring("finite"));
  }
  SECTION("an unknown object") {
    const std::string known = std::exchange(trial.options.object, "jelly");
    CHECK_THAT(message(), ContainsSubstring("jelly") && ContainsSubstring(known));
  }
  SECTION("an unknown model") {
    trial.options.model = "voxels";
    CHECK_THAT(message(), ContainsSubstring("voxels") && ContainsSubstring("model"));
  }
  SECTION("unknown physics") {
    const std::string known = std::exchange(trial.options.physics, "magic");
    CHECK_THAT(message(), ContainsSubstring("magic") && ContainsSubstring(known));
  }
}

TEST_CASE("A rope tracker refuses a mask that is not rope-like") {
  const SimulatedFrame& first = clip_of("cloth").action.front();
  CHECK_THAT(input_error([&] { return Tracker(first.frame, first.truth.mask, {.object = "rope"}); }),
             ContainsSubstring("not rope-like") && ContainsSubstring("cloth"));
}

TEST_CASE("A frame of another size is refused, and tracking goes on as if it had not come") {
  const Trial trial = each_trial();
  INFO(trial.name());
  const Frame next = images_alone(trial.clip().action[10]);
  Frame smaller = next;
  cv::resize(next.color, smaller.color, {160, 120});
  cv::resize(next.depth, smaller.depth, {160, 120});

  Tracker tracker = trial.start();
  CHECK_THAT(input_error([&] { tracker.track(smaller); }),
             ContainsSubstring("160x120") && ContainsSubstring("320x240"));
  CHECK(tracker.result().time_s == trial.first().frame.time_s);
  CHECK((tracker.track(next).mesh.vertices - trial.start().track(next).mesh.vertices).norm() == 0);
}

}  // namespace limber::test
