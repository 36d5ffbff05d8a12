#include <limber/vision/recording.hpp>
#include <opencv2/core.hpp>
#include <utility>

#include "vision/recordings/camera_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"

namespace limber {
namespace {

namespace fs = std::filesystem;

/// Depth that 16 bits cannot hold becomes unknown, since clipping it would put a wall at 65 m.
cv::Mat depth_in_mm(const Frame& frame) {
  cv::Mat exact_mm;
  frame.depth.convertTo(exact_mm, CV_32F,
                        frame.depth.depth() == CV_16U ? 1000 / frame.depth_counts_per_m : 1000);
  cv::patchNaNs(exact_mm);
  exact_mm.setTo(0, exact_mm > 65535);
  cv::Mat counts;
  exact_mm.convertTo(counts, CV_16U);
  return counts;
}

void add_picture(const fs::path& folder, std::size_t frame, const cv::Mat& picture) {
  fs::create_directories(folder);
  write_png(folder / frame_file_name(frame, ".png"), picture);
}

}  // namespace

RecordingWriter::RecordingWriter(fs::path folder) : folder_(std::move(folder)) {
  for (const char* part : {"color", "depth", "camera.yaml"}) {
    if (fs::exists(folder_ / part)) {
      reject(folder_ / part, "exists already. Remove it, or write the recording to another folder.");
    }
  }
  fs::create_directories(folder_);
}

void RecordingWriter::write(const Frame& frame) {
  if (frames_ == 0 && frame.camera.fx > 0) {
    write_camera(folder_ / "camera.yaml", frame.camera,
                 (frame.color.empty() ? frame.depth : frame.color).size());
  }
  if (!frame.color.empty()) {
    add_picture(folder_ / "color", frames_, frame.color);
  }
  if (!frame.depth.empty()) {
    add_picture(folder_ / "depth", frames_, depth_in_mm(frame));
  }
  ++frames_;
}

}  // namespace limber
