#pragma once

#include <Eigen/Core>

#include "tests/apps/workplace.hpp"

namespace limber::test {

/// A recording of two wavy ropes that slide down a table, in a scratch folder: recording/, and mask.png,
/// which marks the upper rope alone.
class RopeScene : public Workplace {
 public:
  static constexpr int frames = 6;

  RopeScene();

  /// The true pixel of the point that lies `along` a rope, from 0 to 1. Rope 0 is the upper.
  static Eigen::Vector2d pixel(int rope, double along, int frame);

  /// The true mask, with these values on the two ropes.
  static cv::Mat mask(int frame, int upper, int lower);

  /// Runs `limber track recording` in the folder. `--object rope --mask mask.png --out out` are the defaults.
  Run track(std::vector<std::string> flags = {}) const;
};

}  // namespace limber::test
