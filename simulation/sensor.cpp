#include "simulation/sensor.hpp"

#include <opencv2/imgproc.hpp>

namespace limber::simulation {
namespace {

/// Noise that is alike over about `grain_px`, with a standard deviation of 1 at the grains' centres.
cv::Mat1f grains(cv::Size size, int grain_px, cv::RNG& random) {
  cv::Mat1f noise(size.height / grain_px + 1, size.width / grain_px + 1);
  random.fill(noise, cv::RNG::NORMAL, 0, 1);
  cv::resize(noise, noise, size);
  return noise;
}

}  // namespace

cv::Mat3b sense_color(const cv::Mat3b& exact, cv::RNG& random) {
  constexpr double blur_px = 0.6;
  constexpr int noise_levels = 4;
  cv::Mat3b color;
  cv::GaussianBlur(exact, color, {3, 3}, blur_px);
  cv::Mat noise(exact.size(), CV_8SC3);
  random.fill(noise, cv::RNG::UNIFORM, -noise_levels, noise_levels + 1);
  cv::add(color, noise, color, cv::noArray(), CV_8U);
  return color;
}

cv::Mat1w sense_depth(const cv::Mat1f& exact_m, cv::RNG& random) {
  constexpr float noise_at_1_m = 2.2e-3F;
  constexpr float speck_threshold = 1.9F;  // Leaves about one pixel in two hundred without depth.
  constexpr float baseline_m = 0.03F;      // From the camera to the projector, which is on its left.
  const cv::Mat1f noise = grains(exact_m.size(), 2, random);
  const cv::Mat1f specks = grains(exact_m.size(), 4, random);
  const float disparity_at_1_m = baseline_m * static_cast<float>(exact_m.cols);
  cv::Mat1w depth_mm(exact_m.size());
  for (int v = 0; v < exact_m.rows; ++v) {
    float lit_up_to = 0;  // The projector's columns so far. A point in one of them lies behind another.
    for (int u = 0; u < exact_m.cols; ++u) {
      const float z = exact_m(v, u);
      const float projector_column = static_cast<float>(u) + disparity_at_1_m / z;
      const bool is_hole = projector_column < lit_up_to + 0.5F || specks(v, u) > speck_threshold;
      lit_up_to = std::max(lit_up_to, projector_column);
      depth_mm(v, u) =
          is_hole ? 0 : cv::saturate_cast<ushort>(1000 * (z + noise_at_1_m * z * z * noise(v, u)));
    }
  }
  return depth_mm;
}

}  // namespace limber::simulation
