#include <librealsense2/hpp/rs_internal.hpp>
#include <librealsense2/rs.hpp>
#include <thread>

#include "tests/cameras/conformance.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

/// A RealSense that the SDK makes in software. It counts tenths of a millimetre, and its depth camera is 5 cm
/// to the right. It sees a red post at 0.5 m before a wall at 1 m.
class SoftwareRealSense {
 public:
  static constexpr float unit_m = 1e-4F;
  inline static const cv::Size size{64, 48};

  rs2::software_device device;

  SoftwareRealSense() : sensors_{device.add_sensor("Stereo Module"), device.add_sensor("RGB Camera")} {
    const rs2_intrinsics lens{64, 48, 31.5, 23.5, 60, 60, RS2_DISTORTION_BROWN_CONRADY, {}};
    streams_[0] =
        sensors_[0].add_video_stream({RS2_STREAM_DEPTH, 0, 0, 64, 48, 30, 2, RS2_FORMAT_Z16, lens}, true);
    streams_[1] =
        sensors_[1].add_video_stream({RS2_STREAM_COLOR, 0, 1, 64, 48, 30, 3, RS2_FORMAT_RGB8, lens}, true);
    streams_[0].register_extrinsics_to(streams_[1], {{1, 0, 0, 0, 1, 0, 0, 0, 1}, {0.05F, 0, 0}});
    sensors_[0].add_read_only_option(RS2_OPTION_DEPTH_UNITS, unit_m);
    device.create_matcher(RS2_MATCHER_DEFAULT);
    pictures_[0].colRange(20, 30) = 5000;
    pictures_[1].colRange(26, 36) = cv::Scalar(255, 0, 0);
  }

  void take(int number) {
    for (const int stream : {0, 1}) {
      const cv::Mat& picture = pictures_.at(stream);
      sensors_.at(stream).on_video_frame({picture.data, [](void* /*kept*/) {}, static_cast<int>(picture.step),
                                          static_cast<int>(picture.elemSize()), 1000 + number * 1000.0 / 30,
                                          RS2_TIMESTAMP_DOMAIN_HARDWARE_CLOCK, number, streams_.at(stream),
                                          unit_m});
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }

  void record(const std::filesystem::path& bag, int frames) {
    const rs2::recorder recorder(bag, device);
    for (const int stream : {0, 1}) {
      sensors_.at(stream).open(streams_.at(stream));
      sensors_.at(stream).start([](const rs2::frame& /*recorded*/) {});
    }
    for (int number = 1; number <= frames; ++number) {
      take(number);
    }
    for (const rs2::software_sensor& sensor : sensors_) {
      sensor.stop();
      sensor.close();
    }
  }

  static void check_lines_up(const Frame& frame) {
    cv::Mat red;
    cv::extractChannel(frame.color, red, 2);
    CHECK(cv::countNonZero(red) == 10 * 48);
    CHECK(cv::countNonZero(red != (cv::abs(depth_mm(frame) - 500) < 0.1)) == 0);
  }

 private:
  std::array<rs2::software_sensor, 2> sensors_;
  std::array<rs2::stream_profile, 2> streams_;
  std::array<cv::Mat, 2> pictures_{cv::Mat1w(size, 10000), cv::Mat3b(size, cv::Vec3b())};
};

TEST_CASE("a bag that the SDK wrote reads the same by limber's reader and by the SDK's") {
  const ScratchFolder folder;
  SoftwareRealSense().record(folder / "sdk.bag", 40);
  const Playback played(folder / "sdk.bag");
  INFO(played.error);
  CHECK(played.frames.size() > 30);
  SoftwareRealSense::check_lines_up(played.frames.at(5));

  const auto camera = open_camera("realsense:" + (folder / "sdk.bag").string());
  SoftwareRealSense::check_lines_up(check_camera(*camera, SoftwareRealSense::size));
  while (camera->next()) {
  }
}

}  // namespace
}  // namespace limber::test
