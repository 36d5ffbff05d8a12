// Each stands in for a function with a LIMBER_ENTRY, and calls it in its module. See CMakeLists.txt.

#include <dlfcn.h>
#include <fmt/core.h>

#include "apps/window/screen.hpp"
#include "io/overlay/vp9_writer.hpp"
#include "vision/cameras/back_ends.hpp"
#include "vision/cameras/ros2/node.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace {

/// The module stays loaded.
void* entry_in(std::string_view module, std::string_view name) {
  void* const handle = dlopen(fmt::format("limber-{}.so", module).c_str(), RTLD_LAZY);
  void* const entry =
      handle != nullptr ? dlsym(handle, fmt::format("limber_entry_{}", name).c_str()) : nullptr;
  if (entry == nullptr) {
    throw std::runtime_error(fmt::format(
        "a part of limber cannot be loaded ({}). Install it again, with its folder of modules.", dlerror()));
  }
  return entry;
}

}  // namespace

#define LATE(module, function) (*static_cast<decltype(&(function))*>(entry_in(module, #function)))

namespace limber::apps {

[[gnu::weak]] std::unique_ptr<Screen> open_screen() {
  return LATE("window", open_screen)();
}

}  // namespace limber::apps

namespace limber::io {

[[gnu::weak]] std::unique_ptr<VideoWriter> open_vp9(const std::filesystem::path& file, cv::Size size,
                                                    double fps) {
  return LATE("video", open_vp9)(file, size, fps);
}

}  // namespace limber::io

namespace limber::recordings {

[[gnu::weak]] cv::Mat decode_with_opencv(const std::filesystem::path& file, std::string_view bytes) {
  return LATE("images", decode_with_opencv)(file, bytes);
}

[[gnu::weak]] std::string encode_with_opencv(const std::string& ending, const cv::Mat& image) {
  return LATE("images", encode_with_opencv)(ending, image);
}

[[gnu::weak]] void write_pages(const std::filesystem::path& file, const std::vector<cv::Mat>& pages) {
  LATE("images", write_pages)(file, pages);
}

[[gnu::weak]] RawStream open_video(const std::filesystem::path& file, const RecordingOptions& options) {
  return LATE("video", open_video)(file, options);
}

#if LIMBER_WITH_WEBCAM
[[gnu::weak]] RawStream open_webcam(const CameraRequest& request) {
  return LATE("video", open_webcam)(request);
}

[[gnu::weak]] std::vector<CameraKind::Device> list_webcams() {
  return LATE("video", list_webcams)();
}
#endif

#if LIMBER_WITH_REALSENSE
[[gnu::weak]] RawStream open_realsense(const CameraRequest& request) {
  return LATE("cameras", open_realsense)(request);
}

[[gnu::weak]] std::vector<CameraKind::Device> list_realsense() {
  return LATE("cameras", list_realsense)();
}
#endif

#if LIMBER_WITH_OPENNI2
[[gnu::weak]] RawStream open_openni(const CameraRequest& request) {
  return LATE("cameras", open_openni)(request);
}

[[gnu::weak]] std::vector<CameraKind::Device> list_openni() {
  return LATE("cameras", list_openni)();
}
#endif

#if LIMBER_WITH_ROS2
[[gnu::weak]] std::shared_ptr<ros::Node> ros::join_graph() {
  return LATE("cameras", join_graph)();
}
#endif

}  // namespace limber::recordings
