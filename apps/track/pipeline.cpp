#include "apps/track/pipeline.hpp"

#include <utility>

namespace limber::apps {
namespace {

constexpr std::size_t queue_length = 3;

template <typename Value>
Value take_first(std::deque<std::future<Value>>& queue) {
  std::future<Value> first = std::move(queue.front());
  queue.pop_front();
  return first.get();
}

}  // namespace

Pipeline::Pipeline(FrameSource& source, Sink sink, int threads)
    : source_(source),
      sink_(std::move(sink)),
      reader_(own_threads(threads) >= 1 ? std::make_shared<Worker>() : nullptr),
      writer_(own_threads(threads) >= 2 ? std::make_shared<Worker>() : reader_) {}

std::optional<Frame> Pipeline::read() {
  if (!reader_) {
    return source_.next();
  }
  while (reads_.size() <= queue_length) {
    reads_.push_back(reader_->submit([this] { return source_.next(); }));
  }
  return take_first(reads_);
}

void Pipeline::write(const SceneFrame& frame) {
  if (caller_should_write()) {
    flush();
    sink_(frame);
  } else {
    writes_.push_back(writer_->submit([this, frame] { sink_(frame); }));
    wait_for_writes(queue_length);
  }
}

void Pipeline::wait_for_writes(std::size_t most_left) {
  while (writes_.size() > most_left) {
    take_first(writes_);
  }
}

/// A worker with both jobs that is behind with decoding would only keep the caller waiting.
bool Pipeline::caller_should_write() const {
  return !writer_ || (writer_ == reader_ && !reads_.empty() &&
                      reads_.front().wait_for(std::chrono::seconds(0)) != std::future_status::ready);
}

}  // namespace limber::apps
