#pragma once

#include <limber/vision/recording.hpp>

#include "apps/track/worker.hpp"

namespace limber::apps {

/// `--record`: writes each frame as it came, on a thread of its own. Further cameras get folders of their
/// own, and so do masks. Grippers get a table.
class Recorder {
 public:
  /// Throws InputError if the folder is in use.
  static void require_free(const std::filesystem::path& folder);

  Recorder(const std::filesystem::path& folder, const Frame& first, const cv::Mat& mask,
           bool are_times_assumed);

  /// Waits only if the disk is seconds behind.
  void add(const Frame& frame);
  void flush() { worker_.wait_until_left(0); }

 private:
  void write_annotations(const Frame& frame, std::size_t number) const;

  std::filesystem::path folder_;
  std::size_t first_index_;
  std::vector<RecordingWriter> writers_;
  Worker worker_{Worker::Priority::low};
};

}  // namespace limber::apps
