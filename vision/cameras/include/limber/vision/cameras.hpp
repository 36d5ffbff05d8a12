#pragma once

#include <functional>
#include <limber/vision/recording.hpp>
#include <string_view>

namespace limber {

/// A family of cameras that one library drives.
struct CameraKind {
  struct Device {
    std::string name;  ///< For `open_camera`.
    std::string description;
  };

  std::string_view prefix;   ///< Such as "realsense:".
  std::string_view absence;  ///< If limber was built without that library, how to get it. Otherwise empty.
  std::vector<Device> devices;
};

/// Looks for the cameras that are plugged in.
[[nodiscard]] std::vector<CameraKind> list_cameras();

/// Whether `name` starts with the prefix of a kind of camera.
[[nodiscard]] bool names_camera(std::string_view name);

/// Opens "realsense:", "openni2:", "camera:0" or "ros2:", with images of `size` if one is given. Throws
/// InputError if there is no such camera. The source waits for each frame, and throws std::runtime_error if
/// they stop coming.
[[nodiscard]] std::unique_ptr<FrameSource> open_camera(const std::string& name,
                                                       const RecordingOptions& options = {},
                                                       cv::Size size = {});

/// Reads a source on a thread of its own, and gives only the newest frame. A recording is played at the pace
/// at which it was made.
class LiveFeed final : public FrameSource {
 public:
  /// Nothing else may use `source` while the feed exists. `next` gives up waiting once `is_cancelled` says
  /// so.
  explicit LiveFeed(FrameSource& source, std::function<bool()> is_cancelled = {});
  ~LiveFeed() override;

  /// Waits for a frame that it has not given yet. The source's error comes after its last frame.
  std::optional<Frame> next() override;

  [[nodiscard]] double fps() const override;
  [[nodiscard]] std::string_view time_source() const override;
  [[nodiscard]] std::vector<std::string> warnings() const override;

  /// When the latest frame that was given came from the camera, or was due in the recording.
  [[nodiscard]] std::optional<std::chrono::steady_clock::time_point> arrival() const override;

  /// How many frames a newer one has replaced before they were asked for.
  [[nodiscard]] std::size_t dropped() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limber
