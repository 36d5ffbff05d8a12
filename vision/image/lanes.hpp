#pragma once

#include <opencv2/core/hal/intrin.hpp>

// Arithmetic on OpenCV's SIMD types. Its older versions have operators for it, and its newer only functions.
namespace limber::vision::lanes {

#if CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 9
inline cv::v_float32x4 v_add(const cv::v_float32x4& a, const cv::v_float32x4& b) {
  return a + b;
}
inline cv::v_float32x4 v_sub(const cv::v_float32x4& a, const cv::v_float32x4& b) {
  return a - b;
}
inline cv::v_float32x4 v_mul(const cv::v_float32x4& a, const cv::v_float32x4& b) {
  return a * b;
}
inline cv::v_float32x4 v_div(const cv::v_float32x4& a, const cv::v_float32x4& b) {
  return a / b;
}
inline cv::v_uint8x16 v_gt(const cv::v_uint8x16& a, const cv::v_uint8x16& b) {
  return a > b;
}
#else
using cv::v_add, cv::v_div, cv::v_gt, cv::v_mul, cv::v_sub;
#endif

}  // namespace limber::vision::lanes
