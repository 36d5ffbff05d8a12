#include "tests/apps/rope_scene.hpp"

#include <algorithm>
#include <cmath>
#include <limber/vision/recording.hpp>
#include <opencv2/imgproc.hpp>

namespace limber::test {
namespace {

const cv::Size size(240, 180);

}  // namespace

RopeScene::RopeScene() {
  RecordingWriter writer(path() / "recording");
  for (int index = 0; index < frames; ++index) {
    Frame frame;
    frame.camera = {.fx = 300, .fy = 300, .cx = 119.5, .cy = 89.5};
    frame.color = cv::Mat(size, CV_8UC3, cv::Scalar(150, 160, 170));
    frame.color.setTo(cv::Scalar(30, 40, 200), mask(index, 1, 0));
    frame.color.setTo(cv::Scalar(200, 60, 20), mask(index, 0, 1));
    frame.depth = cv::Mat(size, CV_16U, cv::Scalar(600));
    frame.depth.setTo(588, mask(index, 1, 1));
    writer.write(frame);
  }
  write_picture("mask.png", mask(0, 255, 0));
}

Eigen::Vector2d RopeScene::pixel(int rope, double along, int frame) {
  return {30 + 180 * along, 45 + 75 * rope + 12 * std::sin(6 * along) + 2 * frame};
}

cv::Mat RopeScene::mask(int frame, int upper, int lower) {
  cv::Mat labels = cv::Mat::zeros(size, CV_8U);
  for (int rope = 0; rope < 2; ++rope) {
    for (int step = 0; step <= 180; ++step) {
      const Eigen::Vector2d at = pixel(rope, step / 180.0, frame);
      cv::circle(labels, {cvRound(at.x()), cvRound(at.y())}, 3, rope == 0 ? upper : lower, cv::FILLED);
    }
  }
  return labels;
}

Run RopeScene::track(std::vector<std::string> flags) const {
  for (const auto& [flag, value] : Row{{"--object", "rope"}, {"--mask", "mask.png"}, {"--out", "out"}}) {
    if (std::ranges::count(flags, flag) == 0) {
      flags.insert(flags.end(), {flag, value});
    }
  }
  flags.insert(flags.begin(), {"track", "recording"});
  return run(flags);
}

}  // namespace limber::test
