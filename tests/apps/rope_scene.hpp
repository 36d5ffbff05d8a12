#pragma once

#include <Eigen/Core>
#include <map>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "tests/scratch_folder.hpp"

namespace limber::test {

struct Run {
  int status = 0;
  std::string messages;
};

/// A recording of two wavy ropes that slide down a table, in a scratch folder: recording/, and mask.png,
/// which marks the upper rope alone.
class RopeScene : public ScratchFolder {
 public:
  static constexpr int frames = 6;
  using Row = std::map<std::string, std::string>;

  RopeScene();

  /// The true pixel of the point that lies `along` a rope, from 0 to 1. Rope 0 is the upper.
  static Eigen::Vector2d pixel(int rope, double along, int frame);

  /// The true mask, with these values on the two ropes.
  static cv::Mat mask(int frame, int upper, int lower);

  void write_picture(const std::string& name, const cv::Mat& picture) const;

  /// Runs `limber track recording` in the folder. `--object rope --mask mask.png --out out` are the defaults.
  Run track(std::vector<std::string> flags = {}) const;

  /// The rows of a CSV file that has no quotes.
  std::vector<Row> table(const std::string& name) const;

  /// Every file below `folder`, with its content.
  std::map<std::string, std::string> snapshot(const std::string& folder) const;
};

}  // namespace limber::test
