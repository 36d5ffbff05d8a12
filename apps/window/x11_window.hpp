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

/// A window that shows an image. OpenCV's would load all of Qt into every run, and abort without a screen.
/// One thread at a time may use it.
class X11Window {
 public:
  /// It opens when it is first given a size. Throws InputError if there is no screen.
  X11Window();
  X11Window(const X11Window&) = delete;
  X11Window& operator=(const X11Window&) = delete;
  ~X11Window();

  /// The size at which images of this size are shown, which suits the screen. It is the same in each call.
  cv::Size size_for(cv::Size image);

  void show(const cv::Mat3b& view);

  /// The next thing that the user does, if that is within `patience_ms`.
  [[nodiscard]] std::optional<UserEvent> wait(int patience_ms);

 private:
  struct Connection;  // Xlib's header defines macros such as Status and None, so it stays out of this one.
  std::unique_ptr<Connection> connection_;
  cv::Size size_;
};

}  // namespace limber::apps
