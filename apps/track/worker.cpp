#include "apps/track/worker.hpp"

#include <unistd.h>

namespace limber::apps {

Worker::Worker(Priority priority)
    : thread_([this, priority](const std::stop_token& stop) {
        // On Linux this is for the one thread. Where it fails, the thread only competes on equal terms.
        [[maybe_unused]] const int niceness = nice(priority == Priority::low ? 10 : 0);
        run(stop);
      }) {}

void Worker::post(std::function<void()> task) {
  posted_.push_back(submit(std::move(task)));
}

void Worker::wait_until_left(std::size_t most) {
  // A finished task holds on to its frame for as long as its future lives.
  while (!posted_.empty() && (posted_.size() > most || is_ready(posted_.front()))) {
    std::future<void> first = std::move(posted_.front());
    posted_.pop_front();
    first.get();
  }
}

void Worker::push(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_one();
}

void Worker::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !tasks_.empty(); }) && !stop.stop_requested()) {
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace limber::apps
