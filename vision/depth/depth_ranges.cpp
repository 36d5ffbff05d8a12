#include "vision/depth/depth_ranges.hpp"

#include <opencv2/imgproc.hpp>

namespace limber::vision {

DepthRanges::DepthRanges(cv::Size image, DepthRange everywhere)
    : nearest_((image.height + cell_px - 1) / cell_px, (image.width + cell_px - 1) / cell_px,
               everywhere.nearest),
      farthest_(nearest_.size(), everywhere.farthest) {}

DepthRanges DepthRanges::widened(double margin_m, const Observation& frame) const {
  const double distance_m = std::max(cv::mean(farthest_, farthest_ > 0)[0], 1e-3);
  const int cells =
      std::min(nearest_int(margin_m / frame.pixel_size_m(distance_m) / cell_px) + 1, nearest_.cols);
  const cv::Mat1b neighbourhood = cv::Mat1b::ones(2 * cells + 1, 2 * cells + 1);
  DepthRanges wider(cv::Size(0, 0));
  cv::erode(nearest_, wider.nearest_, neighbourhood);
  cv::dilate(farthest_, wider.farthest_, neighbourhood);
  wider.nearest_ -= margin_m + 3 * frame.depth_noise_m(distance_m);
  wider.farthest_ += margin_m + 3 * frame.depth_noise_m(distance_m);
  return wider;
}

}  // namespace limber::vision
