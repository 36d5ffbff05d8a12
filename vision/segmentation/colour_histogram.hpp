#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::vision {

/// Sorts colours by two log ratios, which shading leaves alone, and more coarsely by brightness.
class ColourBins {
 public:
  static constexpr int hues = 40;
  static constexpr int levels = 14;
  static constexpr int count = levels * hues * hues;

  ColourBins();

  [[nodiscard]] int of(const cv::Vec3b& bgr) const {
    const int green = log_[bgr[1]] - log_range;
    return level_[bgr[0] + bgr[1] + bgr[2]] + hue_[log_[bgr[2]] - green] * hues + hue_[log_[bgr[0]] - green];
  }

 private:
  static constexpr int log_range = 512;
  std::array<std::int16_t, 256> log_{};
  std::array<std::uint8_t, 2 * log_range + 1> hue_{};
  std::array<std::int16_t, 3 * 255 + 1> level_{};
};

/// The colours of one kind of thing. What it learns first it keeps as an anchor, so it cannot drift far.
class ColourHistogram {
 public:
  ColourHistogram();

  void count(int bin) { fresh_(bin) += 1; }

  /// Takes in what was counted since the last call.
  void learn();

  /// How likely each bin is, where 1 is as likely as under a uniform choice. All zero until it has learned.
  [[nodiscard]] const cv::Mat1f& density() const { return density_; }

  void serialise(const Archive& archive);

 private:
  cv::Mat1f fresh_;
  cv::Mat1f anchor_;
  cv::Mat1f density_;
};

}  // namespace limber::vision
