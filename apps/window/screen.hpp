#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>

namespace limber::apps {

/// Those from `accept` on end or interrupt something, each more firmly than the one before.
enum class UserAction { look, press, drag, release, wider, narrower, undo, accept, pause, cancel, close };

/// What a button of the mouse is held for.
enum class Tool { mark, paint, erase };

struct UserEvent {
  UserAction action = UserAction::look;
  cv::Point pointer{};
  Tool tool = Tool::mark;  ///< Of a press.
};

/// A window that shows an image, and opens when it is first given a size. One thread at a time may use it.
class Screen {
 public:
  virtual ~Screen() = default;

  /// The size at which images of this size are shown, which suits the screen. It is the same in each call.
  virtual cv::Size size_for(cv::Size image) = 0;

  virtual void show(const cv::Mat3b& view) = 0;

  /// The next thing that the user does, if that is within `patience_ms`.
  [[nodiscard]] virtual std::optional<UserEvent> wait(int patience_ms) = 0;
};

/// Through Xlib: OpenCV's window would load all of Qt, and abort without a screen. Throws InputError if there
/// is none.
[[nodiscard]] std::unique_ptr<Screen> open_screen();

}  // namespace limber::apps
