#include <fmt/core.h>

#include <algorithm>

#include "vision/recordings/camera_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/sources.hpp"
#include "vision/recordings/text.hpp"

namespace limber {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type() != fs::file_type::not_found;
}

std::vector<std::string> list_frames(const fs::path& folder, const fs::path& not_a_frame) {
  std::vector<std::string> names = is_present(folder) ? list_images(folder) : std::vector<std::string>();
  std::error_code ignored;
  if (fs::equivalent(folder / not_a_frame.filename(), not_a_frame, ignored)) {
    std::erase(names, not_a_frame.filename().string());
  }
  return names;
}

/// `color/`, `depth/` and `camera.yaml`, or pictures alone. They pair up by their place in natural order.
class FolderSource final : public FrameSource {
 public:
  FolderSource(const fs::path& folder, const RecordingOptions& options)
      : folder_(folder),
        color_folder_(is_present(folder / "color") || is_present(folder / "depth") ? folder / "color"
                                                                                   : folder),
        options_(options),
        camera_file_(options.camera.empty() ? folder / "camera.yaml" : options.camera),
        color_names_(list_frames(color_folder_, options.not_a_frame)) {
    if (options.with_depth) {
      depth_names_ = list_frames(folder / "depth", options.not_a_frame);
    }
    if (color_names_.empty() && depth_names_.empty()) {
      reject(folder, options.with_depth
                         ? "has no pictures in color/ or depth/. Name the folder that holds those two."
                         : "has no pictures, of its own or in color/. Name the folder that holds them.");
    }
    if (!color_names_.empty() && !depth_names_.empty() && color_names_.size() != depth_names_.size()) {
      reject(folder,
             fmt::format("has {} pictures in color/ but {} in depth/. They pair up in order, so remove "
                         "those without a partner.",
                         color_names_.size(), depth_names_.size()));
    }
    if (!options.camera.empty() || (options.with_depth && fs::exists(camera_file_))) {
      calibration_ = read_camera(camera_file_);
    } else if (!depth_names_.empty()) {
      reject(camera_file_,
             "is missing, and depth cannot be used without the camera's intrinsics. Put them there as ROS "
             "calibration YAML, or name such a file with --camera.");
    }
  }

  std::optional<Frame> next() override {
    if (position_ == frame_count()) {
      return std::nullopt;
    }
    Frame frame;
    if (!color_names_.empty()) {
      frame.color = read(read_color, color_folder_ / color_names_[position_]);
    }
    if (!depth_names_.empty()) {
      frame.depth = read(read_depth, folder_ / "depth" / depth_names_[position_]);
      if (frame.color.depth() == CV_16U) {
        frame.color.convertTo(frame.color, CV_8U, 1.0 / 257);
      }
    }
    frame.depth_counts_per_m = options_.depth_counts_per_m;
    frame.camera = calibration_.camera;
    frame.time_s = static_cast<double>(position_++) / fps();
    return frame;
  }

  [[nodiscard]] std::optional<std::size_t> frame_count() const override {
    return std::max(color_names_.size(), depth_names_.size());
  }

  [[nodiscard]] double fps() const override { return options_.fps.value_or(usual_fps); }

  [[nodiscard]] std::vector<std::string> frame_names() const override {
    return color_names_.empty() ? depth_names_ : color_names_;
  }

  /// The only picture, if that is a TIFF file, whose pages are then what the user means.
  [[nodiscard]] std::optional<fs::path> lone_stack() const {
    const bool is_lone = depth_names_.empty() && color_names_.size() == 1 &&
                         lower_case(fs::path(color_names_.front()).extension().string()).starts_with(".tif");
    return is_lone ? std::optional(color_folder_ / color_names_.front()) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    if (!calibration_.has_distortion) {
      return {};
    }
    return {
        camera_file_.string() +
        ": limber does not undo lens distortion, so positions are off toward the picture's edges. Rectify "
        "the pictures first if that matters."};
  }

 private:
  cv::Mat read(cv::Mat (&decode)(const fs::path&), const fs::path& file) {
    cv::Mat image = decode(file);
    if (first_file_.empty()) {
      first_file_ = file;
      size_ = image.size();
      if (!calibration_.size.empty() && calibration_.size != size_) {
        reject(camera_file_,
               fmt::format("is for {} pictures, but {} is {}. Give the intrinsics for that size.",
                           to_string(calibration_.size), file.string(), to_string(size_)));
      }
    }
    if (image.size() != size_) {
      reject(file,
             fmt::format("is {}, but {} is {}. Give all pictures one size, with depth aligned to colour.",
                         to_string(image.size()), first_file_.string(), to_string(size_)));
    }
    return image;
  }

  fs::path folder_;
  fs::path color_folder_;
  RecordingOptions options_;
  fs::path camera_file_;
  std::vector<std::string> color_names_;
  std::vector<std::string> depth_names_;
  Calibration calibration_;
  fs::path first_file_;
  cv::Size size_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> open_folder(const fs::path& folder, const RecordingOptions& options) {
  auto source = std::make_unique<FolderSource>(folder, options);
  if (const std::optional<fs::path> stack = source->lone_stack()) {
    return open_stack(*stack, options);
  }
  return source;
}

}  // namespace limber
