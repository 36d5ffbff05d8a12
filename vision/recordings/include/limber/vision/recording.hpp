#pragma once

#include <cstddef>
#include <filesystem>
#include <limber/vision/frame.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace limber {

/// What a recording may not say for itself.
struct RecordingOptions {
  std::filesystem::path camera{};  ///< Intrinsics as ROS YAML, in place of the recording's own.
  double depth_counts_per_m = 1000;
  std::optional<double> fps{};          ///< In place of the recording's own rate. With neither, 30.
  bool with_depth = true;               ///< If not, a folder's `depth/` and `camera.yaml` are left unread.
  std::filesystem::path not_a_frame{};  ///< A picture that may lie among the frames, such as their mask.
};

/// Frames in order, decoded one at a time.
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

  /// How many frames there are in all, if the source can tell. A film may be a few off until it has ended.
  [[nodiscard]] virtual std::optional<std::size_t> frame_count() const = 0;

  /// Frames per second; the mean, if the rate varies.
  [[nodiscard]] virtual double fps() const = 0;

  /// The names of the frames' files, in order, if each has one.
  [[nodiscard]] virtual std::vector<std::string> frame_names() const { return {}; }

  /// What a user should know about the frames read so far, though it does not stop the reading.
  [[nodiscard]] virtual std::vector<std::string> warnings() const = 0;
};

/// Opens a film, a TIFF stack, a folder of pictures, or a folder with `color/`, `depth/` or both, and
/// `camera.yaml` if there is depth. The source has at least one frame. Throws InputError otherwise.
[[nodiscard]] std::unique_ptr<FrameSource> open_recording(const std::filesystem::path& path,
                                                          const RecordingOptions& options = {});

/// Writes the folder that `open_recording` reads: PNG pictures, depth in millimetres.
class RecordingWriter {
 public:
  /// Throws InputError if `folder` holds a recording already.
  explicit RecordingWriter(std::filesystem::path folder);

  /// Adds a frame. The first one's camera goes into `camera.yaml`.
  void write(const Frame& frame);

 private:
  std::filesystem::path folder_;
  std::size_t frames_ = 0;
};

}  // namespace limber
