#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace limber::vision {

/// How many pixels each numbered piece has; none for 0.
[[nodiscard]] std::vector<int> areas_of(const cv::Mat1i& pieces);

/// A pixel on an outline has a blend of colours that is like neither side, and passes for a new one. This
/// gives each to the side whose colour there it has more of.
[[nodiscard]] cv::Mat1b with_sharp_outline(cv::Mat1b mask, const cv::Mat3b& image);

/// Intersection over union.
[[nodiscard]] double overlap_of(const cv::Mat1b& one, const cv::Mat1b& other);

[[nodiscard]] cv::Mat1b widened(const cv::Mat1b& mask, int radius_px);

/// The pixels that are as near as any around them, and far before what lies beside them.
[[nodiscard]] cv::Mat1b crests_of(const cv::Mat1f& depth);

/// Numbers the parts of a mask that hang together in the image, and in depth where that is given.
[[nodiscard]] cv::Mat1i pieces_of(const cv::Mat1b& mask, const cv::Mat1f& depth = {});

/// The parts of a mask that have more pixels than this.
[[nodiscard]] cv::Mat1b pieces_above(const cv::Mat1b& mask, double area_px);

/// The piece nearest to a pixel, as 255. There must be one.
[[nodiscard]] cv::Mat1b piece_near(const cv::Mat1i& pieces, cv::Point pixel);

/// With the nearest known depth wherever it is missing.
[[nodiscard]] cv::Mat1f with_gaps_filled(const cv::Mat1f& depth);

}  // namespace limber::vision
