#pragma once

#include "vision/segmentation/appearance_maps.hpp"

namespace limber::vision {

/// Improves a guess at an object's mask as GrabCut does (Rother, Kolmogorov and Blake 2004), with motion and
/// depth beside colour: it learns how the object and its surroundings look, cuts between them along edges,
/// and does so again. The object holds all of `sure`, and nothing of `banned`. It works on a window round the
/// guess, scaled to at most so many pixels.
[[nodiscard]] cv::Mat1b improved_by_cuts(const AppearanceMaps& maps, const cv::Mat1b& guess,
                                         const cv::Mat1b& sure, const cv::Mat1b& banned, double most_pixels);

}  // namespace limber::vision
