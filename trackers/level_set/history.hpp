#pragma once

#include "trackers/level_set/window.hpp"

namespace limber::tracking {

/// What earlier frames left on each cell of a window. It moves with the image.
struct History {
  static constexpr float odd = 0.25F;  ///< With more oddness, a cell does not pass for background.

  cv::Mat1f depth;    ///< The signed distance to the outline in cells, positive on the object.
  cv::Mat1f belief;   ///< From -1 to 1: how sure the last frame was that the cell is on the object.
  cv::Mat1f anchor;   ///< From -1 to 1: the user's mask, fading wherever the flow could not be trusted.
  cv::Mat1f oddness;  ///< From -1 to 1: has lately moved with the background, or against it.
  cv::Mat1f
      extent;  ///< From 0 to 1: was lately on the object. It moves with the whole, so it outlasts hiding.

  /// Of an outline that the user gave.
  [[nodiscard]] static History marked(const cv::Mat1f& depth);

  /// Takes in the level-set function that this frame ended with.
  void conclude(const cv::Mat1f& level);

  [[nodiscard]] History moved(const Window& from, const Window& to) const;

  /// On the next frame, given the flow from there back to this one. The extent is left to the caller.
  [[nodiscard]] History carried(const vision::Flow& flow) const;
};

}  // namespace limber::tracking
