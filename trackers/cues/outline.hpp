#pragma once

#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// Draws each vertex of a closed outline to where optical flow took it, so that it follows the material.
class FlowCue final : public Cue {
 public:
  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
};

/// Draws each vertex of a closed outline, along its normal, to the place that best parts the object's pixels
/// from the others and lies on an edge. With no such place in reach it acts as a balloon, which swells
/// inside the object and shrinks outside it.
class BorderCue final : public Cue {
 public:
  void match(const View& view, const Round& round, std::vector<Match>& matches) override;

 private:
  cv::Mat1f edges_;
};

}  // namespace limber::tracking
