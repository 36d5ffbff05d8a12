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
  RecordingOptions options{.with_depth = false, .world = "base"};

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
      ros::MessageWriter hand("tf2_msgs/TFMessage");
      hand.count(1).header(nanoseconds(time_s), "base").text("hand");
      hand.transform(Eigen::Isometry3d(Eigen::Translation3d(0, 0.02 * frame, 0)));
      if (!options.gripper_frames.empty()) {
        bag.add("/tf", nanoseconds(time_s), hand);
        bag.add("/closed", nanoseconds(time_s), ros::MessageWriter("std_msgs/Bool").write(frame >= 5));
      }
      ros::MessageWriter picture("sensor_msgs/CompressedImage");
      picture.header(nanoseconds(time_s), "eye").text("png").bytes(std::string(png.begin(), png.end()));
      bag.add("/eye/image/compressed", nanoseconds(time_s), picture);
    }
    bag.finish();
    return Playback(write("a.mcap", bytes), options);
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

TEST_CASE_METHOD(MovingCamera, "a gripper comes from tf, while its topic says that it is closed") {
  options.gripper_frames = {{"hand", ""}, {"/hand", "closed"}};
  const Playback played = play();
  INFO(played.error);
  REQUIRE(played.frames.size() == 20);
  for (const Frame& frame : played.frames) {
    CHECK((frame.grippers.at(0).position - Eigen::Vector3d(0, 0.2 * frame.time_s, 0)).norm() < 1e-4);
    CHECK(frame.grippers.at(1).position.allFinite() == (frame.index >= 5));
  }
  options.gripper_frames = {{"claw", ""}};
  CHECK_THAT(play().error, ContainsSubstring("--gripper-frame one of"));
  options.gripper_frames = {{"hand", "/tf"}};
  CHECK_THAT(play().error, ContainsSubstring("no std_msgs/Bool"));
}

TEST_CASE_METHOD(MovingCamera, "a camera is not taken to stand still where its tf ends") {
  frames_with_tf = 8;
  CHECK_THAT(play().error, ContainsSubstring("ends before the last frames"));
}

}  // namespace
}  // namespace limber::test
