#include <poll.h>

#include <algorithm>
#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>

#include "apps/window/screen.hpp"
#include "core/entry.hpp"

// These come last, since their macros would break the headers above.
#include <X11/Xlib.h>
#include <X11/Xutil.h>

namespace limber::apps {
namespace {

constexpr int screen_bits = 24;

UserAction action_of(KeySym key) {
  switch (key) {
    case XK_Return:
    case XK_KP_Enter:
      return UserAction::accept;
    case XK_BackSpace:
      return UserAction::undo;
    case XK_space:
      return UserAction::pause;
    case XK_Escape:
      return UserAction::cancel;
    case XK_q:
      return UserAction::close;
    default:
      return UserAction::look;
  }
}

UserEvent event_of(const XButtonEvent& button) {
  const cv::Point pointer(button.x, button.y);
  const bool is_press = button.type == ButtonPress;
  if (button.button > Button3) {
    return {!is_press                  ? UserAction::look
            : button.button == Button4 ? UserAction::wider
                                       : UserAction::narrower,
            pointer};
  }
  const bool erases = button.button == Button3 || (button.state & ControlMask) != 0;
  const bool paints = button.button == Button2 || (button.state & ShiftMask) != 0;
  return {is_press ? UserAction::press : UserAction::release, pointer,
          erases   ? Tool::erase
          : paints ? Tool::paint
                   : Tool::mark};
}

class X11Window final : public Screen {
 public:
  X11Window();
  cv::Size size_for(cv::Size image) override;
  void show(const cv::Mat3b& view) override;
  std::optional<UserEvent> wait(int patience_ms) override;

 private:
  std::unique_ptr<Display, int (*)(Display*)> display_{XOpenDisplay(nullptr), XCloseDisplay};
  Window window_ = 0;
  Atom close_request_ = 0;
  cv::Size size_;
};

X11Window::X11Window() {
  Display* const display = display_.get();
  if (display == nullptr || XDefaultDepth(display, XDefaultScreen(display)) != screen_bits) {
    throw InputError(
        "there is no display to open a window on. Set DISPLAY, or leave out --show, and in place of --select "
        "use --box, --click or --mask.");
  }
}

cv::Size X11Window::size_for(cv::Size image) {
  constexpr double share_of_screen = 0.85;
  constexpr double wanted_side_px = 960;  // A small image is enlarged to this.
  if (!size_.empty()) {
    return size_;
  }
  Display* const display = display_.get();
  const int screen = XDefaultScreen(display);
  const double zoom = std::min({share_of_screen * XDisplayWidth(display, screen) / image.width,
                                share_of_screen * XDisplayHeight(display, screen) / image.height,
                                std::max(1.0, wanted_side_px / std::max(image.width, image.height))});
  size_ = {cvCeil(zoom * image.width), cvCeil(zoom * image.height)};
  const Window window =
      XCreateSimpleWindow(display, XDefaultRootWindow(display), 0, 0, size_.width, size_.height, 0, 0, 0);
  window_ = window;
  close_request_ = XInternAtom(display, "WM_DELETE_WINDOW", False);
  XSetWMProtocols(display, window, &close_request_, 1);
  XSizeHints fixed{};
  fixed.flags = PMinSize | PMaxSize;
  fixed.min_width = fixed.max_width = size_.width;
  fixed.min_height = fixed.max_height = size_.height;
  XSetWMNormalHints(display, window, &fixed);
  XStoreName(display, window, "limber");
  XSelectInput(display, window,
               ExposureMask | KeyPressMask | ButtonPressMask | ButtonReleaseMask | ButtonMotionMask);
  XMapWindow(display, window);
  return size_;
}

void X11Window::show(const cv::Mat3b& view) {
  Display* const display = display_.get();
  const int screen = XDefaultScreen(display);
  cv::Mat pixels;
  cv::cvtColor(view, pixels, cv::COLOR_BGR2BGRA);
  XImage* const image = XCreateImage(display, XDefaultVisual(display, screen), screen_bits, ZPixmap, 0,
                                     pixels.ptr<char>(), view.cols, view.rows, 32, 0);
  XPutImage(display, window_, XDefaultGC(display, screen), image, 0, 0, 0, 0, view.cols, view.rows);
  image->data = nullptr;  // It is OpenCV's to free.
  XDestroyImage(image);
  XFlush(display);
}

std::optional<UserEvent> X11Window::wait(int patience_ms) {
  Display* const display = display_.get();
  pollfd socket{.fd = XConnectionNumber(display), .events = POLLIN, .revents = 0};
  if (XPending(display) == 0 && (poll(&socket, 1, patience_ms) <= 0 || XPending(display) == 0)) {
    return std::nullopt;
  }
  XEvent event;
  XNextEvent(display, &event);
  if (event.type == MotionNotify) {
    return UserEvent{UserAction::drag, {event.xmotion.x, event.xmotion.y}};
  }
  if (event.type == ButtonPress || event.type == ButtonRelease) {
    return event_of(event.xbutton);
  }
  if (event.type == KeyPress) {
    return UserEvent{action_of(XLookupKeysym(&event.xkey, 0))};
  }
  const bool is_closed =
      event.type == ClientMessage && static_cast<Atom>(event.xclient.data.l[0]) == close_request_;
  return UserEvent{is_closed ? UserAction::close : UserAction::look};
}

}  // namespace

std::unique_ptr<Screen> open_screen() {
  return std::make_unique<X11Window>();
}

LIMBER_ENTRY(open_screen);

}  // namespace limber::apps
