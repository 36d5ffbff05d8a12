#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "trackers/correlation/grid.hpp"

namespace limber::tracking::dic {

using CellSamples = Eigen::Array<float, cell_side * cell_side, 1>;

/// The brightness of part of an image, in its own counts, at any place. Places are in samples of `pitch`
/// pixels to a side, with (0, 0) at the centre of the image's first.
///
/// It is read through a cubic B-spline. That blurs a little, but alike at every shift, so it does not draw a
/// result towards whole or half pixels.
class SplineImage {
 public:
  SplineImage(const cv::Mat& image, const cv::Rect& region_px, int pitch);

  /// The samples of a cell that lies at `centre`, with its axes along the columns of `axes`. Nothing if the
  /// region does not hold it.
  [[nodiscard]] std::optional<CellSamples> read(const Eigen::Vector2d& centre,
                                                const Eigen::Matrix2d& axes) const;

  [[nodiscard]] const cv::Mat1f& brightness() const { return brightness_; }

 private:
  cv::Mat1f brightness_;
  Eigen::Vector2d corner_;
};

/// Sums over samples of the reference `t` and of the image `w`, from which their correlation follows.
struct PairSums {
  Eigen::Array<double, 6, 1> sums = Eigen::Array<double, 6, 1>::Zero();  ///< 1, t, w, tt, ww, tw.

  [[nodiscard]] double count() const { return sums[0]; }
};

/// How the brightness of an image maps to that of the reference within a window, and how well.
struct Likeness {
  explicit Likeness(const PairSums& window);

  double gain = 1;
  double offset = 0;
  double correlation = 0;  ///< Zero-normalised.
  double variance = 0;     ///< Of the reference.

  /// The mean square of what the gain and the offset leave.
  [[nodiscard]] double residual() const { return 2 * variance * (1 - correlation); }
  [[nodiscard]] double residual_in(const PairSums& part) const;
  [[nodiscard]] double offset_in(const PairSums& part) const {
    return (part.sums[1] - gain * part.sums[2]) / part.count() - offset;
  }
};

/// A cell of the reference beside the image.
struct Comparison {
  PairSums pair;
  Eigen::Vector2d slope_sum = Eigen::Vector2d::Zero();  ///< Of the reference's slope times the image.
};

/// The reference's texture in one cell.
class Block {
 public:
  /// The brightness, and its slopes along the cell's two axes.
  using Layers = Eigen::Array<float, cell_side * cell_side, 3>;

  Block() = default;
  explicit Block(const Layers& layers);

  /// As `image` shows the cell. Empty if that does not hold it.
  [[nodiscard]] static Block in(const SplineImage& image, const Eigen::Vector2d& centre,
                                const Eigen::Matrix2d& axes);

  [[nodiscard]] Layers layers() const;
  [[nodiscard]] bool is_empty() const { return is_empty_; }
  [[nodiscard]] Eigen::Matrix2d structure() const { return structure_.cast<double>(); }  ///< Summed.
  [[nodiscard]] Eigen::Vector2d slope_sum() const { return slope_sum_.cast<double>(); }

  [[nodiscard]] Comparison compare(const CellSamples& seen) const;

  /// The structure tensor times the step along the reference that would bring the image onto it (Lucas and
  /// Kanade). Only the reference gives slopes: the image's noise would favour half pixels, where it is least.
  [[nodiscard]] Eigen::Vector2d pull(const Comparison& comparison, const Likeness& likeness) const;

 private:
  CellSamples grey_ = CellSamples::Zero();  ///< Less `mean_`.
  /// Slopes only weigh the residuals, so 16 bits do, and a large image takes a fifth less memory.
  Eigen::Array<std::int16_t, cell_side * cell_side, 2> slopes_ = decltype(slopes_)::Zero();
  float slope_unit_ = 0;
  Eigen::Matrix2f structure_ = Eigen::Matrix2f::Zero();
  Eigen::Vector2f slope_sum_ = Eigen::Vector2f::Zero();
  Eigen::Vector2f own_pull_ = Eigen::Vector2f::Zero();
  float mean_ = 0;
  float energy_ = 0;
  bool is_empty_ = true;
};

}  // namespace limber::tracking::dic
