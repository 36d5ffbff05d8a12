#pragma once

#include <limber/trackers/result.hpp>
#include <optional>

#include "trackers/estimation/stage_timer.hpp"
#include "trackers/level_set/appearance.hpp"
#include "trackers/level_set/identity.hpp"
#include "trackers/level_set/keyframe.hpp"
#include "trackers/level_set/movement.hpp"
#include "trackers/level_set/presence.hpp"
#include "trackers/level_set/shape_prior.hpp"
#include "trackers/relocalisation/relocaliser.hpp"
#include "trackers/status/outline_audit.hpp"
#include "vision/flow/optical_flow.hpp"

namespace limber::tracking {

/// One object's level set from frame to frame. A frame takes `propose`, then `settle` once all objects have
/// proposed; `adopt` may follow.
class Region {
 public:
  /// The object that `mask` marks. Where `labels` has anything else, there are other objects.
  Region(const VideoFrame& video_frame, const Mask& mask, const cv::Mat1w& labels);

  /// Starts again from a mask that is known to be right.
  void adopt(const VideoFrame& video_frame, const Mask& mask, const cv::Mat1w& labels);

  /// Finds the outline in the next frame as if there were no other object.
  /// Returns whether it was found afresh, so that nothing links it with the last frame.
  bool propose(const VideoFrame& video_frame, const std::optional<ShapePrior>& prior, StageTimer& timer);

  /// Gives up the cells where `rivals`, the highest level of any other object, is above its own, and learns
  /// from the rest. An empty map means that there is no other object near.
  void settle(const VideoFrame& video_frame, const cv::Mat1f& rivals);

  /// Proposes a mask and a step that were found otherwise.
  void overrule(const Mask& mask, const cv::Vec2f& step_px);

  /// Takes it as known that nothing of the object shows in the proposed frame.
  void hide();

  /// Where the material at `pixel` of the last frame is in the proposed one. Only before `settle`.
  [[nodiscard]] cv::Vec2f follow(const cv::Vec2f& pixel) const;

  /// How far a pixel is inside the settled outline. Negative outside.
  [[nodiscard]] float depth_px(const cv::Vec2f& pixel) const;

  /// The pixels around the proposed outline.
  [[nodiscard]] const cv::Rect& claim() const { return claim_; }

  [[nodiscard]] const Window& window() const { return now_; }
  [[nodiscard]] const cv::Mat1f& level() const { return level_; }  ///< On `window`: positive on the object.
  [[nodiscard]] Mask mask() const { return now_.mask_of(level_); }
  [[nodiscard]] const Presence& presence() const { return presence_; }

  [[nodiscard]] double expected_overlap() const { return audit_.expected_overlap(); }

  /// Between frames. One that is read has no `level` until it has proposed.
  void serialise(const Archive& archive);

 private:
  class OutlineSearch;

  [[nodiscard]] float reach_px() const;
  [[nodiscard]] std::vector<vision::PixelFeatures> traits_around(const vision::FlowFeatures& features,
                                                                 const cv::Vec2f& centre) const;
  void outline(const VideoFrame& video_frame, const std::optional<ShapePrior>& prior, StageTimer& timer);
  void follow_jolt(const VideoFrame& video_frame);
  void start_at(const VideoFrame& video_frame, const Mask& guess);
  [[nodiscard]] bool is_missed(const Detection& detection) const;
  void look(const VideoFrame& video_frame, StageTimer& timer);
  void renew_anchor(const VideoFrame& video_frame);
  [[nodiscard]] cv::Vec2f step_px(const vision::AffineMotion& motion, const cv::Vec2f& cell) const;
  [[nodiscard]] Detection detection() const;
  void learn(const cv::Mat1b& foreign);
  void move_on(const VideoFrame& video_frame, const cv::Mat1b& foreign, float margin_px);

  double most_cells_ = 0;
  Window before_;
  Window now_;
  vision::FlowPyramid pyramid_;  // Of `before_`.
  History trace_;                // On `before_`.
  FramePair pair_;
  Movement movement_;
  std::vector<vision::PixelFeatures> traits_;
  cv::Mat1f likeness_;  // The log odds by appearance.
  cv::Mat1f level_;
  cv::Rect claim_;
  Appearance appearance_;
  std::optional<Keyframe> keyframe_;
  int frames_since_anchored_ = 0;
  Presence presence_;
  Identity identity_;
  Relocaliser relocaliser_;
  OutlineAudit audit_;
  bool is_guessed_ = false;  // Whether `trace_` is.
  cv::Vec2f background_step_px_;
};

}  // namespace limber::tracking
