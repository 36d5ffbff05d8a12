// A patch against speckle that is known in closed form, so that no interpolation flatters it.

#include <functional>
#include <limber/trackers/tracker.hpp>
#include <opencv2/core.hpp>

#include "tests/catch.hpp"

namespace limber::test {
namespace {

using Unwarp = std::function<cv::Vec2d(const cv::Vec2d&)>;

/// `unwarp` gives the material at each pixel.
Frame speckled(const Unwarp& unwarp, int seed, double gain = 1) {
  cv::RNG pattern(7);
  std::array<cv::Vec3d, 24> waves;
  for (cv::Vec3d& wave : waves) {
    const double angle = pattern.uniform(0.0, 6.3);
    const double frequency = 0.06 * std::exp(pattern.uniform(0.0, 2.6));
    wave = {frequency * std::cos(angle), frequency * std::sin(angle), pattern.uniform(0.0, 6.3)};
  }
  cv::RNG noise(seed);
  cv::Mat1b picture(170, 170);
  for (int at = 0; at < static_cast<int>(picture.total()); ++at) {
    const cv::Vec2d material = unwarp(cv::Vec2i(at % picture.cols, at / picture.cols));
    double sum = 0;
    for (const cv::Vec3d& wave : waves) {
      sum += std::sin(wave[0] * material[0] + wave[1] * material[1] + wave[2]);
    }
    picture(at) = cv::saturate_cast<uchar>(gain * (128 + 9 * sum) + noise.gaussian(1.5));
  }
  Frame frame;
  frame.color = picture;
  return frame;
}

Tracker patch_tracker() {
  cv::Mat1b mask(170, 170, uchar{0});
  mask({25, 25, 120, 120}) = 255;
  return {speckled(std::identity(), 1),
          mask,
          {.object = "patch",
           .points = {Eigen::Vector2d(50, 60), Eigen::Vector2d(85, 85), Eigen::Vector2d(120, 110)}}};
}

double worst_error_px(const Result& result, const Unwarp& unwarp, const Result& first) {
  double worst = 0;
  for (std::size_t id = 0; id < result.points.size(); ++id) {
    worst = std::max(worst, cv::norm(unwarp(cv::Vec2d(result.points[id].pixel.data())) -
                                     cv::Vec2d(first.points[id].pixel.data())));
  }
  return worst;
}

}  // namespace

TEST_CASE("A patch finds shifts to a fiftieth of a pixel, in fading light") {
  Tracker tracker = patch_tracker();
  const Result first = tracker.result();
  for (int step = 1; step <= 5; ++step) {
    const Unwarp unwarp = [=](const cv::Vec2d& pixel) { return pixel - step * cv::Vec2d(0.15, -0.25); };
    CHECK(worst_error_px(tracker.track(speckled(unwarp, step + 1, 1 - 0.1 * step)), unwarp, first) < 0.02);
  }
}

TEST_CASE("A patch reports the strain of a stretch, however it is turned") {
  Tracker tracker = patch_tracker();
  const cv::Matx22d stretch(1.08, 0.02, 0.02, 0.96);
  for (int step = 1; step <= 6; ++step) {
    const cv::Matx22d turn(std::cos(0.03 * step), -std::sin(0.03 * step), std::sin(0.03 * step),
                           std::cos(0.03 * step));
    const cv::Matx22d back =
        (turn * (cv::Matx22d::eye() + (stretch - cv::Matx22d::eye()) * (step / 6.0))).inv();
    tracker.track(speckled(
        [=](const cv::Vec2d& pixel) { return back * (pixel - cv::Vec2d(85, 85)) + cv::Vec2d(85, 85); },
        step + 1));
  }
  const cv::Matx22d expected = (stretch.t() * stretch - cv::Matx22d::eye()) * 0.5;
  for (const TrackedPoint& point : tracker.result().points) {
    CHECK((point.strain.value_or(Eigen::Matrix2d::Ones()) - Eigen::Matrix2d(expected.val)).norm() < 0.001);
  }
}

TEST_CASE("A patch follows a wave, knows what is covered, and comes back without drift") {
  Tracker tracker = patch_tracker();
  const Result first = tracker.result();
  for (int step = 1; step <= 12; ++step) {
    const double height = std::min(step, 12 - step);
    const Unwarp unwarp = [=](const cv::Vec2d& pixel) {
      return pixel - height * cv::Vec2d(2, 0.8 * std::sin(pixel[0] / 30));
    };
    Frame frame = speckled(unwarp, step + 1);
    const bool is_covered = step > 3 && step < 9;
    frame.color.colRange(0, is_covered ? 80 : 0) = 200;
    const Result& result = tracker.track(frame);
    CHECK(worst_error_px(result, unwarp, first) < (step == 12 ? 0.02 : is_covered ? 3 : 0.2));
    CHECK(result.points[0].visible != is_covered);
    CHECK((result.points[2].visible && result.status == Status::tracked));
  }
}

TEST_CASE("A patch that meets another print is lost, and finds its own again") {
  Tracker tracker = patch_tracker();
  const Result first = tracker.result();
  CHECK(tracker
            .track(speckled(
                [](const cv::Vec2d& pixel) { return cv::Vec2d(2 * pixel[1] + 900, -2 * pixel[0]); }, 2))
            .status == Status::lost);
  const Unwarp unwarp = [](const cv::Vec2d& pixel) { return pixel - cv::Vec2d(12, -9); };
  tracker.track(speckled(unwarp, 3));
  CHECK(worst_error_px(tracker.track(speckled(unwarp, 4)), unwarp, first) < 0.05);
}

}  // namespace limber::test
