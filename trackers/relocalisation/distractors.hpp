#pragma once

#include "trackers/observation/view.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// The pixels that segmentation takes for the object, but that cannot be it because it is elsewhere.
class Distractors {
 public:
  explicit Distractors(const vision::Observation& first) : camera_(first.camera) {}

  /// The view shows a sure fit, on a survey of the whole frame. The whole object would cover `area_px`. If it
  /// `may_grow`, what joins on to it is no look-alike.
  void learn(const View& view, double area_px, bool may_grow);

  /// What of them adjoins the model and was never seen apart from it, as a share of the object. It is more
  /// likely a part that the first frame did not show.
  [[nodiscard]] double attached_share() const { return attached_share_; }

  [[nodiscard]] bool are_near(const View& view) const;

  /// Makes clutter of what lies nearer to them than to the object as expected.
  [[nodiscard]] vision::Observation screened(const View& expected) const;

  /// Takes them out of a survey whose object pixels are 0 or 255, and follows those that have moved.
  void leave_out(vision::Observation& survey, const View& expected);

  void serialise(const Archive& archive);

 private:
  /// In video the window on the image moves.
  [[nodiscard]] cv::Mat1b marks_in(const vision::Observation& frame) const;

  cv::Mat1b marks_;  ///< Empty if there are none.
  Camera camera_;
  bool is_first_ = true;  ///< In a marked frame, what the mask leaves out is not the object.
  double attached_share_ = 0;
};

}  // namespace limber::tracking
