// Bags whose transforms and stamps are not in order.

#include <opencv2/imgcodecs.hpp>

#include "tests/catch.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"
#include "vision/recordings/ros/mcap_writer.hpp"

namespace limber::test {
namespace {

/// Twenty images in two seconds, from a camera that moves along x at 1 m/s.
struct MovingCamera : ScratchFolder {
  double tf_clock_offset_s = 0;
  int frames_with_tf = 20;
  bool has_lost_marker = false;

  [[nodiscard]] Playback play() const {
    const auto nanoseconds = [](double time_s) {
      return static_cast<std::uint64_t>(std::llround(1e9 * time_s));
    };
    std::vector<uchar> png;
    cv::imencode(".png", cv::Mat1b(16, 16, 9), png);
    std::string bytes;
    ros::McapWriter bag([&](std::string_view part) { bytes += part; }, "test");
    for (int frame = 0; frame < 20; ++frame) {
      const double time_s = 5000 + 0.1 * frame;
      ros::MessageWriter tf("tf2_msgs/TFMessage");
      tf.count(has_lost_marker ? 2 : 1);
      if (has_lost_marker) {
        tf.header(nanoseconds(time_s), "eye")
            .text("tag")
            .transform(Eigen::Isometry3d(Eigen::Translation3d(NAN, 0, 0)));
      }
      tf.header(nanoseconds(time_s + tf_clock_offset_s), "base").text("eye");
      tf.transform(Eigen::Isometry3d(Eigen::Translation3d(0.1 * frame, 0, 0)));
      if (frame < frames_with_tf) {
        bag.add("/tf", nanoseconds(time_s), tf);
      }
      ros::MessageWriter picture("sensor_msgs/CompressedImage");
      picture.header(nanoseconds(time_s), "eye").text("png").bytes(std::string(png.begin(), png.end()));
      bag.add("/eye/image/compressed", nanoseconds(time_s), picture);
    }
    bag.finish();
    return Playback(write("a.mcap", bytes), {.with_depth = false, .world = "base"});
  }
};

TEST_CASE_METHOD(MovingCamera, "the camera's path is right beside a bad transform, and by another clock") {
  tf_clock_offset_s = GENERATE(0, -4000, 1e6);
  has_lost_marker = GENERATE(false, true);
  const Playback played = play();
  INFO(played.error);
  REQUIRE(played.frames.size() == 20);
  for (const Frame& frame : played.frames) {
    CHECK_THAT(frame.pose.translation().x(), WithinAbs(frame.time_s, 1e-4));
  }
}

TEST_CASE_METHOD(MovingCamera, "a camera is not taken to stand still where its tf ends") {
  frames_with_tf = 8;
  CHECK_THAT(play().error, ContainsSubstring("ends before the last frames"));
}

}  // namespace
}  // namespace limber::test
