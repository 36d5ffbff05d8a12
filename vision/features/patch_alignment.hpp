#pragma once

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "vision/observation.hpp"

namespace limber::vision {

/// The grey values of the object in one frame, at several scales.
struct Pyramid {
  static constexpr int level_count = 3;

  /// Takes the region of a segmented frame, reusing memory. Without colour it is left empty.
  void build(const Observation& frame);

  struct Level {
    cv::Mat1f grey;    ///< Zero off the object, so that the background leaks into no coarser level.
    cv::Mat1f weight;  ///< How much of each pixel is object.
  };
  std::array<Level, level_count> levels;
  Eigen::Vector2d origin = Eigen::Vector2d::Zero();  ///< The frame's pixel at the corner of each level.
};

/// A spot of texture in an earlier frame.
struct Patch {
  const Pyramid* source = nullptr;
  Eigen::Vector2d pixel;
  Eigen::Matrix2d warp;  ///< From small offsets in the present frame to offsets in the source.
  double slack =
      0.02;  ///< A warp that is no farther than this from the identity is left out, which is faster.
};

struct PatchMatch {
  Eigen::Vector2d pixel;
  Eigen::Matrix2d covariance;  ///< In square pixels. Long along an edge, where a patch can slide.
};

/// Finds a patch near `guess` by Lucas and Kanade's method, from `coarsest_level` down, whatever its
/// brightness and contrast have become. Returns nothing if it is blank, or if nothing there looks like it.
[[nodiscard]] std::optional<PatchMatch> find_patch(const Patch& patch, const Pyramid& frame,
                                                   const Eigen::Vector2d& guess, int coarsest_level);

}  // namespace limber::vision
