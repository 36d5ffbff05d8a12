#pragma once

#include <Eigen/Core>
#include <vector>

#include "vision/observation.hpp"

namespace limber::vision {

/// Knows spots of a surface's print, and finds them again with no guess at where they are: however they are
/// turned or tilted, and from either side. A spot is three rings of colours, laid on the surface that depth
/// shows, so that distance and slant make no difference.
class KeypointMap {
 public:
  struct Detection {
    int place = 0;  ///< Which of those that it was made with.
    Eigen::Vector3d point;
  };

  /// `places` lie on the object in `first`, in its camera's frame.
  KeypointMap(const Observation& first, const Eigen::Matrix3Xd& places);

  /// Those spots among a frame's object pixels that lie as far from their neighbours as they did at first.
  [[nodiscard]] std::vector<Detection> find_in(const Observation& frame) const;

  static constexpr int rings = 3;
  static constexpr int spokes = 16;
  using Rings = Eigen::Matrix<float, spokes, 3 * rings>;  ///< A column for each channel of each ring.

 private:
  struct Spot {
    int place = 0;
    Eigen::Vector3d point;
    Rings colours;
  };

  double radius_m_ = 0;
  std::vector<Spot> spots_;
};

}  // namespace limber::vision
