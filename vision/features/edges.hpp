#pragma once

#include <opencv2/core.hpp>

namespace limber::vision {

/// How strong the edge at each pixel is, at the scale `blur_px`: 1 at the strongest, and 0 throughout a flat
/// image. `picture` has any depth and any channels, and may be a window of a larger one.
[[nodiscard]] cv::Mat1f edge_map(const cv::Mat& image, double blur_px);

/// Gradient vector flow (Xu and Prince 1998): the slope of `edges`, carried smoothly into flat parts so that
/// it points to an edge from afar and into hollows. More `smoothness` passes over weaker edges. Far from an
/// edge the vectors are short, and their direction is what counts.
[[nodiscard]] cv::Mat2f gradient_vector_flow(const cv::Mat1f& edges, float smoothness = 0.1F);

}  // namespace limber::vision
