#include "trackers/correlation/block.hpp"

#include <cstring>

#include "core/numbers.hpp"
#include "core/vectorise.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking::dic {
namespace {

constexpr int cell_area = cell_side * cell_side;
constexpr float half_side = (cell_side - 1) / 2.0F;

using Taps = float __attribute__((vector_size(4 * sizeof(float))));

[[gnu::always_inline]] inline Taps spline_weights(float share) {
  constexpr Taps constant{1, 4, 1, 0};
  constexpr Taps linear{-3, 0, 3, 0};
  constexpr Taps quadratic{3, -6, 3, 0};
  constexpr Taps cubic{-1, 3, -3, 1};
  return (((cubic * share + quadratic) * share + linear) * share + constant) * (1.0F / 6);
}

/// `right` and `down` are positive places relative to `corner`, and small, so that floats are exact enough.
LIMBER_VECTORISED void read_spline(const float* corner, int stride, const CellSamples& right,
                                   const CellSamples& down, CellSamples& values) {
  for (int index = 0; index < cell_area; ++index) {
    const auto column = static_cast<int>(right[index]);
    const auto row = static_cast<int>(down[index]);
    const Taps vertical = spline_weights(down[index] - static_cast<float>(row));
    Taps sum{};
#pragma GCC unroll 4
    for (int tap = 0; tap < 4; ++tap) {
      Taps line;
      std::memcpy(&line, corner + (row + tap - 1) * stride + column - 1, sizeof(Taps));
      sum += vertical[tap] * line;
    }
    sum *= spline_weights(right[index] - static_cast<float>(column));
    values[index] = (sum[0] + sum[2]) + (sum[1] + sum[3]);
  }
}

}  // namespace

SplineImage::SplineImage(const cv::Mat& image, const cv::Rect& region_px, int pitch) {
  const cv::Rect box = cv::Rect(region_px.tl() / pitch, region_px.br() / pitch) &
                       cv::Rect(0, 0, image.cols / pitch, image.rows / pitch);
  corner_ = {box.x, box.y};
  if (box.empty()) {
    return;
  }
  cv::Mat grey = image(cv::Rect(box.tl() * pitch, box.size() * pitch));
  // Grey from colour has fractions of a count, which the spare bits keep.
  const double spare = grey.channels() > 1 && grey.depth() == CV_8U ? 256 : 1;
  if (grey.channels() > 1) {
    cv::Mat wide;
    grey.convertTo(wide, CV_16U, spare);
    cv::cvtColor(wide, wide, cv::COLOR_BGR2GRAY);
    grey = wide;
  }
  grey.convertTo(brightness_, CV_32F, 1 / spare);
  if (pitch > 1) {
    cv::GaussianBlur(brightness_, brightness_, {}, 0.3 * pitch);  // Against aliasing.
    cv::resize(brightness_, brightness_, box.size(), 0, 0, cv::INTER_AREA);
  }
}

std::optional<CellSamples> SplineImage::read(const Eigen::Vector2d& centre,
                                             const Eigen::Matrix2d& axes) const {
  static const CellSamples columns = CellSamples::NullaryExpr(
      [](Eigen::Index index) { return static_cast<float>(index % cell_side) - half_side; });
  static const CellSamples rows = columns.reshaped(cell_side, cell_side).transpose().reshaped();
  const Eigen::Array2d reach = half_side * axes.cwiseAbs().rowwise().sum().array() + 0.01;
  const Eigen::Array2d place = centre - corner_;
  if (!((place - reach >= 1).all() &&
        (place + reach < Eigen::Array2d(brightness_.cols - 2, brightness_.rows - 2)).all())) {
    return std::nullopt;
  }
  const Eigen::Array2i corner = (place - reach).cast<int>();
  const Eigen::Array2f rest = (place - corner.cast<double>()).cast<float>();
  const Eigen::Matrix2f steps = axes.cast<float>();
  CellSamples values;
  read_spline(&brightness_(corner.y(), corner.x()), brightness_.cols,
              rest.x() + steps(0, 0) * columns + steps(0, 1) * rows,
              rest.y() + steps(1, 0) * columns + steps(1, 1) * rows, values);
  return values;
}

Likeness::Likeness(const PairSums& window) {
  constexpr double flat = 1e-3;  // In square counts: far below any rounding.
  const Eigen::Array<double, 6, 1> means = window.sums / std::max(window.count(), 1.0);
  variance = std::max(means[3] - square(means[1]), flat);
  gain = std::sqrt(variance / std::max(means[4] - square(means[2]), flat));
  offset = means[1] - gain * means[2];
  correlation = std::min(gain * (means[5] - means[1] * means[2]) / variance, 1.0);
}

double Likeness::residual_in(const PairSums& part) const {
  const auto& sums = part.sums;
  return (sums[3] + square(gain) * sums[4] - 2 * gain * sums[5] - 2 * offset * (sums[1] - gain * sums[2])) /
             sums[0] +
         square(offset);
}

Block::Block(const Layers& layers) : grey_(layers.col(0)), mean_(grey_.mean()), is_empty_(false) {
  constexpr float most_code = 32000;
  grey_ -= mean_;
  energy_ = grey_.square().sum();
  slope_unit_ = std::max(layers.rightCols<2>().abs().maxCoeff(), 1e-6F) / most_code;
  slopes_ = (layers.rightCols<2>() / slope_unit_).rint().cast<std::int16_t>();
  const Eigen::Matrix<float, cell_area, 2> slopes = slope_unit_ * slopes_.cast<float>();
  structure_ = slopes.transpose().lazyProduct(slopes);
  slope_sum_ = slopes.colwise().sum();
  own_pull_ = slopes.transpose().lazyProduct(grey_.matrix());
}

Block::Layers Block::layers() const {
  return (Layers() << grey_ + mean_, slope_unit_ * slopes_.cast<float>()).finished();
}

Block Block::in(const SplineImage& image, const Eigen::Vector2d& centre, const Eigen::Matrix2d& axes) {
  constexpr float step = 0.125;  // Of a central difference, in samples.
  const auto middle = image.read(centre, axes);
  const auto left = image.read(centre - step * axes.col(0), axes);
  const auto right = image.read(centre + step * axes.col(0), axes);
  const auto above = image.read(centre - step * axes.col(1), axes);
  const auto below = image.read(centre + step * axes.col(1), axes);
  if (!middle || !left || !right || !above || !below) {
    return {};
  }
  return Block(
      (Layers() << *middle, (*right - *left) / (2 * step), (*below - *above) / (2 * step)).finished());
}

Comparison Block::compare(const CellSamples& seen) const {
  const float seen_mean = seen.mean();
  const CellSamples centred = seen - seen_mean;
  const double t = mean_;
  const double w = seen_mean;
  Comparison comparison;
  comparison.pair.sums << cell_area, cell_area * t, cell_area * w, energy_ + cell_area * t * t,
      centred.square().sum() + cell_area * w * w, (grey_ * centred).sum() + cell_area * t * w;
  const Eigen::Array<float, cell_area, 2> slopes = slopes_.cast<float>();
  comparison.slope_sum =
      slope_unit_ * Eigen::Vector2d((slopes.col(0) * centred).sum(), (slopes.col(1) * centred).sum()) +
      w * slope_sum();
  return comparison;
}

Eigen::Vector2d Block::pull(const Comparison& comparison, const Likeness& likeness) const {
  return own_pull_.cast<double>() + (mean_ - likeness.offset) * slope_sum() -
         likeness.gain * comparison.slope_sum;
}

}  // namespace limber::tracking::dic
