#include "vision/flow/affine_motion.hpp"

#include <opencv2/core.hpp>
#include <vector>

#include "core/numbers.hpp"

namespace limber::vision {

cv::Vec2f AffineMotion::target_of(const cv::Vec2f& source) const {
  const cv::Matx22f adjugate(1 + terms(1, 1), -terms(0, 1), -terms(1, 0), 1 + terms(0, 0));
  return source - adjugate * at(source) / area_ratio();
}

float AffineMotion::area_ratio() const {
  return std::clamp((1 + terms(0, 0)) * (1 + terms(1, 1)) - terms(0, 1) * terms(1, 0), 0.5F, 2.F);
}

Flow AffineMotion::flow(cv::Size size) const {
  Flow steps(size);
  for (int y = 0; y < size.height; ++y) {
    cv::Vec2f* row = steps[y];
    const cv::Vec2f start = at({0, static_cast<float>(y)});
    const cv::Vec2f slope(terms(0, 0), terms(1, 0));
    for (int x = 0; x < size.width; ++x) {
      row[x] = start + slope * static_cast<float>(x);
    }
  }
  return steps;
}

std::optional<AffineMotion> dominant_motion(const Flow& flow, const cv::Mat1b& chosen) {
  constexpr double enough_samples = 200;
  constexpr std::size_t fewest_samples = 6;
  constexpr int rounds = 6;
  constexpr double least_scale_px = 0.05;
  const int stride = std::max(1, static_cast<int>(std::sqrt(cv::countNonZero(chosen) / enough_samples)));
  std::vector<cv::Point> pixels;
  cv::Vec2f centre;
  for (int y = stride / 2; y < flow.rows; y += stride) {
    for (int x = stride / 2; x < flow.cols; x += stride) {
      if (chosen(y, x) != 0) {
        pixels.emplace_back(x, y);
        centre += cv::Vec2f(x, y);
      }
    }
  }
  if (pixels.size() < fewest_samples) {
    return std::nullopt;
  }
  centre /= static_cast<float>(pixels.size());
  std::vector<float> values(pixels.size());
  const auto median = [&](const auto& value_at) {
    std::transform(pixels.begin(), pixels.end(), values.begin(), value_at);
    return quantile(values, 0.5);
  };
  AffineMotion motion = AffineMotion::shift({median([&](cv::Point pixel) { return flow(pixel)[0]; }),
                                             median([&](cv::Point pixel) { return flow(pixel)[1]; })});
  const auto miss = [&](cv::Point pixel) {
    return static_cast<float>(cv::norm(flow(pixel) - motion.at(cv::Vec2f(pixel.x, pixel.y))));
  };
  for (int round = 0; round < rounds; ++round) {
    const double scale = 1.5 * median(miss) + least_scale_px;
    cv::Matx33d normal = cv::Matx33d::diag({10, 10, 0});  // Pixels on one line give no slope across it.
    cv::Matx32d pull;
    for (const cv::Point& pixel : pixels) {
      const cv::Vec3d place(pixel.x - centre[0], pixel.y - centre[1], 1);
      const cv::Vec3d weighted = place * square(robust_weight(miss(pixel), scale));
      normal += weighted * place.t();
      pull += weighted * cv::Vec2d(flow(pixel)).t();
    }
    motion.terms = (normal.inv() * pull).t();
    for (int axis = 0; axis < 2; ++axis) {
      motion.terms(axis, 2) -= motion.terms(axis, 0) * centre[0] + motion.terms(axis, 1) * centre[1];
    }
  }
  return motion;
}

}  // namespace limber::vision
