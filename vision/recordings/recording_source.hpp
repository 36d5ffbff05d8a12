#pragma once

#include <limber/vision/recording.hpp>

#include "vision/recordings/calibration/rectifier.hpp"
#include "vision/recordings/raw_stream.hpp"
#include "vision/recordings/stamp_clock.hpp"

namespace limber::recordings {

/// Makes frames of a stream's frames: picks the stretch, checks sizes, rectifies, and adds times and poses.
class RecordingSource final : public FrameSource {
 public:
  /// Decodes the first frame, and throws InputError if there is none.
  RecordingSource(RawStream stream, RecordingOptions options);

  std::optional<Frame> next() override;
  [[nodiscard]] std::optional<std::size_t> frame_count() const override;
  [[nodiscard]] double fps() const override { return fps_; }
  [[nodiscard]] std::string_view time_source() const override { return stream_.time_source; }
  [[nodiscard]] std::vector<std::string> warnings() const override;
  [[nodiscard]] std::optional<std::chrono::steady_clock::time_point> arrival() const override {
    return stream_.is_live ? std::optional(arrival_) : std::nullopt;
  }

  void interrupt() const override {
    if (stream_.interrupt) {
      stream_.interrupt();
    }
  }

  [[nodiscard]] const RawStream& stream() const { return stream_; }

  /// That of each of its frames.
  [[nodiscard]] Undistortion undistortion() const {
    return rectifier_ && stream_.has_plain_images ? rectifier_->undistortion() : Undistortion();
  }

  [[nodiscard]] Period period() const { return period_; }
  /// When the latest frame was taken.
  [[nodiscard]] const Instant& latest() const { return latest_; }
  /// When each of the frames still to come was taken. It passes them without decoding.
  [[nodiscard]] std::vector<Instant> skim();
  /// Whether the recording's own clock counts from 1970, and not from its own start.
  [[nodiscard]] bool has_dates() const { return period_.start_s > 1e8; }

 private:
  std::optional<LazyFrame> take();
  std::optional<Frame> read();
  std::optional<Frame> decode(const LazyFrame& lazy_frame);
  void finish_planes(Frame& frame) const;
  void calibrate(const Frame& first, const LazyFrame& lazy_frame);
  [[nodiscard]] double pixel_aspect() const;
  void require_size(const cv::Mat& image, cv::Size size, const std::string& name) const;
  [[nodiscard]] Instant instant_of(const LazyFrame& lazy_frame);
  [[nodiscard]] double beyond(const Moment& moment) const;

  RawStream stream_;
  RecordingOptions options_;
  LazyFrameQueue lazy_frames_;
  double fps_ = usual_fps;
  Period period_;
  PoseTrack poses_;
  StampClock live_clock_;
  Instant latest_;
  double float_counts_per_m_ = 1;
  std::optional<Rectifier> rectifier_;
  cv::Size color_size_;
  cv::Size depth_size_;
  std::optional<Frame> first_;
  std::size_t position_ = 0;  ///< The number after that of the latest frame.
  std::size_t given_ = 0;
  bool has_ended_ = false;
  std::chrono::steady_clock::time_point arrival_;
};

}  // namespace limber::recordings
