#include <algorithm>
#include <array>

#include "vision/cameras/back_ends.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/recording_source.hpp"

namespace limber::recordings {
namespace {

struct BackEnd {
  std::string_view prefix;
  RawStream (*open)(const CameraRequest&) = nullptr;
  std::vector<CameraKind::Device> (*list)() = nullptr;
  std::string_view absence{};
};

constexpr std::array back_ends {
#if LIMBER_WITH_REALSENSE
  BackEnd{"realsense:", open_realsense, list_realsense},
#else
  BackEnd{.prefix = "realsense:",
          .absence =
              "this limber was built without librealsense. Run scripts/realsense, which takes it from "
              "conda-forge, or install it from its makers; then build again"},
#endif
#if LIMBER_WITH_OPENNI2
      BackEnd{"openni2:", open_openni, list_openni},
#else
      BackEnd{.prefix = "openni2:",
              .absence =
                  "this limber was built without OpenNI2. Install libopenni2-dev, and build again with "
                  "-DLIMBER_OPENNI2=ON"},
#endif
#if LIMBER_WITH_WEBCAM
      BackEnd{"camera:", open_webcam, list_webcams},
#else
      BackEnd{.prefix = "camera:",
              .absence = "this limber was built without webcams. Build again with -DLIMBER_WEBCAM=ON"},
#endif
#if LIMBER_WITH_ROS2
      BackEnd{"ros2:", open_ros2},
#else
      BackEnd{.prefix = "ros2:", .absence = without_ros2},
#endif
};

const BackEnd* back_end_of(std::string_view name) {
  const auto* const found =
      std::ranges::find_if(back_ends, [&](const BackEnd& each) { return name.starts_with(each.prefix); });
  return found == back_ends.end() ? nullptr : found;
}

}  // namespace

bool CameraRequest::is_playback() const {
  std::error_code ignored;
  return std::filesystem::is_regular_file(address, ignored);
}

void CameraRequest::throw_gone() const {
  throw std::runtime_error(name + " has stopped giving frames. Check its cable and its power.");
}

RawStream open_camera_stream(const std::string& name, const RecordingOptions& options, cv::Size size) try {
  constexpr int warm_up_frames = 15;  // Exposure and white balance take this long to settle.
  const BackEnd* const back_end = back_end_of(name);
  if (back_end == nullptr || back_end->open == nullptr) {
    reject(name, back_end == nullptr ? "is no camera. Name realsense:, openni2:, camera:0 or ros2:."
                                     : std::string(back_end->absence) + ".");
  }
  const CameraRequest request{name.ends_with(':') ? name.substr(0, name.size() - 1) : name,
                              name.substr(back_end->prefix.size()), size, options};
  RawStream stream = back_end->open(request);
  stream.is_live = true;
  for (int frame = 0; frame < warm_up_frames && !request.is_playback() && !stream.interrupt; ++frame) {
    stream.lazy_frames();
  }
  return stream;
} catch (const Malformed& error) {
  reject(name, std::string("cannot be used: ") + error.what() + ". Choose another mode or camera.");
}

}  // namespace limber::recordings

namespace limber {

std::vector<CameraKind> list_cameras() {
  std::vector<CameraKind> kinds(recordings::back_ends.size());
  std::ranges::transform(recordings::back_ends, kinds.begin(), [](const recordings::BackEnd& each) {
    return CameraKind{each.prefix, each.absence,
                      each.list != nullptr ? each.list() : std::vector<CameraKind::Device>()};
  });
  return kinds;
}

bool names_camera(std::string_view name) {
  return recordings::back_end_of(name) != nullptr;
}

std::unique_ptr<FrameSource> open_camera(const std::string& name, const RecordingOptions& options,
                                         cv::Size size) {
  return std::make_unique<recordings::RecordingSource>(recordings::open_camera_stream(name, options, size),
                                                       options);
}

}  // namespace limber
