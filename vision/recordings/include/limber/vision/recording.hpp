#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <limber/vision/frame.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace limber {

/// A frame's number, or a time after the first frame.
using Moment = std::variant<std::size_t, std::chrono::duration<double>>;

/// What a recording may not say for itself. Each takes the place of what it does say.
struct RecordingOptions {
  /// The colour camera's intrinsics, in any form that docs/recordings.md lists.
  std::filesystem::path camera{};
  std::optional<double> depth_counts_per_m{};  ///< With neither, 16-bit depth is in mm and all else in m.
  std::optional<double> fps{};                 ///< A steady rate. With neither, 30.
  bool with_depth = true;                      ///< If not, depth is left unread.
  std::filesystem::path not_a_frame{};         ///< An image that may lie among the frames, such as a mask.
  std::string color_topic{};                   ///< In a bag that has several.
  std::string depth_topic{};
  std::filesystem::path pose{};   ///< The camera's pose in the world: one, or a table of them.
  std::string world{};            ///< In a bag, the tf frame in which to give the camera's pose.
  std::optional<Moment> start{};  ///< The first frame to give. Frames keep their numbers and times.
  std::optional<Moment> end{};    ///< The last.

  std::optional<int>
      channel{};  ///< The one to give as the picture, from 1. Of a colour picture, red is the first.
  bool with_planes = false;  ///< For cells: frames get `planes`, and a stack may hold volumes.
  std::optional<double> slice_spacing_px{};

  std::string mask_topic{};  ///< For "ros2:": it has a mask for each picture, with that picture's stamp.
  /// For that or a bag: the tf frame of each gripper, and a topic of std_msgs/Bool that is true while it is
  /// closed, or none.
  std::vector<std::pair<std::string, std::string>> gripper_frames{};
  std::function<void(std::string_view)>
      on_warning{};  ///< "ros2:" tells it at once, on the thread that reads.
};

/// Frames in order, decoded one at a time, with lens distortion undone and depth aligned to colour.
class FrameSource {
 public:
  FrameSource() = default;
  FrameSource(const FrameSource&) = delete;
  FrameSource(FrameSource&&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;
  FrameSource& operator=(FrameSource&&) = delete;
  virtual ~FrameSource() = default;

  /// The next frame, with images of its own, or nothing after the last. Throws InputError if it is damaged
  /// or differs from the first in size.
  virtual std::optional<Frame> next() = 0;

  /// How many frames it gives in all, if it can tell. A video or a bag may be a few off until it has ended.
  [[nodiscard]] virtual std::optional<std::size_t> frame_count() const { return {}; }

  /// Frames per second; a typical rate, if it varies.
  [[nodiscard]] virtual double fps() const = 0;

  /// Where the frames' times come from: one of the sources that docs/recordings.md lists. With "assumed",
  /// nothing states them, and every speed rests on `fps`.
  [[nodiscard]] virtual std::string_view time_source() const { return "stamps"; }

  /// What a user should know about the frames read so far, though it does not stop the reading.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }

  /// Any thread may call it. A source that waits for a publisher stops waiting, and ends.
  virtual void interrupt() const {}

  /// For a live camera, when its driver handed over the latest frame.
  [[nodiscard]] virtual std::optional<std::chrono::steady_clock::time_point> arrival() const { return {}; }
};

/// Opens a recording of any kind that docs/recordings.md lists, by looking at it. The source has at least
/// one frame. Throws InputError otherwise.
[[nodiscard]] std::unique_ptr<FrameSource> open_recording(const std::filesystem::path& path,
                                                          const RecordingOptions& options = {});

/// Writes a folder that `open_recording` reads. After each frame it is whole.
class RecordingWriter {
 public:
  enum class Form {
    compact,  ///< PNG images, with depth in millimetres.
    raw,      ///< Uncompressed images, with depth in its own unit. It keeps up with a camera.
  };

  /// Throws InputError if `folder` holds a recording already.
  /// With `are_times_assumed` it notes that the frames' times are no measurement, and its readers say so.
  explicit RecordingWriter(std::filesystem::path folder, Form form = Form::compact,
                           bool are_times_assumed = false);

  /// Adds a frame's images, time and pose. The first one's camera goes into `camera.yaml`.
  /// Its files get the next number, or `number` if that is higher, which leaves a gap for frames that are
  /// missing.
  void write(const Frame& frame, std::size_t number = 0);

 private:
  std::filesystem::path folder_;
  Form form_;
  bool are_times_assumed_;
  std::size_t frames_ = 0;
  double time_s_ = 0;        ///< Of the last frame, since the first,
  double given_time_s_ = 0;  ///< and as it was given.
};

}  // namespace limber
