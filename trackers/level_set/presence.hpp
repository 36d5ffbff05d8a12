#pragma once

#include "trackers/status/status_machine.hpp"

namespace limber::tracking {

/// What one frame shows of an object.
struct Detection {
  float area_px = 0;
  cv::Rect box;
  cv::Vec2f centre;    ///< In pixels.
  cv::Vec2f step_px;   ///< Since the last frame.
  float growth = 1;    ///< By how much its motion since then multiplies its area.
  float likeness = 1;  ///< How much its colours resemble the object's, from 0 to 1.
  float trust = 1;     ///< How well the flow carried it here, from 0 to 1.
};

/// Whether an object is in view, and where to look for it when it is not.
class Presence {
 public:
  /// The user marked the object.
  void marked(Detection detection);

  /// Whether the sighting is of the object. After a time out of view, it takes more to believe so.
  [[nodiscard]] bool believes(const Detection& detection) const;

  /// It was recognised somewhere else, in the frame that is about to be seen.
  void found_again(const Detection& guess);

  /// The whole image has moved by so much more than in the frame before.
  void jolted(const cv::Vec2f& by_px) { step_px_ += by_px; }

  void seen(const Detection& detection);
  void missed(cv::Size frame);

  /// The user says that it is covered, so missing it does not mean that it is lost.
  void covered() { share_ = 0; }

  [[nodiscard]] const Assessment& assessment() const { return assessment_; }
  [[nodiscard]] const Evidence& evidence() const { return evidence_; }
  [[nodiscard]] bool is_missing() const { return frames_missed_ > 0; }
  [[nodiscard]] float radius_px() const { return radius_px_; }  ///< Of a disc as large as it lately was.
  [[nodiscard]] const cv::Vec2f& centre() const { return centre_; }
  [[nodiscard]] const cv::Vec2f& step_px() const { return step_px_; }

  /// How much farther than usual to look for it.
  [[nodiscard]] float search_factor() const;

  /// How much of it shows, from 0 to 1.
  [[nodiscard]] float share() const { return frames_missed_ == 0 ? share_ : 0; }
  [[nodiscard]] bool is_whole() const { return share() > 0.95F && !is_emerging_; }

  /// How far it has probably gone since it was last whole, and the box that it would have now.
  [[nodiscard]] const cv::Vec2f& drift_px() const { return drift_px_; }
  [[nodiscard]] cv::Rect expected_box() const { return whole_box_ + cv::Point(cv::Point2f(drift_px_)); }

  void serialise(const Archive& archive);

 private:
  void conclude(const Evidence& evidence);

  StatusMachine status_;
  Evidence evidence_;
  Assessment assessment_;
  float usual_area_px_ = 0;
  float share_ = 1;  // Of the usual area, when it was last seen.
  float area_px_ = 0;
  float radius_px_ = 0;
  int frames_missed_ = 0;
  bool is_emerging_ = false;  // It was missing, and more of it has shown in every frame since.
  cv::Rect whole_box_;
  cv::Vec2f drift_px_;
  cv::Vec2f centre_;
  cv::Vec2f step_px_;
};

}  // namespace limber::tracking
