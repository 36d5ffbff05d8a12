#pragma once

#include <deque>
#include <exception>
#include <filesystem>
#include <functional>
#include <limber/vision/frame.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vision/recordings/calibration/calibration.hpp"
#include "vision/recordings/text/logs.hpp"

namespace limber::recordings {

/// Frames per second where neither the user nor the recording says.
inline constexpr double usual_fps = 30;

/// A longer time between two frames is a clock that was set. It is about four months.
inline constexpr double longest_step_s = 1e7;

/// Where the frames' times come from, as `FrameSource::time_source` gives it. Of those that a source has, the
/// first counts.
namespace time_sources {
inline constexpr std::string_view given = "given rate";
inline constexpr std::string_view timeline = "timeline";
inline constexpr std::string_view tum_list = "TUM list";
inline constexpr std::string_view stamps = "stamps";  ///< Of messages, of a video's frames, or a camera's.
inline constexpr std::string_view recorder = "recorder's clock";
inline constexpr std::string_view metadata = "stack metadata";
inline constexpr std::string_view file_names = "file names";
inline constexpr std::string_view exif = "EXIF";
inline constexpr std::string_view camera_file = "camera file";
inline constexpr std::string_view assumed = "assumed";
}  // namespace time_sources

/// Colour, depth or both as they were taken at one time. Decoding waits, so that skipping a frame is cheap.
struct LazyFrame {
  double time_s = 0;  ///< By the recording's own clock.
  std::function<Frame()>
      decode;  ///< Gives all but the pose; grippers are in the camera's frame. May throw Malformed.
  std::string color_name{};  ///< Where each image lies, if it has a file of its own.
  std::string depth_name{};
  std::optional<std::size_t> frame{};         ///< Its number, where that need not follow on from the last.
  std::function<Eigen::Isometry3d()> pose{};  ///< The camera's in the world, if the format has it.
  std::optional<std::uint64_t> stamp_ns{};    ///< Of a live message, to the last digit.
};

/// Gives the next frame, or nothing from the end on. May throw Malformed.
using LazyFrames = std::function<std::optional<LazyFrame>()>;

/// The camera's pose in the world.
using PoseTrack = std::function<Eigen::Isometry3d(const Instant&)>;

/// By subject, so that a later word on one replaces the earlier.
using Warnings = std::map<std::string, std::string>;

/// What a file says of the size of its pixels.
struct Sampling {
  double pixel_aspect = 1;  ///< Width over height.
  std::optional<double> pixel_size_m{};
  std::optional<double> units_per_px{};  ///< The same in the file's own unit, in which Fiji measures.
  std::optional<double> slice_spacing_px{};
  int channels = 1;  ///< That have pages of their own.
  int slices = 1;    ///< In each frame.
};

/// A recording or a camera as its format has it. All that formats have in common is left to RecordingSource.
struct RawStream {
  std::filesystem::path path;
  std::string format;
  LazyFrames lazy_frames{};
  Rig rig{};
  std::optional<std::size_t> count{};  ///< Exact if there are `frame_files`.
  std::optional<double> fps{};
  std::string_view time_source = time_sources::stamps;
  std::map<std::size_t, std::filesystem::path> frame_files{};  ///< By frame, if each has a file.
  std::optional<double> stated_counts_per_m{};  ///< The unit of depth in a file beside the images.
  Sampling sampling{};
  /// For clouds: the pose, in their own frame, of the camera that draws them. A pose is then that frame's.
  Eigen::Isometry3d mount = Eigen::Isometry3d::Identity();
  std::vector<std::string> notes{};  ///< Further lines for `limber info`.
  std::string refusal{};             ///< Why it can be described, but not read without a further option.
  std::shared_ptr<Warnings> warnings = std::make_shared<Warnings>();
  std::function<void()> interrupt{};  ///< Ends it from another thread, if it may wait long for a frame.
  bool has_plain_images = false;      ///< Whether users can open its images, and so draw on them as they are.
  bool states_rate = false;           ///< Whether `fps` is that of the experiment, and not of a playback.
  bool is_lossy = false;  ///< Whether it is a video whose frames are approximated from each other.
  bool is_live = false;
  bool has_poses = false;
  bool draws_clouds = false;  ///< Whether its depth is drawn from points, which are in metres by then.
  bool is_rectified = false;  ///< Whether its colour images are, so that a calibration's lens does not apply.
  bool has_read_camera = false;  ///< Whether the rig is that of `RecordingOptions::camera` already.

  void warn(const std::string& subject, std::string_view problem) const;
  /// The frame of each of the `frame_files`, by the number in its name. Empty unless each has its own.
  [[nodiscard]] std::map<std::size_t, std::size_t> frames_by_file_number() const;
};

void warn_of_cut(Warnings& warnings, const std::filesystem::path& file);
void warn_of_lone(Warnings& warnings, const std::filesystem::path& file, std::size_t colors,
                  std::size_t depths);

/// Frames, with a look at those to come. An error waits until the frames before it have been taken.
class LazyFrameQueue {
 public:
  explicit LazyFrameQueue(LazyFrames lazy_frames) : lazy_frames_(std::move(lazy_frames)) {}

  /// Null past the end or an error.
  [[nodiscard]] const LazyFrame* peek(std::size_t ahead = 0);
  std::optional<LazyFrame> take();

  /// The median time between the next few frames, if there are two.
  [[nodiscard]] std::optional<double> interval_s();
  [[nodiscard]] double fps() { return 1 / interval_s().value_or(1 / usual_fps); }

 private:
  LazyFrames lazy_frames_;
  std::deque<LazyFrame> queue_;
  std::exception_ptr error_;
  bool has_ended_ = false;
};

[[nodiscard]] LazyFrames one_by_one(std::vector<LazyFrame> lazy_frames);

/// The colour of one frame with the depth of another.
[[nodiscard]] LazyFrame joined(LazyFrame color, LazyFrame depth);

/// Pairs colour and depth by time, the smallest gap first, and warns through `stream` of what is left over.
/// The widest gap is by default three quarters of a frame. Either may be null, and leaves the other as it is.
[[nodiscard]] LazyFrames paired(LazyFrames color, LazyFrames depth, const RawStream& stream,
                                std::optional<double> widest_gap_s = {});

}  // namespace limber::recordings
