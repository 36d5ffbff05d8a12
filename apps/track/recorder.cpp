#include "apps/track/recorder.hpp"

#include <fmt/ranges.h>

#include <limber/vision/mask_io.hpp>

#include "vision/recordings/files.hpp"

namespace limber::apps {

namespace fs = std::filesystem;

void Recorder::require_free(const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    recordings::reject(folder, "is in use, and a recording is never replaced. Give --record a new folder.");
  }
}

Recorder::Recorder(const fs::path& folder, const Frame& first, const cv::Mat& mask, bool are_times_assumed)
    : folder_(folder), first_index_(first.index) {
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

void Recorder::write_annotations(const Frame& frame, std::size_t number) const {
  if (!frame.mask.empty()) {
    fs::create_directory(folder_ / "masks");
    write_mask(folder_ / "masks" / recordings::frame_file_name(number, ".png"), frame.mask);
  }
  for (const Gripper& gripper : frame.grippers) {
    const fs::path table = folder_ / "grippers.csv";
    recordings::write_bytes(
        table,
        fmt::format(
            "{}{},{},{},{}\n", fs::exists(table) ? "" : "frame,id,x,y,z,qx,qy,qz,qw\n", number, gripper.id,
            fmt::join(gripper.position, ","),
            gripper.orientation ? fmt::format("{}", fmt::join(gripper.orientation->coeffs(), ",")) : ",,,"),
        std::ios::app);
  }
}

void Recorder::add(const Frame& frame) {
  constexpr std::size_t most_waiting = 60;
  worker_.post([this, frame, number = frame.index - first_index_] {
    writers_.front().write(frame, number);
    write_annotations(frame, number);
    for (std::size_t other = 0; other < frame.others.size(); ++other) {
      if (Frame view = frame.others[other]; !view.depth.empty()) {
        view.time_s = frame.time_s;
        writers_[other + 1].write(view, number);
      }
    }
  });
  worker_.wait_until_left(most_waiting);
}

}  // namespace limber::apps
