#pragma once

#include <limber/trackers/tracker.hpp>
#include <string>
#include <vector>

#include "tests/common/covering.hpp"

namespace limber::test {

/// A patterned ellipse, or a worm that is a stretch of a circle, as it lies in one frame.
struct Actor {
  static constexpr double long_radius = 26;
  static constexpr double short_radius = 18;
  static constexpr double worm_length = 80;

  bool is_worm = false;
  cv::Point2d centre;
  double turn_rad = 0;
  double change = 0;  ///< Stretches an ellipse by this share, and bends a worm by this many radians more.
  int label = 1;

  /// The pixel of the material that lies `along` the actor and `across` it, in pixels from its middle.
  [[nodiscard]] Eigen::Vector2d pixel(double along, double across = 0) const;
};

/// A frame with its exact labels.
struct Take {
  Frame frame;
  cv::Mat1w labels;
};

/// Films actors at 200x150 in 8-bit colour, before a mottled wall, with noise that `index` seeds.
[[nodiscard]] Take film(const std::vector<Actor>& actors, int index);

/// One kind of object in video with one of its models.
struct VideoTrial {
  TrackerOptions options;

  [[nodiscard]] std::string name() const { return options.object + " with model " + options.model; }
  /// Landmarks have their own points, which a test would have to know.
  [[nodiscard]] bool takes_queries() const { return options.object != "landmarks"; }

  /// Learned looks hold for images like those that they were learned from.
  [[nodiscard]] bool has_looks() const {
    const auto* learned = std::get_if<LearnedShape>(&options.shape);
    return learned != nullptr && !learned->looks.empty();
  }

  [[nodiscard]] bool is_curve() const { return options.object == "curve"; }

  /// The least overlap with the truth of a good mask. On a worm, one pixel is a seventh of the width.
  [[nodiscard]] double good_overlap() const { return is_curve() ? 0.65 : 0.85; }

  /// An actor of this kind that drifts, turns and changes its shape from frame to frame.
  [[nodiscard]] Actor actor(int index) const;
};

/// Makes the calling test case run once for every row of the recipes that needs no depth.
[[nodiscard]] VideoTrial each_video_trial(Coverage coverage = Coverage::thinned);

[[nodiscard]] double overlap_with(const Result& result, const Take& take);

}  // namespace limber::test
