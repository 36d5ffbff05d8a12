#pragma once

#include <Eigen/Core>
#include <opencv2/core.hpp>
#include <optional>
#include <vector>

namespace limber::vision {

/// Brightness at its own size first, then halved again and again.
using GreyLevels = std::vector<cv::Mat1f>;

[[nodiscard]] GreyLevels grey_levels(const cv::Mat3b& picture);

/// Where a subset was found.
struct SubsetMatch {
  Eigen::Vector2d pixel;
  Eigen::Matrix2d information = Eigen::Matrix2d::Zero();  ///< Per square pixel.
  double correlation = 0;
};

/// A small square of a first image, to be found again to a fraction of a pixel, whatever the light.
///
/// Both images are read through a cubic B-spline. That blurs a little, but alike at every shift, so it does
/// not draw a result towards whole or half pixels as interpolation does.
class Subset {
 public:
  static constexpr int side = 8;

  /// Its samples are `pitch` pixels apart, from `corner` on, and are read at `level`. Only those where
  /// `mask`, which has the size of that level, is above one half count.
  Subset(const GreyLevels& picture, const cv::Mat1f& mask, int level, const Eigen::Vector2d& corner,
         double pitch);

  [[nodiscard]] bool is_usable() const { return count_ >= 0.3F * side * side; }
  [[nodiscard]] bool is_blank() const { return energy_ < 9 * count_; }  ///< It has hardly more than noise.
  [[nodiscard]] const Eigen::Vector2d& centre() const { return centre_; }
  [[nodiscard]] double width() const { return side * pitch_; }

  /// `warp` takes offsets in the first image to offsets in this one. It first tries every whole number of
  /// samples up to `search` from `guess`. Nothing if either image is blank there.
  [[nodiscard]] std::optional<SubsetMatch> find(const GreyLevels& picture, const Eigen::Vector2d& guess,
                                                const Eigen::Matrix2d& warp, int search) const;

  using Samples = Eigen::Array<float, side * side, 1>;

 private:
  [[nodiscard]] Samples centred(const Samples& samples) const {
    return weights_ * (samples - (weights_ * samples).sum() / count_);
  }

  int level_;
  double pitch_;
  Eigen::Vector2d centre_;
  Samples weights_;  ///< 0 or 1.
  float count_;
  Samples right_;  ///< Of the centre, in pixels.
  Samples down_;
  Samples grey_;  ///< Less its mean, like the slopes.
  Samples along_u_;
  Samples along_v_;
  float energy_ = 0;
  Eigen::Matrix2d structure_;
};

}  // namespace limber::vision
