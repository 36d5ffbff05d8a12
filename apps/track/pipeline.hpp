#pragma once

#include <algorithm>
#include <limber/vision/recording.hpp>
#include <optional>

#include "apps/track/worker.hpp"
#include "io/results/scene.hpp"

namespace limber::apps {

/// Decodes a few frames ahead of the tracker and writes a few behind it, as far as `threads` allows: one
/// does everything in turn, a second decodes and writes, a third takes over the writing. Frames and errors
/// come in the same order whatever the number. A live source has its own thread, and is never read ahead.
class Pipeline {
 public:
  using Sink = std::function<void(const io::SceneFrame&)>;

  Pipeline(FrameSource& source, Sink sink, int threads, bool is_live);

  /// How many of `threads` the pipeline starts, beside the caller's.
  [[nodiscard]] static int own_threads(int threads) { return std::min(threads - 1, 2); }

  [[nodiscard]] std::optional<Frame> read();
  void write(const io::SceneFrame& frame);

  /// Waits until all is written.
  void flush();

 private:
  [[nodiscard]] bool caller_should_write() const;

  FrameSource& source_;
  Sink sink_;
  std::size_t most_unwritten_;
  bool has_large_frames_ = false;
  std::deque<std::future<std::optional<Frame>>> reads_;
  std::shared_ptr<Worker> reader_;
  std::shared_ptr<Worker> writer_;
};

}  // namespace limber::apps
