#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limber/error.hpp>
#include <limber/vision/recording.hpp>

#include "vision/recordings/camera_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"

namespace limber {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> list_images_if_present(const fs::path& folder) {
  std::error_code ignored;
  const bool absent = fs::symlink_status(folder, ignored).type() == fs::file_type::not_found;
  return absent ? std::vector<std::string>() : list_images(folder);
}

/// `color/`, `depth/` and `camera.yaml`. Pictures pair up by their place in natural order.
class FolderSource final : public FrameSource {
 public:
  FolderSource(const fs::path& folder, const RecordingOptions& options)
      : folder_(folder),
        options_(options),
        camera_file_(options.camera.empty() ? folder / "camera.yaml" : options.camera),
        color_names_(list_images_if_present(folder / "color")),
        depth_names_(list_images_if_present(folder / "depth")) {
    if (color_names_.empty() && depth_names_.empty()) {
      reject(folder, "has no pictures in color/ or depth/. Name the folder that holds those two.");
    }
    if (!color_names_.empty() && !depth_names_.empty() && color_names_.size() != depth_names_.size()) {
      reject(folder,
             fmt::format("has {} pictures in color/ but {} in depth/. They pair up in order, so remove "
                         "those without a partner.",
                         color_names_.size(), depth_names_.size()));
    }
    if (!options.camera.empty() || fs::exists(camera_file_)) {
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
      frame.color = read(read_color, folder_ / "color" / color_names_[position_]);
    }
    if (!depth_names_.empty()) {
      frame.depth = read(read_depth, folder_ / "depth" / depth_names_[position_]);
    }
    frame.depth_counts_per_m = options_.depth_counts_per_m;
    frame.camera = calibration_.camera;
    frame.time_s = static_cast<double>(position_++) / options_.fps;
    return frame;
  }

  [[nodiscard]] std::optional<std::size_t> frame_count() const override {
    return std::max(color_names_.size(), depth_names_.size());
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
  RecordingOptions options_;
  fs::path camera_file_;
  std::vector<std::string> color_names_;
  std::vector<std::string> depth_names_;
  Calibration calibration_;
  fs::path first_file_;
  cv::Size size_;
  std::size_t position_ = 0;
};

void require_positive(double value, std::string_view what) {
  if (!std::isfinite(value) || value <= 0) {
    throw InputError(fmt::format("{} is {}. Give a positive number.", what, value));
  }
}

}  // namespace

std::unique_ptr<FrameSource> open_recording(const fs::path& path, const RecordingOptions& options) {
  require_positive(options.fps, "the frame rate");
  require_positive(options.depth_counts_per_m, "the depth scale");
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    reject(path, fmt::format("cannot be opened as a recording ({}). Name a folder with color/, depth/ and "
                             "camera.yaml.",
                             error ? error.message() : "it is a file"));
  }
  return std::make_unique<FolderSource>(path, options);
}

}  // namespace limber
