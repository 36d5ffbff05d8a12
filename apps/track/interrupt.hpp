#pragma once

namespace limber::apps {

/// While one exists, the first Ctrl-C or SIGTERM only asks the run to stop. A second ends the process.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard(InterruptGuard&&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  InterruptGuard& operator=(InterruptGuard&&) = delete;
  ~InterruptGuard();

  [[nodiscard]] static bool stop_requested();

 private:
  using Handler = void (*)(int);
  Handler earlier_sigint_;
  Handler earlier_sigterm_;
};

}  // namespace limber::apps
