#include "vision/image/gain_compensator.hpp"

#include <opencv2/core.hpp>
#include <optional>

#include "core/archive.hpp"
#include "core/numbers.hpp"

namespace limber::vision {
namespace {

constexpr float noticed_log_gain = 0.13F;

constexpr int spot_px = 4;

/// Of the first three channels, or three times the only one. cv::mean is slow to start on so few pixels.
template <typename Value>
Eigen::Array3f spot_mean(const cv::Mat& image, cv::Point corner) {
  const int channels = image.channels();
  Eigen::Array3i sum = Eigen::Array3i::Zero();
  for (int row = 0; row < spot_px; ++row) {
    const Value* pixel = image.ptr<Value>(corner.y + row) + corner.x * channels;
    for (int column = 0; column < spot_px; ++column, pixel += channels) {
      sum += channels < 3 ? Eigen::Array3i::Constant(*pixel).eval()
                          : Eigen::Array3i(pixel[0], pixel[1], pixel[2]);
    }
  }
  return sum.cast<float>() / square(spot_px);
}

/// The logarithm of the gain in each channel, if one gain explains the change.
std::optional<Eigen::Vector3f> common_gain(const Eigen::Matrix3Xf& before, const Eigen::Matrix3Xf& now) {
  constexpr double least_usable = 0.15;
  constexpr double least_alike = 0.6;
  constexpr double least_correlation = 0.3;
  std::vector<int> usable;
  for (int place = 0; place < now.cols(); ++place) {
    if (std::min(before.col(place).minCoeff(), now.col(place).minCoeff()) > 0) {
      usable.push_back(place);
    }
  }
  if (static_cast<double>(usable.size()) <= least_usable * static_cast<double>(now.cols())) {
    return std::nullopt;
  }
  Eigen::Vector3f gain;
  std::vector<float> changes(usable.size());
  for (int channel = 0; channel < 3; ++channel) {
    std::ranges::transform(usable, changes.begin(),
                           [&](int place) { return now(channel, place) - before(channel, place); });
    gain[channel] = quantile(changes, 0.5);
  }
  if (gain.cwiseAbs().maxCoeff() < noticed_log_gain) {
    return std::nullopt;
  }
  // A plain board that covers a plain table also changes all alike, but it has none of the pattern.
  double alike = 0;
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  for (const int place : usable) {
    alike += static_cast<int>((now.col(place) - before.col(place) - gain).norm() < 0.5F * gain.norm());
    const Eigen::Vector3d pair(before.col(place).sum(), now.col(place).sum(), 1);
    moments += pair * pair.transpose();
  }
  moments /= moments(2, 2);
  moments -= Eigen::Matrix3d(moments.col(2) * moments.row(2));
  const bool has_pattern =
      moments(0, 1) > least_correlation * std::sqrt(moments(0, 0) * moments(1, 1)) + 1e-6;
  return has_pattern && alike > least_alike * static_cast<double>(usable.size()) ? std::optional(gain)
                                                                                 : std::nullopt;
}

}  // namespace

GainCompensator::GainCompensator(const cv::Mat& first)
    : size_(first.size()), type_(first.type()), last_(samples_of(first)), lately_(last_) {}

GainCompensator::Samples GainCompensator::samples_of(const cv::Mat& image) {
  constexpr int side = 16;
  constexpr float darkest = 6;
  const bool is_deep = image.depth() == CV_16U;
  const float brightest = is_deep ? 64'000 : 247;
  Samples samples = Samples::Zero(3, side * side);
  if (std::min(image.rows, image.cols) < spot_px || (!is_deep && image.depth() != CV_8U)) {
    return samples;
  }
  for (int place = 0; place < samples.cols(); ++place) {
    const cv::Point corner((image.cols - spot_px) * (2 * (place % side) + 1) / (2 * side),
                           (image.rows - spot_px) * (2 * (place / side) + 1) / (2 * side));
    const Eigen::Array3f mean =
        is_deep ? spot_mean<std::uint16_t>(image, corner) : spot_mean<std::uint8_t>(image, corner);
    samples.col(place) = (mean > darkest && mean < brightest).select(mean, 1);
  }
  samples = samples.array().log();
  return samples;
}

cv::Mat GainCompensator::steadied(const cv::Mat& image) {
  constexpr float memory = 0.85F;
  if (image.empty() || image.size() != size_ || image.type() != type_) {
    return image;
  }
  const Samples now = samples_of(image);
  if (!now.isZero()) {  // In the dark it remembers the last light.
    std::optional<Eigen::Vector3f> change = common_gain(last_, now);
    change = change ? change : common_gain(lately_, now);
    if (change) {
      log_gain_ += *change;
      // The light that was there at first is the likeliest, and the errors of each switch would add up.
      log_gain_ *= log_gain_.cwiseAbs().maxCoeff() < noticed_log_gain ? 0 : 1;
      lately_ = now;
    }
    // Where a sample has jumped, something has come or gone, and its past says nothing of the light.
    lately_ =
        ((now - last_).array().abs() < noticed_log_gain).select(memory * lately_ + (1 - memory) * now, now);
    last_ = now;
  }
  if (log_gain_.isZero()) {
    return image;
  }
  const Eigen::Array3f factors = (-log_gain_).array().exp();
  cv::Mat result;
  cv::multiply(image, cv::Scalar(factors[0], factors[1], factors[2], 1), result);
  return result;
}

void GainCompensator::serialise(const Archive& archive) {
  archive.hint("last", last_);
  archive.hint("lately", lately_);
  archive.hint("log_gain", log_gain_);
}

}  // namespace limber::vision
