#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>

namespace limber::apps {

enum class UserAction { look, press, drag, release, undo, accept, close };

struct UserEvent {
  UserAction action = UserAction::look;
  cv::Point pointer{};
};

/// A window that shows a picture. OpenCV's would load all of Qt into every run, and abort without a screen.
class X11Window {
 public:
  /// The window has the shape of `picture`, at a size that suits the screen. Throws InputError without one.
  X11Window(const std::string& title, cv::Size picture);
  X11Window(const X11Window&) = delete;
  X11Window(X11Window&&) = delete;
  X11Window& operator=(const X11Window&) = delete;
  X11Window& operator=(X11Window&&) = delete;
  ~X11Window();

  [[nodiscard]] cv::Size size() const { return size_; }
  void show(const cv::Mat3b& view);
  [[nodiscard]] UserEvent wait();

 private:
  struct Connection;  // Xlib's header defines macros such as Status and None, so it stays out of this one.
  std::unique_ptr<Connection> connection_;
  cv::Size size_;
};

}  // namespace limber::apps
