#pragma once

namespace limber::apps {

/// While one exists, the first Ctrl-C or SIGTERM only asks the run to stop. A second ends the process.
/// A closed pipe is an error of writing, and no signal.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  static void request_stop();
  [[nodiscard]] static bool stop_requested();
  static void throw_if_requested();

 private:
  using Handler = void (*)(int);
  Handler earlier_sigint_;
  Handler earlier_sigterm_;
  Handler earlier_sigpipe_;
  Handler earlier_sigxfsz_;  // A file that may grow no more is an error like a full disk.
};

}  // namespace limber::apps
