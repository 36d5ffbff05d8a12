#pragma once

#include <deque>

#include "apps/track/camera_input.hpp"
#include "apps/track/recorder.hpp"
#include "io/tables/handling_log.hpp"

namespace limber::apps {

class Viewer;

/// The frames of a run, with the further cameras, `--grippers` and `--masks` put into them. Those masks carry
/// the first mask's labels.
class TrackInput final : public FrameSource {
 public:
  explicit TrackInput(const TrackSettings& settings);

  /// Makes the first mask, with the window if it is to be selected. Until then a camera's image moves on.
  void mark(Viewer* viewer);

  /// From now on each frame is also kept for `--record`, the first included.
  void start_recording();
  void finish_recording();

  /// The frames after the first.
  std::optional<Frame> next() override;
  [[nodiscard]] std::optional<std::size_t> frame_count() const override { return source().frame_count(); }
  [[nodiscard]] double fps() const override { return source().fps(); }
  [[nodiscard]] std::string_view time_source() const override { return source().time_source(); }
  [[nodiscard]] std::vector<std::string> warnings() const override;
  [[nodiscard]] std::optional<std::chrono::steady_clock::time_point> arrival() const override {
    return source().arrival();
  }

  [[nodiscard]] const recordings::RecordingSource& source() const { return cameras_.front().source(); }
  [[nodiscard]] const Frame& first() const { return first_; }

  /// When the frames' time is 0, in seconds since 1970. It is 0 unless the source's stamps are dates.
  [[nodiscard]] double date_s() const {
    return source().has_dates() ? source().period().start_s + time_zero_s_ : 0;
  }

  /// `--mask` or what stands in for it. It has a label, and the size of the frames.
  [[nodiscard]] const cv::Mat& first_mask() const { return first_mask_; }

  [[nodiscard]] io::LoggedSource as_logged() const;
  /// When the frames still to come were taken, in place of reading them.
  [[nodiscard]] std::vector<recordings::Instant> skim() { return cameras_.front().skim(); }
  /// A warning for each of `--grippers` that has not held anything.
  [[nodiscard]] std::vector<std::string> idle_grippers(const std::map<int, bool>& has_held) const;

  /// The files and folders that the run reads, and so must not replace.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

 private:
  std::optional<Frame> next_images();
  void annotate(Frame& frame);

  TrackSettings settings_;
  std::deque<CameraInput> cameras_;
  Frame first_;
  cv::Mat first_mask_;
  std::vector<std::string> doubts_;
  std::optional<io::HandlingLog> grippers_;
  std::optional<io::MaskFolder> masks_;
  std::optional<Recorder> recorder_;
  std::size_t index_zero_ = 0;  // A camera's frames count from the one that was marked.
  double time_zero_s_ = 0;
  std::size_t last_frame_ = 0;
  bool has_ended_ = false;
};

}  // namespace limber::apps
