#include "trackers/observation/fading.hpp"

#include "core/archive.hpp"
#include "vision/observation.hpp"

namespace limber::tracking {
namespace {

constexpr double least_contrast_in_spreads = 5;

/// Medians, in each channel, of the objects that are tracked and of the ground round them.
struct Levels {
  cv::Scalar ground;
  cv::Scalar contrast;
  cv::Scalar spread;  ///< Of the ground, between its quartiles.

  [[nodiscard]] bool stand_out() const {
    return cv::norm(contrast) > least_contrast_in_spreads * std::max(cv::norm(spread), 1.0);
  }
};

Levels levels_of(const cv::Mat& image, const std::vector<Result>& objects) {
  constexpr std::size_t most_objects = 50;
  constexpr double samples_each = 500;
  Levels levels;
  for (int channel = 0; channel < std::min(image.channels(), 3); ++channel) {
    std::vector<uchar> inner;
    std::vector<uchar> outer;
    for (std::size_t index = 0; index < objects.size(); index += 1 + objects.size() / most_objects) {
      const auto& [frame, own, pixels] = objects[index].mask;
      if (objects[index].status != Status::tracked || own.empty()) {
        continue;
      }
      const cv::Rect box = vision::grown(own, std::min(own.width, own.height) / 3 + 2) & cv::Rect({}, frame);
      const int stride = 1 + static_cast<int>(std::sqrt(box.area() / samples_each));
      for (int v = box.y; v < box.br().y; v += stride) {
        for (int u = box.x; u < box.br().x; u += stride) {
          const bool is_inside = own.contains({u, v}) && pixels(v - own.y, u - own.x) != 0;
          (is_inside ? inner : outer).push_back(image.ptr(v, u)[channel]);
        }
      }
    }
    if (!inner.empty() && !outer.empty()) {
      levels.ground[channel] = quantile(outer, 0.5);
      levels.contrast[channel] = quantile(inner, 0.5) - levels.ground[channel];
      levels.spread[channel] = quantile(outer, 0.75) - quantile(outer, 0.25);
    }
  }
  return levels;
}

}  // namespace

std::optional<Fading> Fading::of(const cv::Mat& first, const std::vector<Result>& objects) {
  const Levels levels = levels_of(first, objects);
  const bool glows =
      std::min({levels.contrast[0], levels.contrast[1], levels.contrast[2]}) >= -cv::norm(levels.spread);
  return glows && levels.stand_out() ? std::optional(Fading(levels.ground, levels.contrast)) : std::nullopt;
}

cv::Mat Fading::restored(const cv::Mat& image) const {
  constexpr double noticed_share = 0.97;
  if (share_ > noticed_share) {
    return image;
  }
  cv::Mat table(1, 256, image.type());
  for (int value = 0; value < table.cols; ++value) {
    for (int channel = 0; channel < image.channels(); ++channel) {
      table.ptr(0, value)[channel] =
          cv::saturate_cast<uchar>(ground_[channel] + (value - ground_[channel]) / share_);
    }
  }
  cv::Mat result;
  cv::LUT(image, table, result);
  return result;
}

/// A sudden change, or one of the ground or of the hue, is more likely an outline that has gone wrong.
void Fading::learn(const cv::Mat& image, const std::vector<Result>& objects) {
  constexpr double most_change = 0.25;
  const Levels now = levels_of(image, objects);
  const double tolerance = most_change * share_ * cv::norm(contrast_);
  if (now.stand_out() && cv::norm(now.contrast - share_ * contrast_) < tolerance &&
      cv::norm(now.ground - ground_) < tolerance) {
    share_ = std::min(now.contrast.dot(contrast_) / contrast_.dot(contrast_), 1.0);
  }
}

void Fading::serialise(const Archive& archive) {
  archive.hint("share", share_);
  archive.require(share_ > 0, "share");
}

}  // namespace limber::tracking
