#include <fmt/core.h>

#include <cmath>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/videoio.hpp>

#include "core/entry.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/exif.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/log_silencer.hpp"
#include "vision/recordings/text/text.hpp"
#include "vision/recordings/videos/video_index.hpp"

namespace limber::recordings {
namespace {

/// OpenCV 4.6 turns a video that a phone recorded upright the wrong way (opencv/opencv issue 22088).
constexpr bool opencv_turns_wrongly = CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR == 6;

cv::VideoCapture capture_of(const std::filesystem::path& video) {
  // Newer versions of OpenCV print a warning if they cannot open it.
  namespace logging = cv::utils::logging;
  const LogSilencer<logging::getLogLevel, logging::setLogLevel, logging::LOG_LEVEL_SILENT> quiet;
  // An absolute path, since FFmpeg takes a colon in a relative one for a protocol's.
  return cv::VideoCapture(std::filesystem::absolute(video), cv::CAP_FFMPEG);
}

/// A video file, decoded by FFmpeg through OpenCV.
class VideoReader {
 public:
  explicit VideoReader(const RawStream& stream) : stream_(stream), capture_(capture_of(stream.path)) {
    check_image_size(stream.path, {whole(cv::CAP_PROP_FRAME_WIDTH), whole(cv::CAP_PROP_FRAME_HEIGHT)});
    const double own_fps = capture_.get(cv::CAP_PROP_FPS);
    fps_ = std::isnormal(own_fps) && own_fps > 0 ? own_fps : usual_fps;
    stated_frames_ = std::max(0, whole(cv::CAP_PROP_FRAME_COUNT));
    std::optional<int> orientation = orientation_of_movie(stream.path);
    if (!orientation && opencv_turns_wrongly) {
      orientation = std::array{1, 8, 3, 6}.at((whole(cv::CAP_PROP_ORIENTATION_META) / 90 % 4 + 4) % 4);
    }
    if (orientation && capture_.set(cv::CAP_PROP_ORIENTATION_AUTO, 0)) {
      orientation_ = *orientation;
    }
  }

  [[nodiscard]] double fps() const { return fps_; }
  [[nodiscard]] std::size_t stated_frames() const { return stated_frames_; }

  [[nodiscard]] bool is_lossy() const {
    const auto code = static_cast<std::uint32_t>(capture_.get(cv::CAP_PROP_FOURCC));
    return contains_any(
        lower_case({reinterpret_cast<const char*>(&code), sizeof(code)}),
        {"avc", "264", "hev", "hvc", "mp4", "xvid", "divx", "mpg", "vp8", "vp9", "vp09", "av01", "wmv"});
  }

  [[nodiscard]] double pixel_aspect() const {
    const double aspect = capture_.get(cv::CAP_PROP_SAR_NUM) / capture_.get(cv::CAP_PROP_SAR_DEN);
    return !std::isnormal(aspect) || aspect < 0 ? 1 : orientation_ > 4 ? 1 / aspect : aspect;
  }

  /// A frame that is lost to damage keeps its place, so that those after it keep their numbers.
  std::optional<LazyFrame> next() {
    if (decoded_.empty() && lost_ == 0 && !has_ended_) {
      decode();
    }
    if (lost_ > 0) {
      --lost_;
      ++position_;
      time_s_ += 1 / fps_;
      return LazyFrame{time_s_, []() -> Frame { throw Malformed("the film is damaged there"); }};
    }
    if (decoded_.empty()) {
      return std::nullopt;
    }
    Frame frame;
    frame.color = turned_upright(std::exchange(decoded_, {}), orientation_);
    time_s_ = position_++ == 0 ? own_time_s() : next_time_s();
    return LazyFrame{time_s_, [frame] { return frame; }};
  }

 private:
  [[nodiscard]] int whole(cv::VideoCaptureProperties property) const {
    const double value = capture_.get(property);
    return std::abs(value) < 1e9 ? cvRound(value) : 0;
  }

  [[nodiscard]] double own_time_s() const { return capture_.get(cv::CAP_PROP_POS_MSEC) / 1000; }

