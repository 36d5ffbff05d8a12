#include <fmt/core.h>

#include <cmath>
#include <opencv2/videoio.hpp>
#include <utility>

#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/sources.hpp"

namespace limber {
namespace {

/// OpenCV 4.6 turns a film that a phone shot upright the wrong way (opencv/opencv issue 22088).
constexpr bool opencv_turns_wrongly = CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR == 6;

/// A video file, decoded by FFmpeg through OpenCV.
class FilmSource final : public FrameSource {
 public:
  FilmSource(const std::filesystem::path& file, const RecordingOptions& options)
      // An absolute path, since FFmpeg takes a colon in a relative one for a protocol's.
      : file_(file),
        capture_(std::filesystem::absolute(file), cv::CAP_FFMPEG),
        keeps_own_time_(!options.fps) {
    check_image_size(file_, {whole(cv::CAP_PROP_FRAME_WIDTH), whole(cv::CAP_PROP_FRAME_HEIGHT)});
    const double own_fps = capture_.get(cv::CAP_PROP_FPS);
    fps_ = options.fps.value_or(std::isnormal(own_fps) && own_fps > 0 ? own_fps : usual_fps);
    stated_frames_ = std::max(0, whole(cv::CAP_PROP_FRAME_COUNT));
    if (opencv_turns_wrongly && capture_.set(cv::CAP_PROP_ORIENTATION_AUTO, 0)) {
      quarter_turns_left_ = (whole(cv::CAP_PROP_ORIENTATION_META) / 90 % 4 + 4) % 4;
    }
    first_ = decode();
    if (!first_) {
      reject(file_,
             "has no frame that can be decoded. It is cut short, damaged or not a film: check that a player "
             "shows it, and save it again as MP4.");
    }
  }

  std::optional<Frame> next() override { return first_ ? std::exchange(first_, std::nullopt) : decode(); }

  [[nodiscard]] std::optional<std::size_t> frame_count() const override {
    return has_ended_ ? position_ : stated_frames_ > 0 ? std::optional(stated_frames_) : std::nullopt;
  }

  [[nodiscard]] double fps() const override { return fps_; }

  /// Some containers state only a duration, so a frame or two may be missing from a sound film.
  [[nodiscard]] std::vector<std::string> warnings() const override {
    if (!has_ended_ || position_ + 2 + position_ / 50 >= stated_frames_) {
      return {};
    }
    return {fmt::format("{}: only {} of about {} frames could be decoded. Check that the file is whole.",
                        file_.string(), position_, stated_frames_)};
  }

 private:
  [[nodiscard]] int whole(cv::VideoCaptureProperties property) const {
    const double value = capture_.get(property);
    return std::abs(value) < 1e9 ? cvRound(value) : 0;
  }

  std::optional<Frame> decode() {
    Frame frame;
    has_ended_ = has_ended_ || !capture_.read(frame.color);
    if (has_ended_) {
      return std::nullopt;
    }
    if (quarter_turns_left_ != 0) {
      cv::rotate(frame.color.clone(), frame.color, cv::ROTATE_90_COUNTERCLOCKWISE + 1 - quarter_turns_left_);
    }
    time_s_ = position_++ == 0 ? 0 : next_time_s();
    frame.time_s = time_s_;
    return frame;
  }

  /// A phone varies its rate, so a frame's own time counts, unless it is the steady one rounded or missing.
  [[nodiscard]] double next_time_s() const {
    constexpr double rounding_s = 1e-3;
    const double steady_s = time_s_ + 1 / fps_;
    const double own_s = capture_.get(cv::CAP_PROP_POS_MSEC) / 1000;
    return keeps_own_time_ && own_s > time_s_ && std::abs(own_s - steady_s) > rounding_s ? own_s : steady_s;
  }

  std::filesystem::path file_;
  cv::VideoCapture capture_;
  bool keeps_own_time_;
  double fps_ = usual_fps;
  std::size_t stated_frames_ = 0;
  int quarter_turns_left_ = 0;
  std::optional<Frame> first_;
  std::size_t position_ = 0;
  double time_s_ = 0;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<FrameSource> open_film(const std::filesystem::path& file, const RecordingOptions& options) {
  return std::make_unique<FilmSource>(file, options);
}

}  // namespace limber
