#include "apps/track/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace limber::apps {
namespace {

std::atomic<bool> interrupted = false;

void request_stop(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

InterruptGuard::InterruptGuard()
    : earlier_sigint_(std::signal(SIGINT, request_stop)),
      earlier_sigterm_(std::signal(SIGTERM, request_stop)) {}

InterruptGuard::~InterruptGuard() {
  std::signal(SIGINT, earlier_sigint_);
  std::signal(SIGTERM, earlier_sigterm_);
  interrupted = false;
}

bool InterruptGuard::stop_requested() {
  return interrupted;
}

}  // namespace limber::apps
