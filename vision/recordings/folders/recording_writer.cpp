#include <fmt/ranges.h>

#include <limber/vision/recording.hpp>
#include <opencv2/core.hpp>
#include <utility>

#include "vision/recordings/calibration/camera_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/folders/layout.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/raw_stream.hpp"
#include "vision/recordings/text/text.hpp"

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

std::string timeline_head(bool are_times_assumed) {
  return fmt::format("# format_version: {}{}\nframe,time,x,y,z,qx,qy,qz,qw\n",
                     recordings::recording_format_version, are_times_assumed ? ", times: assumed" : "");
}

void add_image(const fs::path& folder, std::size_t frame, const cv::Mat& image, bool is_raw) {
  const char* const raw_ending = image.depth() == CV_32F ? ".tif" : image.channels() == 1 ? ".pgm" : ".ppm";
  fs::create_directories(folder);
  recordings::write_image(folder / recordings::frame_file_name(frame, is_raw ? raw_ending : ".png"), image);
}

}  // namespace

RecordingWriter::RecordingWriter(fs::path folder, Form form, bool are_times_assumed)
    : folder_(std::move(folder)), form_(form), are_times_assumed_(are_times_assumed) {
  for (const std::string_view part : recordings::recording_parts) {
    if (fs::exists(folder_ / part)) {
      recordings::reject(folder_ / part,
                         "exists already. Remove it, or write the recording to another folder.");
    }
  }
  std::error_code error;
  if (fs::create_directories(folder_, error); error) {
    recordings::reject(
        folder_,
        fmt::format("cannot hold a recording ({}). Name a folder that you can write to.", error.message()));
  }
}

void RecordingWriter::write(const Frame& frame, std::size_t number) {
  const bool is_raw = form_ == Form::raw;
  std::string rows;
  const double step_s = frame.time_s - std::exchange(given_time_s_, frame.time_s);
  time_s_ += frames_ == 0 ? 0 : step_s > 0 ? step_s : 1 / recordings::usual_fps;
  const fs::path timeline = folder_ / recordings::timeline_name;
  if (frames_ == 1 && step_s == 0 && frame.time_s == 0 &&
      !are_times_assumed_) {  // These frames have no times.
    recordings::write_bytes(timeline, recordings::replaced(recordings::read_bytes(timeline, 1),
                                                           timeline_head(false), timeline_head(true)));
  }
  if (frames_ == 0) {
    rows = timeline_head(are_times_assumed_);
    if (frame.camera.fx > 0) {
      recordings::write_camera(folder_ / "camera.yaml", frame.camera, frame.size(),
                               is_raw ? frame.depth_counts_per_m : 1000);
    }
  }
  frames_ = std::max(frames_, number);
  const Eigen::Vector3d position = frame.pose.translation();
  const Eigen::Quaterniond orientation(frame.pose.linear());
  rows += fmt::format("{},{},{},{}\n", frames_, time_s_, fmt::join(position, ","),
                      fmt::join(orientation.coeffs(), ","));
  // The row comes first, so that a crash leaves no image without one.
  recordings::write_bytes(timeline, rows, std::ios::app);
  if (!frame.color.empty()) {
    add_image(folder_ / "color", frames_, frame.color, is_raw);
  }
  if (!frame.depth.empty()) {
    add_image(folder_ / "depth", frames_, is_raw ? frame.depth : depth_in_mm(frame), is_raw);
  }
  ++frames_;
}

}  // namespace limber
