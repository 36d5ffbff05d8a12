#pragma once

#include <limber/vision/recording.hpp>

#include "vision/recordings/rectifier.hpp"
#include "vision/recordings/reel.hpp"

namespace limber {

/// Makes frames of a reel's shots: picks the stretch, checks sizes, rectifies, and adds times and poses.
class ReelSource final : public FrameSource {
 public:
  /// Decodes the first frame, and throws InputError if there is none.
  ReelSource(Reel reel, RecordingOptions options);

  std::optional<Frame> next() override;
  [[nodiscard]] std::optional<std::size_t> frame_count() const override;
  [[nodiscard]] double fps() const override { return fps_; }
  [[nodiscard]] std::vector<std::string> warnings() const override;
  [[nodiscard]] std::optional<std::chrono::steady_clock::time_point> arrival() const override {
    return reel_.is_live ? std::optional(arrival_) : std::nullopt;
  }

  [[nodiscard]] const Reel& reel() const { return reel_; }

  /// The recording's own clock at its frame 0.
  [[nodiscard]] double epoch_s() const { return epoch_s_; }

  /// Whether that clock counts from 1970, and not from its own start.
  [[nodiscard]] bool has_dates() const { return epoch_s_ > 1e8; }

  /// A mask or a pixel as a user would give it, as it lies in the frames.
  template <typename Drawn>
  [[nodiscard]] Drawn in_frames(const Drawn& drawn) const {
    return rectifier_ && reel_.has_plain_pictures ? rectifier_->undistorted(drawn) : drawn;
  }

 private:
  std::optional<Frame> read();
  std::optional<Frame> develop(const Shot& shot);
  void calibrate(const Frame& first, const Shot& shot);
  void require_size(const cv::Mat& image, cv::Size size, const std::string& name) const;
  [[nodiscard]] double time_of(const Shot& shot) const;
  [[nodiscard]] double beyond(const Moment& moment, const Shot& shot) const;

  Reel reel_;
  RecordingOptions options_;
  ShotQueue shots_;
  double fps_ = usual_fps;
  double epoch_s_ = 0;
  std::optional<Rectifier> rectifier_;
  cv::Size color_size_;
  cv::Size depth_size_;
  std::optional<Frame> first_;
  std::size_t position_ = 0;  ///< Of the next shot.
  std::size_t given_ = 0;
  bool has_ended_ = false;
  std::chrono::steady_clock::time_point arrival_;
};

}  // namespace limber
