#include "apps/input/x11_window.hpp"

#include <algorithm>
#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>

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
    case XK_Escape:
      return UserAction::close;
    default:
      return UserAction::look;
  }
}

}  // namespace

struct X11Window::Connection {
  std::unique_ptr<Display, int (*)(Display*)> display{XOpenDisplay(nullptr), XCloseDisplay};
  Window window = 0;
  Atom close_request = 0;
};

X11Window::X11Window(const std::string& title, cv::Size picture)
    : connection_(std::make_unique<Connection>()) {
  constexpr double share_of_screen = 0.85;
  Display* const display = connection_->display.get();
  if (display == nullptr || XDefaultDepth(display, XDefaultScreen(display)) != screen_bits) {
    throw InputError(
        "--select finds no colour screen to open a window on. Set DISPLAY, or use --box, --click or --mask.");
  }
  const int screen = XDefaultScreen(display);
  const double zoom = share_of_screen * std::min(1.0 * XDisplayWidth(display, screen) / picture.width,
                                                 1.0 * XDisplayHeight(display, screen) / picture.height);
  size_ = {cvCeil(zoom * picture.width), cvCeil(zoom * picture.height)};
  const Window window =
      XCreateSimpleWindow(display, XDefaultRootWindow(display), 0, 0, size_.width, size_.height, 0, 0, 0);
  connection_->window = window;
  connection_->close_request = XInternAtom(display, "WM_DELETE_WINDOW", False);
  XSetWMProtocols(display, window, &connection_->close_request, 1);
  XStoreName(display, window, title.c_str());
  XSelectInput(display, window,
               ExposureMask | KeyPressMask | ButtonPressMask | ButtonReleaseMask | Button1MotionMask);
  XMapWindow(display, window);
}

X11Window::~X11Window() = default;

void X11Window::show(const cv::Mat3b& view) {
  Display* const display = connection_->display.get();
  const int screen = XDefaultScreen(display);
  cv::Mat pixels;
  cv::cvtColor(view, pixels, cv::COLOR_BGR2BGRA);
  XImage* const image = XCreateImage(display, XDefaultVisual(display, screen), screen_bits, ZPixmap, 0,
                                     pixels.ptr<char>(), view.cols, view.rows, 32, 0);
  XPutImage(display, connection_->window, XDefaultGC(display, screen), image, 0, 0, 0, 0, view.cols,
            view.rows);
  image->data = nullptr;  // It is OpenCV's to free.
  XDestroyImage(image);
}

UserEvent X11Window::wait() {
  Display* const display = connection_->display.get();
  XEvent event;
  XNextEvent(display, &event);
  while (event.type == MotionNotify && XCheckTypedEvent(display, MotionNotify, &event) != 0) {
    // Only the pointer's latest place is worth drawing.
  }
  if (event.type == MotionNotify) {
    return {UserAction::drag, {event.xmotion.x, event.xmotion.y}};
  }
  if ((event.type == ButtonPress || event.type == ButtonRelease) && event.xbutton.button == Button1) {
    return {event.type == ButtonPress ? UserAction::press : UserAction::release,
            {event.xbutton.x, event.xbutton.y}};
  }
  if (event.type == KeyPress) {
    return {action_of(XLookupKeysym(&event.xkey, 0))};
  }
  const bool is_closed =
      event.type == ClientMessage && static_cast<Atom>(event.xclient.data.l[0]) == connection_->close_request;
  return {is_closed ? UserAction::close : UserAction::look};
}

}  // namespace limber::apps