  /// A phone varies its rate, so a frame's own time counts, unless it is the steady one rounded or missing.
  [[nodiscard]] double next_time_s() {
    const double steady_s = time_s_ + 1 / fps_;
    const double own_s = own_time_s() > time_s_ ? own_time_s() : time_s_ + stored_step_s();
    return own_s > time_s_ && std::abs(own_s - steady_s) > rounding_s ? own_s : steady_s;
  }

  /// OpenCV 4.6 has no time for the frames that the decoder still holds at the end of the file.
  [[nodiscard]] double stored_step_s() {
    const std::vector<double>& times_s = index().times_s;
    return position_ <= times_s.size() ? times_s[position_ - 1] - times_s[position_ - 2] : 0;
  }

  const VideoIndex& index() {
    if (!index_) {
      index_ = index_of_video(stream_.path);
    }
    return *index_;
  }

  /// FFmpeg fails on a damaged frame as it does at the end, or passes over it.
  void decode() {
    constexpr std::size_t most_failures = 10'000;
    const std::size_t left = std::min(std::max(stated_frames_, position_) - position_, most_failures);
    std::size_t failures = 0;
    while (!capture_.read(decoded_) && failures < left) {
      ++failures;
    }
    has_ended_ = decoded_.empty();
    if (position_ == 0) {
      return;
    }
    if (has_ended_) {
      judge_end();
    } else if (const double steps = (own_time_s() - time_s_) * fps_; failures > 0 || steps > 1.5) {
      const bool is_damaged = failures > 0 || index().is_damaged;
      lost_ = is_damaged ? static_cast<std::size_t>(std::clamp(std::round(steps - 1), 1.0, 1e6))
                         : listed_between(time_s_, own_time_s());
    }
  }

  /// How many frames the container lists between two that it lists.
  [[nodiscard]] std::size_t listed_between(double earlier_s, double later_s) {
    const std::vector<double>& times_s = index().times_s;
    const auto find = [&](double time_s) {
      const auto listed = std::ranges::lower_bound(times_s, time_s - rounding_s);
      return listed != times_s.end() && *listed < time_s + rounding_s ? listed : times_s.end();
    };
    const auto earlier = find(earlier_s);
    const auto later = find(later_s);
    return earlier < later && later != times_s.end() ? later - earlier - 1 : 0;
  }

  /// Some containers state only a duration, so a frame or two may be missing from a sound video.
  void judge_end() {
    const VideoIndex& stored = index();
    const bool is_listed = stored.is_whole && !stored.times_s.empty();
    const std::size_t expected = is_listed ? stored.times_s.size() : stated_frames_;
    const double reached = std::max(static_cast<double>(position_), time_s_ * fps_);
    const bool is_short = is_listed ? position_ + 2 < expected && time_s_ + 2.5 / fps_ < stored.times_s.back()
                                    : 1.02 * reached + 2 < static_cast<double>(expected);
    if (stored.is_damaged || (is_short && stored.is_whole)) {
      lost_ = 1;
    } else if (is_short) {
      stream_.warn("cut off",
                   fmt::format("only {} of about {} frames could be decoded. Check that the file is whole.",
                               position_, expected));
    }
  }

  static constexpr double rounding_s = 1e-3;

  RawStream stream_;
  cv::VideoCapture capture_;
  double fps_ = usual_fps;
  std::size_t stated_frames_ = 0;
  int orientation_ = 1;
  cv::Mat decoded_;       ///< The next frame that is not lost.
  std::size_t lost_ = 0;  ///< Those before it.
  bool has_ended_ = false;
  std::size_t position_ = 0;
  double time_s_ = 0;
  std::optional<VideoIndex> index_;
};

}  // namespace

RawStream open_video(const std::filesystem::path& file, const RecordingOptions& /*options*/) {
  RawStream stream{.path = file, .format = "film", .has_plain_images = true};
  const auto reader = std::make_shared<VideoReader>(stream);
  stream.lazy_frames = [reader] { return reader->next(); };
  stream.fps = reader->fps();
  stream.is_lossy = reader->is_lossy();
  stream.sampling.pixel_aspect = reader->pixel_aspect();
  if (reader->stated_frames() > 0) {
    stream.count = reader->stated_frames();
  }
  return stream;
}

LIMBER_ENTRY(open_video);

}  // namespace limber::recordings
