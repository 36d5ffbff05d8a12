#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

namespace limber::apps {

/// A thread that runs tasks one after another. Those not begun when it is destroyed never run.
class Worker {
 public:
  /// A low one gives way to the tracker, whose delay a live user feels.
  enum class Priority { usual, low };

  explicit Worker(Priority priority = Priority::usual);

  /// The future holds what `task` returns or throws.
  template <typename Task>
  auto submit(Task task) {
    const auto packaged = std::make_shared<std::packaged_task<decltype(task())()>>(std::move(task));
    auto future = packaged->get_future();
    push([packaged] { (*packaged)(); });
    return future;
  }

  /// For a task without a result. One thread at a time may post and wait.
  void post(std::function<void()> task);

  /// Waits until no more than so many of the posted tasks are left, and throws what a finished one threw.
  void wait_until_left(std::size_t most);

 private:
  void push(std::function<void()> task);
  void run(const std::stop_token& stop);

  std::deque<std::future<void>> posted_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::function<void()>> tasks_;
  std::jthread thread_;
};

/// Whether `get` would return at once.
template <typename Value>
[[nodiscard]] bool is_ready(const std::future<Value>& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace limber::apps
