#pragma once

#include "trackers/level_set/history.hpp"
#include "vision/flow/affine_motion.hpp"

namespace limber::tracking {

/// Two frames in windows of one size, and the flow between them.
struct FramePair {
  vision::FlowFeatures before;
  vision::Planes now;
  vision::Flow forward;
  vision::Flow backward;
  cv::Vec2f object_guess;      ///< The backward step that the object was expected to make.
  cv::Vec2f background_guess;  ///< The same for the background.
};

/// How the object and the background moved. The maps are on the newer frame; motions lead back to the older.
struct Movement {
  vision::AffineMotion object;
  vision::AffineMotion background;
  History carried;
  cv::Mat1b band;  ///< The cells that the object may have reached.
  /// From 0 to 1: the flow holds both ways and explains the cell, so what it carried there is right.
  cv::Mat1f trust;
  /// The log of how much worse the background's motion explains the cell than its own flow does.
  cv::Mat1f unexplained;
  /// The log odds that the cell's flow is the object's and not the background's.
  cv::Mat1f affinity;
  /// From 0 to 1: the cell stays with the background although the object does not.
  cv::Mat1f left_behind;
  /// From 0 to 1: all motions are so alike that little is covered or revealed, and the flow errs very little.
  float calm = 0;
  /// The mismatch that the flow leaves around the outline.
  float rim_noise = 0;
};

/// The band reaches `reach` cells out from the carried outline.
[[nodiscard]] Movement movement_of(const FramePair& pair, const History& before, float reach);

/// Where the material at `cell` of the older frame is in the newer. It goes with the trusted flow on the
/// object around it, and where there is none, with the backward motion `whole`.
[[nodiscard]] cv::Vec2f follow_material(const cv::Vec2f& cell, const vision::AffineMotion& whole,
                                        const FramePair& pair, const Movement& movement);

}  // namespace limber::tracking
