#pragma once

#include "trackers/level_set/presence.hpp"
#include "vision/features/template_detector.hpp"

namespace limber::tracking {

/// One frame of a video, as all objects read it.
struct VideoFrame {
  const vision::Normaliser& normaliser;
  const cv::Mat& image;
  cv::Vec2f jolt_px{};  ///< By how much more the whole has moved than in the frame before.
};

/// Whether an outline is still on the thing that was marked. The level set itself cannot tell, since it
/// learns the looks of whatever it is on.
class Identity {
 public:
  void marked(const VideoFrame& video_frame, const Mask& mask);

  [[nodiscard]] float likeness_at(const VideoFrame& video_frame, const cv::Vec2f& centre) const {
    return template_detector_.best_near(video_frame.normaliser, video_frame.image, centre).likeness;
  }

  /// Compares a proposed outline with the object as it last looked.
  void examine(const VideoFrame& video_frame, const Detection& detection);

  /// Whether that looks nothing like it; or enough like it to be learned from.
  [[nodiscard]] bool is_strange() const;
  [[nodiscard]] bool is_familiar() const;

  /// That of the outline, by which it competes with others.
  [[nodiscard]] double cost() const;

  /// Whether the frame should be swept. To be asked once a frame.
  [[nodiscard]] bool is_doubtful(bool is_missed);

  /// A mask somewhere else that is like the object, and how like it, from 0 to 1.
  [[nodiscard]] std::pair<Mask, float> sweep(const VideoFrame& video_frame, bool is_missed) const;

  /// Ends a frame.
  void learn(const VideoFrame& video_frame, const Presence& presence, const Mask& mask);

  void serialise(const Archive& archive);

 private:
  vision::TemplateDetector template_detector_;
  // Of the outline examined.
  float likeness_ = 1;
  float palette_ = 1;
  cv::Point2f centre_;
  float radius_px_ = 0;

  float usual_likeness_ = 0.7F;
  int age_ = 0;              ///< Of the thumbnail, in frames in which the object was tracked.
  int doubtful_frames_ = 0;  ///< On end.
};

}  // namespace limber::tracking
