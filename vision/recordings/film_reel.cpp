#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/videoio.hpp>

#include "vision/recordings/film_times.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/quiet.hpp"

namespace limber {
namespace {

/// OpenCV 4.6 turns a film that a phone shot upright the wrong way (opencv/opencv issue 22088).
constexpr bool opencv_turns_wrongly = CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR == 6;

/// FFmpeg prints what it finds wrong with a film, and OpenCV offers only this way to stop it. It is done when
/// the program starts, since no other thread may read the environment meanwhile. A user's own value stays.
[[maybe_unused]] const int ffmpeg_is_quiet = setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);

cv::VideoCapture capture_of(const std::filesystem::path& film) {
  // Newer versions of OpenCV print a warning if they cannot open it.
  namespace logging = cv::utils::logging;
  const Quiet<logging::getLogLevel, logging::setLogLevel, logging::LOG_LEVEL_SILENT> quiet;
  // An absolute path, since FFmpeg takes a colon in a relative one for a protocol's.
  return cv::VideoCapture(std::filesystem::absolute(film), cv::CAP_FFMPEG);
}

/// A video file, decoded by FFmpeg through OpenCV.
class FilmReader {
 public:
  explicit FilmReader(const Reel& reel) : reel_(reel), capture_(capture_of(reel.path)) {
    check_image_size(reel.path, {whole(cv::CAP_PROP_FRAME_WIDTH), whole(cv::CAP_PROP_FRAME_HEIGHT)});
    const double own_fps = capture_.get(cv::CAP_PROP_FPS);
    fps_ = std::isnormal(own_fps) && own_fps > 0 ? own_fps : usual_fps;
    stated_frames_ = std::max(0, whole(cv::CAP_PROP_FRAME_COUNT));
    if (opencv_turns_wrongly && capture_.set(cv::CAP_PROP_ORIENTATION_AUTO, 0)) {
      quarter_turns_left_ = (whole(cv::CAP_PROP_ORIENTATION_META) / 90 % 4 + 4) % 4;
    }
  }

  [[nodiscard]] double fps() const { return fps_; }
  [[nodiscard]] std::size_t stated_frames() const { return stated_frames_; }

  std::optional<Shot> next() {
    Frame frame;
    if (!capture_.read(frame.color)) {
      warn_if_short();
      return std::nullopt;
    }
    if (quarter_turns_left_ != 0) {
      cv::rotate(frame.color.clone(), frame.color, cv::ROTATE_90_COUNTERCLOCKWISE + 1 - quarter_turns_left_);
    }
    time_s_ = position_++ == 0 ? own_time_s() : next_time_s();
    return Shot{time_s_, [frame] { return frame; }};
  }

 private:
  [[nodiscard]] int whole(cv::VideoCaptureProperties property) const {
    const double value = capture_.get(property);
    return std::abs(value) < 1e9 ? cvRound(value) : 0;
  }

  [[nodiscard]] double own_time_s() const { return capture_.get(cv::CAP_PROP_POS_MSEC) / 1000; }

  /// A phone varies its rate, so a frame's own time counts, unless it is the steady one rounded or missing.
  [[nodiscard]] double next_time_s() {
    constexpr double rounding_s = 1e-3;
    const double steady_s = time_s_ + 1 / fps_;
    const double own_s = own_time_s() > time_s_ ? own_time_s() : time_s_ + stored_step_s();
    return own_s > time_s_ && std::abs(own_s - steady_s) > rounding_s ? own_s : steady_s;
  }

  /// OpenCV 4.6 has no time for the frames that the decoder still holds at the end of the file.
  [[nodiscard]] double stored_step_s() {
    if (!stored_times_s_) {
      stored_times_s_ = stored_times_s(reel_.path);
    }
    const std::vector<double>& times_s = *stored_times_s_;
    return position_ <= times_s.size() ? times_s[position_ - 1] - times_s[position_ - 2] : 0;
  }

  /// Some containers state only a duration, so a frame or two may be missing from a sound film.
  void warn_if_short() const {
    const double reached = std::max(static_cast<double>(position_), time_s_ * fps_);
    if (1.02 * reached + 2 < static_cast<double>(stated_frames_)) {
      reel_.warn("cut off",
                 fmt::format("only {} of about {} frames could be decoded. Check that the file is whole.",
                             position_, stated_frames_));
    }
  }

  Reel reel_;
  cv::VideoCapture capture_;
  double fps_ = usual_fps;
  std::size_t stated_frames_ = 0;
  int quarter_turns_left_ = 0;
  std::size_t position_ = 0;
  double time_s_ = 0;
  std::optional<std::vector<double>> stored_times_s_;
};

}  // namespace

Reel open_film(const std::filesystem::path& file, const RecordingOptions& /*options*/) {
  Reel reel{.path = file, .format = "film", .has_plain_pictures = true};
  const auto reader = std::make_shared<FilmReader>(reel);
  reel.shots = [reader] { return reader->next(); };
  reel.fps = reader->fps();
  if (reader->stated_frames() > 0) {
    reel.count = reader->stated_frames();
  }
  return reel;
}

}  // namespace limber
