#include "apps/track/pipeline.hpp"

#include <utility>

namespace limber::apps {
namespace {

constexpr std::size_t queue_length = 3;
constexpr std::size_t live_queue_length = 30;  // A disk that stalls for a second must not cost a frame.

/// A few such frames with their results would take as much memory as tracking does.
bool is_large(const Frame& frame) {
  constexpr int most_pixels = 6'000'000;
  return frame.size().area() > most_pixels;
}

}  // namespace

Pipeline::Pipeline(FrameSource& source, Sink sink, int threads, bool is_live)
    : source_(source),
      sink_(std::move(sink)),
      most_unwritten_(is_live ? live_queue_length : queue_length),
      reader_(!is_live && own_threads(threads) >= 1 ? std::make_shared<Worker>() : nullptr),
      writer_(is_live                     ? std::make_shared<Worker>(Worker::Priority::low)
              : own_threads(threads) >= 2 ? std::make_shared<Worker>()
                                          : reader_) {}

std::optional<Frame> Pipeline::read() {
  if (!reader_) {
    return source_.next();
  }
  while (reads_.size() <= (has_large_frames_ ? 1 : queue_length)) {
    reads_.push_back(reader_->submit([this] { return source_.next(); }));
  }
  std::future<std::optional<Frame>> first = std::move(reads_.front());
  reads_.pop_front();
  return first.get();
}

void Pipeline::write(const io::SceneFrame& frame) {
  has_large_frames_ = is_large(frame.input);
  if (has_large_frames_ || caller_should_write()) {
    flush();
    sink_(frame);
  } else {
    writer_->post([this, frame] { sink_(frame); });
    writer_->wait_until_left(most_unwritten_);
  }
}

void Pipeline::flush() {
  if (writer_) {
    writer_->wait_until_left(0);
  }
}

/// A worker with both jobs that is behind with decoding would only keep the caller waiting.
bool Pipeline::caller_should_write() const {
  return !writer_ || (writer_ == reader_ && !reads_.empty() && !is_ready(reads_.front()));
}

}  // namespace limber::apps
