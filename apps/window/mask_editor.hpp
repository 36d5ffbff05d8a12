#pragma once

#include <deque>
#include <map>

#include "apps/track/marks.hpp"
#include "apps/window/screen.hpp"
#include "trackers/initialisation/marker.hpp"

namespace limber::apps {

/// The masks of the objects in one frame, as the user draws them with the mouse.
class MaskEditor {
 public:
  /// `image` is the frame at the window's size. With `labels` there are objects already, and a mark
  /// replaces the nearest. Otherwise each mark adds one.
  MaskEditor(const TrackSettings& settings, Frame frame, cv::Mat3b image, const cv::Mat1w& labels = {});

  /// Acts on the mouse, and on undoing.
  void handle(const UserEvent& event);

  [[nodiscard]] const cv::Mat1w& labels() const { return history_.back(); }
  [[nodiscard]] bool is_changed() const { return history_.size() > 1 || stroke_; }
  [[nodiscard]] cv::Mat3b view() const;

 private:
  void begin_step();
  void mark(cv::Point from, cv::Point to);
  void brush(cv::Point from, cv::Point to);
  [[nodiscard]] cv::Point in_frame(cv::Point shown) const;

  const TrackSettings& settings_;
  Frame frame_;
  cv::Mat3b image_;
  std::optional<tracking::Marker> marker_;  ///< Made when first needed, since a live image changes often.
  std::map<int, Mask> known_;
  std::deque<cv::Mat1w> history_;
  std::optional<UserEvent> stroke_;  ///< The press, while the button is held.
  cv::Point pointer_;
  int brush_label_ = 0;
  int brush_px_ = 8;  ///< Its radius in the window.
};

}  // namespace limber::apps
