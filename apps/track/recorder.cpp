#include "apps/track/recorder.hpp"

#include <fmt/core.h>

#include <limber/vision/mask_io.hpp>

#include "vision/recordings/files.hpp"

namespace limber::apps {

namespace fs = std::filesystem;

void Recorder::require_free(const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    recordings::reject(folder, "is in use, and a recording is never replaced. Give --record a new folder.");
  }
}

Recorder::Recorder(const fs::path& folder, const Frame& first, const cv::Mat& mask, bool are_times_assumed) {
  writers_.reserve(first.others.size() + 1);
  for (std::size_t camera = 1; camera <= first.others.size() + 1; ++camera) {
    writers_.emplace_back(camera == 1 ? folder : folder / fmt::format("camera_{}", camera),
                          RecordingWriter::Form::raw, are_times_assumed);
  }
  if (!mask.empty()) {
    write_mask(folder / "mask.png", mask);
  }
  add(first);
}

void Recorder::add(const Frame& frame) {
  constexpr std::size_t most_waiting = 60;
  worker_.post([this, frame] {
    writers_.front().write(frame);
    for (std::size_t other = 0; other < frame.others.size(); ++other) {
      if (Frame view = frame.others[other]; !view.depth.empty()) {
        view.time_s = frame.time_s;
        writers_[other + 1].write(view);
      }
    }
  });
  worker_.wait_until_left(most_waiting);
}

}  // namespace limber::apps
