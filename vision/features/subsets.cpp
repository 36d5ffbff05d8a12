#include "vision/features/subsets.hpp"

#include <Eigen/LU>
#include <opencv2/imgproc.hpp>

#include "core/numbers.hpp"

namespace limber::vision {
namespace {

using Samples = Subset::Samples;

/// The weights of the four pixels round each place, which is `share` past the second.
std::array<Samples, 4> spline_weights(const Samples& share) {
  const Samples rest = 1 - share;
  const Samples first = rest.cube() / 6;
  const Samples last = share.cube() / 6;
  return {first, 2.F / 3 - share.square() + 3 * last, 2.F / 3 - rest.square() + 3 * first, last};
}

/// The image goes on past its border as it ends.
Samples read_spline(const cv::Mat1f& picture, Samples u, Samples v) {
  u = u.max(1).min(static_cast<float>(picture.cols) - 2.001F);
  v = v.max(1).min(static_cast<float>(picture.rows) - 2.001F);
  const Eigen::Array<int, Samples::RowsAtCompileTime, 1> left = u.cast<int>();
  const Eigen::Array<int, Samples::RowsAtCompileTime, 1> top = v.cast<int>();
  const std::array<Samples, 4> across = spline_weights(u - left.cast<float>());
  const std::array<Samples, 4> down = spline_weights(v - top.cast<float>());
  const int stride = picture.cols;
  const float* pixels = picture[0] - stride - 1;
  Eigen::Array<float, 4, Samples::RowsAtCompileTime> columns;
  for (int at = 0; at < u.size(); ++at) {
    const float* corner = pixels + top[at] * stride + left[at];
    const auto row = [&](int index) {
      return down[index][at] * Eigen::Array4f::Map(corner + index * stride);
    };
    columns.col(at) = row(0) + row(1) + row(2) + row(3);
  }
  const Eigen::Array<float, Samples::RowsAtCompileTime, 4> sums = columns.transpose();
  return sums.col(0) * across[0] + sums.col(1) * across[1] + sums.col(2) * across[2] +
         sums.col(3) * across[3];
}

}  // namespace

GreyLevels grey_levels(const cv::Mat3b& picture) {
  constexpr int shortest_side = 16;
  cv::Mat1b bytes;
  cv::cvtColor(picture, bytes, cv::COLOR_BGR2GRAY);
  GreyLevels levels{bytes};
  while (std::min(levels.back().cols, levels.back().rows) >= shortest_side) {
    cv::Mat1f halved;
    cv::pyrDown(levels.back(), halved);
    levels.push_back(halved);
  }
  return levels;
}

Subset::Subset(const GreyLevels& picture, const cv::Mat1f& mask, int level, const Eigen::Vector2d& corner,
               double pitch)
    : level_(level), pitch_(pitch) {
  for (int at = 0; at < side * side; ++at) {
    right_[at] = static_cast<float>(pitch * (at % side));
    down_[at] = static_cast<float>(pitch * (at - at % side) / side);
  }
  const auto zoom = std::ldexp(1.F, -level);
  const Samples u = zoom * (right_ + static_cast<float>(corner.x()));
  const Samples v = zoom * (down_ + static_cast<float>(corner.y()));
  const auto is_within =
      u >= 1 && u < static_cast<float>(mask.cols - 2) && v >= 1 && v < static_cast<float>(mask.rows - 2);
  weights_ = (read_spline(mask, u, v) > 0.5F && is_within).cast<float>();
  count_ = std::max(weights_.sum(), 1.F);
  const Eigen::Vector2f middle((weights_ * right_).sum() / count_, (weights_ * down_).sum() / count_);
  centre_ = corner + middle.cast<double>();
  right_ -= middle.x();
  down_ -= middle.y();

  const auto read = [&](float right, float down) {
    return centred(read_spline(picture[level], u + right, v + down));
  };
  grey_ = read(0, 0);
  energy_ = grey_.square().sum();
  // A step that looks like a change of contrast cannot be told from one.
  const auto slope = [&](float right, float down) -> Samples {
    const Samples change = zoom * (read(right, down) - read(-right, -down));
    return change - grey_ * (change * grey_).sum() / std::max(energy_, 1e-6F);
  };
  along_u_ = slope(0.5F, 0);
  along_v_ = slope(0, 0.5F);
  const double mixed = (along_u_ * along_v_).sum();
  structure_ << along_u_.square().sum(), mixed, mixed, along_v_.square().sum();
}

std::optional<SubsetMatch> Subset::find(const GreyLevels& picture, const Eigen::Vector2d& guess,
                                        const Eigen::Matrix2d& warp, int search) const {
  constexpr float least_contrast = 1;  // In grey levels.
  constexpr int most_steps = 3;
  constexpr float most_gain = 4;
  constexpr double samples_per_independent = 6;
  constexpr double rounding_variance = 0.02;
  if (energy_ < count_ * square(least_contrast) || !(warp.determinant() > 0.02)) {
    return std::nullopt;
  }
  const int level = std::clamp(level_ + nearest_int(std::log2(warp.determinant()) / 2), 0,
                               static_cast<int>(picture.size()) - 1);
  const auto zoom = std::ldexp(1.F, -level);
  const Eigen::Matrix2f to_level = zoom * warp.cast<float>();
  const Samples right = to_level(0, 0) * right_ + to_level(0, 1) * down_;
  const Samples down = to_level(1, 0) * right_ + to_level(1, 1) * down_;
  const auto read = [&](const Eigen::Vector2d& pixel) {
    return centred(read_spline(picture[level], right + zoom * static_cast<float>(pixel.x()),
                               down + zoom * static_cast<float>(pixel.y())));
  };

  SubsetMatch match{.pixel = guess, .correlation = -1};
  for (int v = -search; search > 0 && v <= search; ++v) {
    for (int u = -search; u <= search; ++u) {
      constexpr double cost_per_sample = 0.02;
      const Eigen::Vector2d pixel = guess + pitch_ * Eigen::Vector2d(u, v);
      const Samples seen = read(pixel);
      const double merit = (seen * grey_).sum() / std::sqrt(energy_ * seen.square().sum() + 1e-6F) -
                           cost_per_sample * std::hypot(u, v);
      match = merit > match.correlation ? SubsetMatch{.pixel = pixel, .correlation = merit} : match;
    }
  }
  const Eigen::Matrix2d inverse =
      (structure_ + (0.01 * structure_.trace() + 1e-9) * Eigen::Matrix2d::Identity()).inverse();
  for (int step = 0; step < most_steps; ++step) {
    const Samples seen = read(match.pixel);
    const float gain = std::sqrt(energy_ / (seen.square().sum() + 1e-6F));
    if (gain > most_gain || gain < 1 / most_gain) {
      return std::nullopt;
    }
    const Samples residual = gain * seen - grey_;
    const Eigen::Vector2d slope((residual * along_u_).sum(), (residual * along_v_).sum());
    const Eigen::Vector2d shift = inverse * slope;
    const double left = std::max(residual.square().sum() - slope.dot(shift), 0.0);
    match.pixel -= warp * shift;
    match.correlation = 1 - left / (2 * energy_);
    const Eigen::Matrix2d back = warp.inverse();
    match.information = back.transpose() * structure_ * back /
                        (samples_per_independent * (left / count_ + rounding_variance));
    if (shift.norm() < 0.2 * (1 << level_)) {
      break;
    }
  }
  return match;
}

}  // namespace limber::vision
