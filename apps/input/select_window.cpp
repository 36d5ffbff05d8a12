#include "apps/input/select_window.hpp"

#include <algorithm>
#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>
#include <optional>

#include "apps/input/x11_window.hpp"

namespace limber::apps {
namespace {

const cv::Scalar mark_color(191, 212, 45);

/// The marks so far, and the picture as it is shown: scaled to the screen, with their objects tinted.
class Sketch {
 public:
  Sketch(const cv::Mat3b& picture, cv::Size size) : picture_(picture) {
    cv::resize(picture, views_.emplace_back(), size, 0, 0, cv::INTER_AREA);
  }

  /// A drag on the screen. A short one is a click. One that finds no object is dropped.
  void add(cv::Point from, cv::Point to) {
    constexpr int least_drag_px = 5;
    const cv::Rect box = cv::Rect(in_picture(from), in_picture(to)) + cv::Size(1, 1);
    const bool is_click = cv::norm(to - from) < least_drag_px || std::min(box.width, box.height) < 3;
    const Mark mark = is_click ? Mark(in_picture(from), cv::Size()) : box;
    cv::Mat1b object;
    cv::resize(object_of(mark, picture_), object, view().size(), 0, 0, cv::INTER_AREA);
    if (cv::countNonZero(object) > 0) {
      cv::Mat3b tinted = view().clone();
      cv::Mat(0.5 * view() + 0.5 * mark_color).copyTo(tinted, object);
      views_.push_back(tinted);
      marks_.push_back(mark);
    }
  }

  void undo() {
    if (!marks_.empty()) {
      marks_.pop_back();
      views_.pop_back();
    }
  }

  [[nodiscard]] const cv::Mat3b& view() const { return views_.back(); }
  [[nodiscard]] const std::vector<Mark>& marks() const { return marks_; }

 private:
  [[nodiscard]] cv::Point in_picture(cv::Point shown) const {
    return {std::clamp(shown.x * picture_.cols / view().cols, 0, picture_.cols - 1),
            std::clamp(shown.y * picture_.rows / view().rows, 0, picture_.rows - 1)};
  }

  cv::Mat3b picture_;
  std::vector<cv::Mat3b> views_;
  std::vector<Mark> marks_;
};

}  // namespace

std::vector<Mark> select_with_mouse(const cv::Mat3b& picture) {
  X11Window window("limber: click each object or drag a box around it. Backspace undoes, Enter starts.",
                   picture.size());
  Sketch sketch(picture, window.size());
  std::optional<cv::Point> drag_start;
  for (;;) {
    const auto [action, pointer] = window.wait();
    if (action == UserAction::press) {
      drag_start = pointer;
    } else if (action == UserAction::release && drag_start) {
      sketch.add(*drag_start, pointer);
      drag_start.reset();
    } else if (action == UserAction::undo) {
      sketch.undo();
    } else if (action == UserAction::accept && !sketch.marks().empty()) {
      return sketch.marks();
    } else if (action == UserAction::close) {
      throw InputError("--select was closed. Mark the object and press Enter to start.");
    }
    cv::Mat3b view = sketch.view().clone();
    if (drag_start && action == UserAction::drag) {
      cv::rectangle(view, *drag_start, pointer, mark_color, 2);
    }
    window.show(view);
  }
}

}  // namespace limber::apps
