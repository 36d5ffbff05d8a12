#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

namespace limber::vision {

/// Numbers that describe one pixel. Sixteen bytes are compared with sixteen thresholds in one instruction.
using PixelFeatures = std::array<std::uint8_t, 16>;

/// Tells an object's pixels from others by example, with extremely randomised trees (Geurts et al. 2006).
/// It grows in about a millisecond, so it can be grown afresh for each frame.
class PixelForest {
 public:
  /// Reorders the examples.
  PixelForest(std::span<PixelFeatures> object, std::span<PixelFeatures> others, cv::RNG& random);

  /// The share of the object among the examples that are like this pixel.
  [[nodiscard]] float probability(const PixelFeatures& pixel) const;

 private:
  static constexpr int tree_count = 8;
  static constexpr int depth = 9;
  static constexpr int leaf_count = 1 << depth;

  struct Question {
    std::uint8_t trait = 0;
    std::uint8_t threshold = 255;  // As it starts, it sends every pixel to the left.
  };

  /// A complete binary tree: the root is node 1, and the children of n are 2n and 2n + 1.
  struct Tree {
    std::array<Question, leaf_count> questions{};
    std::array<std::uint8_t, leaf_count> shares{};
  };

  [[nodiscard]] static Question best_question(std::span<const PixelFeatures> object,
                                              std::span<const PixelFeatures> others, cv::RNG& random);
  static void grow(Tree& tree, int node, std::span<PixelFeatures> object, std::span<PixelFeatures> others,
                   cv::RNG& random);

  std::vector<Tree> trees_;
};

}  // namespace limber::vision
