#include "apps/window/viewer.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "apps/track/interrupt.hpp"
#include "io/overlay/overlay.hpp"
#include "trackers/results/labels.hpp"

namespace limber::apps {
namespace {

constexpr int idle_patience_ms = 100;
constexpr std::string_view tools_hint =
    "Click or drag: mark   Shift: paint   Right button: erase   Wheel: brush   Backspace: undo";

}  // namespace

Viewer::Viewer(TrackSettings settings) : settings_(std::move(settings)) {}

cv::Mat3b Viewer::image_of(const Frame& frame, const std::vector<Result>& objects) {
  const cv::Size size = window_->size_for(frame.size());
  cv::Mat3b image;
  cv::resize(background_.draw(frame, objects), image, size, 0, 0,
             2 * size.width < frame.size().width ? cv::INTER_AREA : cv::INTER_LINEAR);
  return image;
}

/// Shows the sketch, and applies what the user does up to the first key that is not the sketch's.
UserAction Viewer::edit(MaskEditor& editor, std::string_view hint, int patience_ms) {
  cv::Mat3b view = editor.view();
  io::draw_caption(view, std::string(hint), io::Corner::top);
  io::draw_caption(view, std::string(tools_hint), io::Corner::bottom);
  window_->show(view);
  std::optional<UserEvent> event = window_->wait(patience_ms);
  while (!event && patience_ms > 0 && !InterruptGuard::stop_requested()) {
    event = window_->wait(patience_ms);
  }
  for (; event; event = window_->wait(0)) {
    if (event->action >= UserAction::accept) {
      return event->action;
    }
    editor.handle(*event);
  }
  return InterruptGuard::stop_requested() ? UserAction::close : UserAction::look;
}

cv::Mat Viewer::select(Frame& frame, const std::function<std::optional<Frame>()>& newer) {
  std::optional<MaskEditor> editor(std::in_place, settings_, frame, image_of(frame));
  for (bool is_moving = static_cast<bool>(newer);;) {
    const UserAction action =
        edit(*editor, "Mark the object, then press Enter", is_moving ? 0 : idle_patience_ms);
    if (action == UserAction::accept && cv::countNonZero(editor->labels()) > 0) {
      return io::as_first_mask(editor->labels());
    }
    if (action == UserAction::cancel || action == UserAction::close) {
      throw InputError("--select was closed. Mark the object and press Enter to start.");
    }
    const std::optional<Frame> next = newer && !editor->is_changed() ? newer() : std::nullopt;
    is_moving = next.has_value();
    if (next) {
      frame = *next;
      editor.emplace(settings_, frame, image_of(frame));
    }
  }
}

cv::Mat Viewer::correct(const io::SceneFrame& frame) {
  cv::Mat1w labels = tracking::label_image(frame.results, frame.input.size());
  // What is lost has no pixels, but must be there to be chosen.
  for (const Result& result : frame.results) {
    if (cv::countNonZero(labels == result.label) == 0 && !result.points.empty()) {
      const cv::Point last = vision::nearest_pixel(result.points[result.points.size() / 2].pixel);
      labels(std::clamp(last.y, 0, labels.rows - 1), std::clamp(last.x, 0, labels.cols - 1)) = result.label;
    }
  }
  MaskEditor editor(settings_, frame.input, image_of(frame.input, frame.results), labels);
  const std::string hint = fmt::format(
      "Paused at frame {}   Space: go on, with your corrections   Escape: without", frame.input.index);
  UserAction action = UserAction::look;
  while (action == UserAction::look) {
    action = edit(editor, hint, idle_patience_ms);
  }
  if (action == UserAction::close) {
    InterruptGuard::request_stop();
  }
  return action <= UserAction::pause && editor.is_changed() ? editor.labels() : cv::Mat1w();
}

/// Returns the last key that matters while tracking.
UserAction Viewer::draw(const io::Scene& scene, const io::SceneFrame& frame) {
  constexpr double rating_s = 0.5;
  if (since_rated_.seconds() > rating_s || frame.place == 0) {
    rate_ = static_cast<double>(frame.place - std::exchange(rated_at_, frame.place)) / since_rated_.seconds();
    since_rated_ = {};
  }
  cv::Mat3b view = image_of(frame.input, frame.results);
  io::draw_overlay(view, scene, frame);
  std::string pace = fmt::format("{:.0f} frames/s", rate_);
  if (frame.latency_ms) {
    pace += fmt::format("   latency {:.0f} ms   {} dropped", *frame.latency_ms, frame.dropped);
  }
  io::draw_caption(view, pace + "   Teal: seen   Amber: hidden   Space: pause and correct   Q: stop",
                   io::Corner::bottom);
  window_->show(view);
  UserAction wish = UserAction::look;
  while (const std::optional<UserEvent> event = wish == UserAction::look ? window_->wait(0) : std::nullopt) {
    wish = event->action >= UserAction::pause ? event->action : wish;
  }
  return wish;
}

cv::Mat Viewer::show(const io::Scene& scene, const io::SceneFrame& frame) {
  if (drawing_.valid() && !is_ready(drawing_)) {
    return {};
  }
  const UserAction wish = drawing_.valid() ? drawing_.get() : UserAction::look;
  if (wish == UserAction::pause) {
    return correct(frame);
  }
  if (wish != UserAction::look) {
    InterruptGuard::request_stop();
  }
  drawing_ = worker_.submit([this, scene, frame] { return draw(scene, frame); });
  return {};
}

}  // namespace limber::apps
