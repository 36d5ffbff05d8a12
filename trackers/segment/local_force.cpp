#include "trackers/segment/forces.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking::segmentation {
namespace {

cv::Mat1f picture_of(const shapes::Field& field) {
  return cv::Mat1f(field.values).reshape(1, field.grid.size.y());
}

/// Nearly a Gaussian, at a cost that does not grow with its width.
cv::Mat1f spread(const cv::Mat1f& values, double sigma_px) {
  const int side = 2 * static_cast<int>(std::sqrt(1.5) * sigma_px) + 1;
  cv::Mat1f result;
  cv::blur(values, result, {side, side});
  cv::blur(result, result, {side, side});
  return result;
}

/// How the colours near each pixel differ between a region and the rest.
struct LocalMeans {
  LocalMeans(const Channels& channels, const cv::Mat1b& region, double sigma_px)
      : squared_contrast(region.size(), 1e-30F), likeness(region.size(), 0) {
    constexpr float least_share = 1e-4F;
    const cv::Mat1f inside = cv::Mat1f(region) / 255;
    const cv::Mat1f share = cv::min(cv::max(spread(inside, sigma_px), least_share), 1 - least_share);
    for (const shapes::Field& channel : channels) {
      const cv::Mat1f values = picture_of(channel);
      const cv::Mat1f inner = spread(values.mul(inside), sigma_px) / share;
      const cv::Mat1f outer = spread(values.mul(1 - inside), sigma_px) / (1 - share);
      const cv::Mat1f contrast = inner - outer;
      squared_contrast += contrast.mul(contrast);
      likeness += contrast.mul(2 * values - inner - outer);
    }
    likeness /= squared_contrast;
  }

  cv::Mat1f squared_contrast;
  cv::Mat1f likeness;  ///< 1 for the inner mean, -1 for the outer.
};

class LocalForce final : public Force {
 public:
  explicit LocalForce(shapes::Field push) : push_(std::move(push)) {}

  [[nodiscard]] float outwards(const Eigen::Vector3f& point, const Eigen::Vector3f& /*normal*/,
                               float balloon) const override {
    return push_.at(point) + balloon;
  }

 private:
  shapes::Field push_;
};

}  // namespace

std::unique_ptr<Force> local_force(const Channels& channels, const shapes::Field& start) {
  constexpr double share_of_size = 0.12;  // A part of the object in one colour is about so large.
  constexpr double least_reach_px = 4;
  constexpr double least_ridge = 1.15;  // On an even slope of brightness it is 1.
  constexpr double pull = 1.5;          // At the full reach. It outweighs any colour before that.
  const cv::Mat1b region = picture_of(start) < 0;
  const double reach_px = std::max(share_of_size * std::sqrt(cv::countNonZero(region)), least_reach_px);
  cv::Mat1f outside_px;
  cv::Mat1f inside_px;
  cv::distanceTransform(~region, outside_px, cv::DIST_L2, cv::DIST_MASK_5);
  cv::distanceTransform(region, inside_px, cv::DIST_L2, cv::DIST_MASK_5);
  const cv::Mat1f distance_px = outside_px - inside_px;

  const auto contrast_at = [&](double offset_px) {
    cv::Mat1f contrast;
    cv::sqrt(LocalMeans(channels, distance_px < offset_px, reach_px / 2).squared_contrast, contrast);
    return cv::mean(contrast, cv::abs(distance_px - offset_px) <= 1)[0];
  };
  if (contrast_at(0) < least_ridge * std::max(contrast_at(reach_px), contrast_at(-reach_px))) {
    return nullptr;
  }
  const cv::Mat1f push = cv::min(cv::max(LocalMeans(channels, region, reach_px).likeness, -1), 1) -
                         pull / reach_px * distance_px;
  shapes::Field field(start.grid);
  std::copy(push.begin(), push.end(), field.values.begin());
  return std::make_unique<LocalForce>(std::move(field));
}

}  // namespace limber::tracking::segmentation
