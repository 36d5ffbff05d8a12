#include "apps/track/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace limber::apps {
namespace {

std::atomic<bool> interrupted = false;

void on_signal(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

InterruptGuard::InterruptGuard()
    : earlier_sigint_(std::signal(SIGINT, on_signal)),
      earlier_sigterm_(std::signal(SIGTERM, on_signal)),
      earlier_sigpipe_(std::signal(SIGPIPE, SIG_IGN)),
      earlier_sigxfsz_(std::signal(SIGXFSZ, SIG_IGN)) {}

InterruptGuard::~InterruptGuard() {
  std::signal(SIGINT, earlier_sigint_);
  std::signal(SIGTERM, earlier_sigterm_);
  std::signal(SIGPIPE, earlier_sigpipe_);
  std::signal(SIGXFSZ, earlier_sigxfsz_);
  interrupted = false;
}

void InterruptGuard::request_stop() {
  interrupted = true;
}

void InterruptGuard::throw_if_requested() {
  if (interrupted) {
    throw std::runtime_error("interrupted");
  }
}

bool InterruptGuard::stop_requested() {
  return interrupted;
}

}  // namespace limber::apps
