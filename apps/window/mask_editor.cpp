#include "apps/window/mask_editor.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "trackers/results/labels.hpp"

namespace limber::apps {

MaskEditor::MaskEditor(const TrackSettings& settings, Frame frame, cv::Mat3b image, const cv::Mat1w& labels)
    : settings_(settings),
      frame_(std::move(frame)),
      image_(std::move(image)),
      known_(labels.empty() ? std::map<int, Mask>() : tracking::masks_by_label(labels)),
      history_{labels.empty() ? cv::Mat1w(frame_.size(), 0) : labels} {}

void MaskEditor::handle(const UserEvent& event) {
  constexpr int widest_brush_px = 100;
  const cv::Point last = std::exchange(pointer_, event.pointer);
  if (event.action == UserAction::press) {
    stroke_ = event;
    if (event.tool != Tool::mark) {
      const std::map<int, Mask> objects = known_.empty() ? tracking::masks_by_label(labels()) : known_;
      const cv::Point pixel = in_frame(pointer_);
      brush_label_ = event.tool == Tool::erase ? 0
                     : objects.empty()         ? 1
                                               : tracking::nearest_label(objects, {pixel.x, pixel.y});
      begin_step();
      brush(pointer_, pointer_);
    }
  } else if (stroke_ && (event.action == UserAction::drag || event.action == UserAction::release)) {
    if (stroke_->tool != Tool::mark) {
      brush(last, pointer_);
    } else if (event.action == UserAction::release) {
      mark(stroke_->pointer, pointer_);
    }
    stroke_ = event.action == UserAction::release ? std::nullopt : stroke_;
  } else if (event.action == UserAction::wider || event.action == UserAction::narrower) {
    brush_px_ = std::clamp(event.action == UserAction::wider ? brush_px_ * 5 / 4 + 1 : brush_px_ * 4 / 5, 1,
                           widest_brush_px);
  } else {
    pointer_ = last;
    if (event.action == UserAction::undo && history_.size() > 1) {
      history_.pop_back();
    }
  }
}

void MaskEditor::begin_step() {
  constexpr std::size_t most_undone = 30;
  history_.push_back(labels().clone());
  if (history_.size() > most_undone) {
    history_.pop_front();
  }
}

/// A short drag is a click. One that finds no object is dropped.
void MaskEditor::mark(cv::Point from, cv::Point to) {
  constexpr int least_drag_px = 5;
  const cv::Rect box = cv::Rect(in_frame(from), in_frame(to)) + cv::Size(1, 1);
  const bool is_click = cv::norm(to - from) < least_drag_px || std::min(box.width, box.height) < 3;
  if (!marker_) {
    marker_.emplace(frame_, TrackerOptions{.object = settings_.object, .shape = settings_.shape_read});
  }
  cv::Mat1b object =
      marker_->object_of(is_click ? vision::Prompt{.on = {in_frame(from)}} : vision::Prompt{box}).mask;
  double label = 0;
  if (known_.empty()) {
    cv::minMaxLoc(labels(), nullptr, &label);
    ++label;
    object &= labels() == 0;
  } else {
    const cv::Point centre = (box.tl() + box.br()) / 2;
    label = tracking::nearest_label(known_, {centre.x, centre.y});
  }
  if (cv::countNonZero(object) > 0) {
    begin_step();
    history_.back().setTo(0, labels() == label).setTo(label, object);
  }
}

void MaskEditor::brush(cv::Point from, cv::Point to) {
  const int width_px = std::max(1, 2 * brush_px_ * labels().cols / image_.cols);
  cv::line(history_.back(), in_frame(from), in_frame(to), brush_label_, width_px);
}

cv::Mat3b MaskEditor::view() const {
  const std::array<cv::Scalar, 4> tints{{{191, 212, 45}, {250, 139, 167}, {36, 191, 251}, {133, 113, 251}}};
  cv::Mat1w shown;
  cv::resize(labels(), shown, image_.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  cv::Mat3b tinted = image_.clone();
  std::size_t count = 0;
  for (const auto& [label, mask] : tracking::masks_by_label(shown)) {
    cv::Mat(0.45 * image_(mask.box) + 0.55 * tints.at(count++ % tints.size()))
        .copyTo(tinted(mask.box), mask.pixels);
  }
  if (stroke_ && stroke_->tool == Tool::mark) {
    cv::rectangle(tinted, stroke_->pointer, pointer_, tints.front(), 2);
  } else if (pointer_ != cv::Point()) {
    cv::circle(tinted, pointer_, brush_px_, cv::Scalar::all(255), 1, cv::LINE_AA);
  }
  return tinted;
}

cv::Point MaskEditor::in_frame(cv::Point shown) const {
  return {std::clamp(shown.x * labels().cols / image_.cols, 0, labels().cols - 1),
          std::clamp(shown.y * labels().rows / image_.rows, 0, labels().rows - 1)};
}

}  // namespace limber::apps
