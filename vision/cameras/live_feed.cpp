#include <condition_variable>
#include <limber/vision/cameras.hpp>
#include <mutex>
#include <thread>
#include <utility>

namespace limber {

struct LiveFeed::State {
  using Clock = std::chrono::steady_clock;

  State(FrameSource& source, std::function<bool()> cancelled)
      : is_cancelled(std::move(cancelled)),
        fps(source.fps()),
        time_source(source.time_source()),
        warnings(source.warnings()),
        thread([this, &source](const std::stop_token& stop) { capture(source, stop); }) {}

  void capture(FrameSource& source, const std::stop_token& stop) {
    std::optional<Clock::time_point> time_zero;
    std::exception_ptr failure;
    const std::stop_callback stop_waiting(stop, [&] { source.interrupt(); });
    try {
      while (std::optional<Frame> frame = stop.stop_requested() ? std::nullopt : source.next()) {
        const auto time =
            std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(frame->time_s));
        time_zero = time_zero.value_or(Clock::now() - time);
        const Clock::time_point due = source.arrival().value_or(*time_zero + time);
        std::unique_lock lock(mutex);
        changed.wait_until(lock, stop, due, [] { return false; });
        dropped += static_cast<std::size_t>(newest.has_value());
        newest = std::move(frame);
        newest_arrival = due;
        warnings = source.warnings();
        lock.unlock();
        changed.notify_all();
      }
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex);
    error = failure;
    warnings = source.warnings();
    has_ended = true;
    changed.notify_all();
  }

  std::function<bool()> is_cancelled;
  double fps;
  std::string_view time_source;
  std::optional<Clock::time_point> given_arrival;

  std::mutex mutex;  // Guards all below.
  std::condition_variable_any changed;
  std::optional<Frame> newest;
  Clock::time_point newest_arrival;
  std::size_t dropped = 0;
  std::vector<std::string> warnings;
  std::exception_ptr error;
  bool has_ended = false;

  std::jthread thread;
};

LiveFeed::LiveFeed(FrameSource& source, std::function<bool()> is_cancelled)
    : state_(std::make_unique<State>(source, std::move(is_cancelled))) {}

LiveFeed::~LiveFeed() = default;

std::optional<Frame> LiveFeed::next() {
  constexpr std::chrono::milliseconds patience(50);
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  while (!state.changed.wait_for(lock, patience, [&] { return state.newest || state.has_ended; })) {
    if (state.is_cancelled && state.is_cancelled()) {
      return std::nullopt;
    }
  }
  if (!state.newest && state.error) {
    std::rethrow_exception(state.error);
  }
  state.given_arrival = state.newest_arrival;
  return std::exchange(state.newest, std::nullopt);
}

std::string_view LiveFeed::time_source() const {
  return state_->time_source;
}

double LiveFeed::fps() const {
  return state_->fps;
}

std::vector<std::string> LiveFeed::warnings() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->warnings;
}

std::optional<std::chrono::steady_clock::time_point> LiveFeed::arrival() const {
  return state_->given_arrival;
}

std::size_t LiveFeed::dropped() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->dropped;
}

}  // namespace limber
