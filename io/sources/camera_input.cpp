#include "io/sources/camera_input.hpp"

#include <fmt/core.h>

#include <utility>

#include "vision/recordings/files.hpp"

namespace limber::io {

CameraInput::CameraInput(recordings::RawStream stream, const RecordingOptions& options,
                         std::string_view object, const std::filesystem::path& ignore)
    : source_(std::move(stream), options), ahead_(source_.next()) {
  if (options.with_depth && ahead_->depth.empty()) {
    recordings::reject(
        source_.stream().path,
        fmt::format(
            "has no depth, which --object {} needs. Name a source that has, or choose a kind for video: "
            "see `limber track --help`.",
            object));
  }
  if (std::filesystem::is_directory(ignore)) {
    ignored_by_frame_.emplace(ignore, source_.stream(), std::vector{1}, true);
  } else if (!ignore.empty()) {
    always_ignored_ = read_frame_mask(ignore, *ahead_) != 0;
  }
}

std::optional<Frame> CameraInput::next() {
  std::optional<Frame> frame = ahead_ ? std::exchange(ahead_, std::nullopt) : source_.next();
  if (frame) {
    const cv::Mat own = ignored_by_frame_ ? ignored_by_frame_->read(*frame) : cv::Mat();
    frame->ignored = own.empty() ? always_ignored_ : cv::Mat(own != 0);
  }
  return frame;
}

Frame CameraInput::alongside(const Frame& frame, const CameraInput& leader) {
  constexpr double most_skew_s = 3600;
  if (source_.stream().is_live) {
    return next().value_or(Frame());
  }
  const double skew_s = source_.period().start_s - leader.source().period().start_s;
  const bool share_a_clock = source_.stream().path == leader.source().stream().path ||
                             (source_.has_dates() && std::abs(skew_s) < most_skew_s);
  const double time_s = frame.time_s - (share_a_clock ? skew_s : 0);
  const double near_s = 0.501 / std::max(source_.fps(), leader.source().fps());
  std::optional<Frame> own = next();
  while (own && own->time_s < time_s - near_s) {
    own = next();
  }
  if (own && own->time_s > time_s + near_s) {
    ahead_ = std::exchange(own, std::nullopt);
  }
  return own.value_or(Frame());
}

}  // namespace limber::io
