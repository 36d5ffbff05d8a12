// What should not change the result.

#include <opencv2/imgproc.hpp>

#include "tests/catch.hpp"
#include "tests/trackers/trial.hpp"

namespace limber::test {
namespace {

TEST_CASE("A world that is ten times smaller or larger gives the same result at that size") {
  const Trial trial{{.object = GENERATE("rope", "cloth", "solid")}};
  const double factor = GENERATE(0.1, 10.0);
  CAPTURE(trial.name(), factor);
  const auto scaled = [&](const SimulatedFrame& simulated) {
    Frame frame = images_alone(simulated);
    frame.depth_counts_per_m /= factor;
    return frame;
  };
  Tracker plain = trial.start();
  Tracker other(scaled(trial.first()), trial.first().truth.mask, trial.options);
  for (int frame = 1; frame < 12; ++frame) {
    plain.track(images_alone(trial.clip().action[frame]));
    other.track(scaled(trial.clip().action[frame]));
  }
  const Result& expected = plain.result();
  REQUIRE(other.result().mesh.vertices.cols() == expected.mesh.vertices.cols());
  CHECK((other.result().mesh.vertices / factor - expected.mesh.vertices).colwise().norm().mean() < 1e-3);
  CHECK_THAT(other.result().points[3].uncertainty / factor, WithinRel(expected.points[3].uncertainty, 0.3));
}

TEST_CASE("A dimmer or mirrored image, or a rough first mask, costs little accuracy") {
  const Trial trial{{.object = GENERATE("rope", "cloth", "solid")}};
  const std::string change = GENERATE("dim", "mirrored", "tight", "loose");
  CAPTURE(trial.name(), change);
  const std::vector<SimulatedFrame> plain(trial.clip().action.begin(), trial.clip().action.begin() + 16);
  std::vector<SimulatedFrame> changed = plain;
  for (SimulatedFrame& simulated : changed) {
    Frame& frame = simulated.frame;
    cv::Mat& mask = simulated.truth.mask;
    for (cv::Mat* const image : {&frame.color, &frame.depth, &mask}) {
      *image = image->clone();
      if (change == "mirrored") {
        cv::flip(*image, *image, 1);
      }
    }
    if (change == "mirrored") {
      frame.camera.cx = frame.color.cols - 1 - frame.camera.cx;
      simulated.truth.vertices.row(0) *= -1;
    } else if (change == "dim") {
      frame.color /= 2;
    } else {
      cv::morphologyEx(
          mask, mask, change == "tight" ? cv::MORPH_ERODE : cv::MORPH_DILATE,
          cv::getStructuringElement(cv::MORPH_ELLIPSE, change == "tight" ? cv::Size(3, 3) : cv::Size(5, 5)));
    }
  }
  CHECK(trial.run(changed).accuracy.error_m() < 1.5 * trial.run(plain).accuracy.error_m() + 5e-4);
}

TEST_CASE("A rope's radius comes from the image, and not from a mask that is too wide") {
  const Trial trial{{.object = "rope"}};
  cv::Mat loose;
  cv::dilate(trial.first().truth.mask, loose, cv::getStructuringElement(cv::MORPH_ELLIPSE, {5, 5}));
  const Tracker tracker(images_alone(trial.first()), loose, trial.options);
  CHECK_THAT(tracker.result().mesh.radius_m, WithinRel(trial.start().result().mesh.radius_m, 0.15));
}

}  // namespace
}  // namespace limber::test
