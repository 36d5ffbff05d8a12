#pragma once

#include <filesystem>
#include <limber/trackers/tracker.hpp>
#include <memory>

namespace limber::io {

class Sam2;

/// A promptable segmenter, for `Marks` and `KeyFrames`. Copies share it, also between threads.
class Network {
 public:
  /// From a folder that `scripts/network` has made. Throws InputError if that or ONNX Runtime cannot be
  /// loaded.
  explicit Network(const std::filesystem::path& folder, int threads = 1);

  [[nodiscard]] const Sam2& graphs() const { return *graphs_; }

 private:
  std::shared_ptr<const Sam2> graphs_;
};

/// Lets a network correct an outline when its tracker is in doubt, and find an outline or an object with
/// depth that is lost. For other kinds of object, and without colour, it does nothing.
class KeyFrames {
 public:
  /// Learns the objects from a frame and its results. If `is_live`, the network runs on a thread of its own,
  /// and its mask is carried to the frame at which it is ready.
  KeyFrames(Network network, const Frame& first, const std::vector<Result>& results,
            const TrackerOptions& options, bool is_live = false);
  KeyFrames(KeyFrames&&) noexcept;
  KeyFrames& operator=(KeyFrames&&) noexcept;
  ~KeyFrames();

  /// What `next.mask` should be when it is tracked, given the results of the frame before. That is its own
  /// mask if it has one, and for most frames none. Call it for each frame in turn.
  [[nodiscard]] cv::Mat mask_for(const Frame& next, const std::vector<Result>& latest);

 private:
  class Schedule;
  std::unique_ptr<Schedule> schedule_;
};

}  // namespace limber::io
