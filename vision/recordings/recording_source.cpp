#include "vision/recordings/recording_source.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limber/error.hpp>
#include <opencv2/core.hpp>
#include <span>
#include <utility>

#include "vision/recordings/calibration/camera_file.hpp"
#include "vision/recordings/calibration/plausibility.hpp"
#include "vision/recordings/calibration/pose_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {
namespace {

void require_positive(std::optional<double> value, std::string_view what) {
  if (value && !(std::isfinite(*value) && *value > 0)) {
    throw InputError(fmt::format("{} is {}. Give a positive number.", what, *value));
  }
}

}  // namespace

RecordingSource::RecordingSource(RawStream stream, RecordingOptions options)
    : stream_(std::move(stream)), options_(std::move(options)), lazy_frames_(std::move(stream_.lazy_frames)) {
  require_positive(options_.fps, "the frame rate");
  require_positive(options_.depth_counts_per_m, "the depth scale");
  if (!stream_.refusal.empty()) {
    reject(stream_.path, stream_.refusal);
  }
  if (stream_.sampling.slices > 1 && !options_.slice_spacing_px && !stream_.sampling.slice_spacing_px) {
    reject(stream_.path, "does not say how far apart its slices are. Give --slice-spacing.");
  }
  if (!options_.camera.empty() && !stream_.has_read_camera) {
    read_camera(options_.camera).calibrate(stream_);
  }
  const double own_fps = stream_.fps ? *stream_.fps : lazy_frames_.fps();
  fps_ = options_.fps.value_or(own_fps);
  stream_.time_source = options_.fps && !stream_.is_live ? time_sources::given : stream_.time_source;
  if (const LazyFrame* const first = lazy_frames_.peek()) {
    // A folder's frame 0 may be one that has no partner.
    period_ = {first->time_s - static_cast<double>(first->frame.value_or(0)) / own_fps,
               static_cast<double>(std::max<std::size_t>(stream_.count.value_or(1), 1) - 1) / own_fps};
  }
  if (!options_.pose.empty()) {
    poses_ = read_poses(options_.pose, period_, *stream_.warnings);
    stream_.has_poses = true;
  }
  first_ = read();
  if (!first_ && position_ > 0 && (options_.start || options_.end)) {
    reject(stream_.path, "has no frame from --start to --end. `limber info` tells how long it is.");
  }
  if (!first_) {
    reject(stream_.path,
           "has no frame that can be decoded. It is empty, cut short or damaged: check that the program that "
           "made it can play it.");
  }
}

std::optional<Frame> RecordingSource::next() {
  return first_ ? std::exchange(first_, std::nullopt) : read();
}

/// The next frame of the stretch.
std::optional<LazyFrame> RecordingSource::take() {
  while (!has_ended_) {
    std::optional<LazyFrame> lazy_frame = lazy_frames_.take();
    arrival_ = std::chrono::steady_clock::now();
    has_ended_ = !lazy_frame;
    if (lazy_frame) {
      const bool is_first = position_ == 0;
      latest_ = instant_of(*lazy_frame);
      position_ = latest_.frame + 1;
      has_ended_ = options_.end && beyond(*options_.end) > 0 && !is_first;
      if (!has_ended_ && !(options_.start && beyond(*options_.start) < 0)) {
        return lazy_frame;
      }
    }
  }
  return std::nullopt;
}

std::optional<Frame> RecordingSource::read() {
  std::optional<LazyFrame> lazy_frame;
  try {
    lazy_frame = take();
    std::optional<Frame> frame = lazy_frame ? decode(*lazy_frame) : std::nullopt;
    if (frame) {
      frame->time_s = latest_.time_s;
      frame->index = latest_.frame;
      frame->pose = (poses_             ? poses_(latest_)
                     : lazy_frame->pose ? lazy_frame->pose()
                                        : Eigen::Isometry3d::Identity()) *
                    stream_.mount;
      for (Gripper& gripper : frame->grippers) {
        const Eigen::Isometry3d to_world = frame->pose * stream_.mount.inverse();
        gripper.position = to_world * gripper.position;
        gripper.orientation =
            gripper.orientation ? std::optional(Eigen::Quaterniond(to_world.linear()) * *gripper.orientation)
                                : std::nullopt;
      }
      frame->stamp_ns = lazy_frame->stamp_ns;
      ++given_;
    }
    has_ended_ = !frame;
    return frame;
  } catch (const Malformed& error) {
    reject(
        stream_.path,
        fmt::format(
            "frame {} cannot be read: {}. Use a sound copy, or leave that frame out with --start or --end.",
            lazy_frame ? latest_.frame : position_, error.what()));
  }
}

std::vector<Instant> RecordingSource::skim() try {
  std::vector<Instant> instants;
  while (take()) {
    instants.push_back(latest_);
  }
  return instants;
} catch (const Malformed& error) {
  reject(stream_.path, fmt::format("frame {} cannot be read: {}. Use a sound copy, or give --end.", position_,
                                   error.what()));
}

std::optional<Frame> RecordingSource::decode(const LazyFrame& lazy_frame) {
  Frame frame;
  try {
    frame = lazy_frame.decode();
  } catch (const DamagedImage&) {
    if (given_ == 0 || lazy_frames_.peek() != nullptr) {
      throw;
    }
    warn_of_cut(*stream_.warnings, stream_.path);
    return std::nullopt;
  }
  if (!options_.with_depth) {
    frame.depth.release();
  }
  if (frame.size().empty()) {
    reject(stream_.path,
           "has no colour or grey pictures. Choose a kind of object that is tracked with depth.");
  }
  if (given_ == 0) {
    calibrate(frame, lazy_frame);
  }
  require_size(frame.color, color_size_, lazy_frame.color_name);
  require_size(frame.depth, depth_size_, lazy_frame.depth_name);
  frame.depth_counts_per_m = options_.depth_counts_per_m.value_or(frame.depth_counts_per_m);
  if (frame.depth.depth() == CV_32F && float_counts_per_m_ != 1) {
    frame.depth = frame.depth / float_counts_per_m_;
  }
  if (rectifier_) {
    rectifier_->apply(frame);
    frame.camera = stream_.rig.color ? frame.camera : Camera();
    frame.undistortion = undistortion();
    frame.mask = frame.mask.empty() ? frame.mask : frame.undistortion.of_mask(frame.mask);
  }
  finish_planes(frame);
  return frame;
}

void RecordingSource::finish_planes(Frame& frame) const {
  const Sampling& sampling = stream_.sampling;
  Planes& planes = frame.planes;
  for (cv::Mat& channel : frame.undistortion.sources.empty() ? std::span<cv::Mat>() : planes.channels) {
    cv::Mat stretched;
    for (int slice = 0; slice < planes.slices; ++slice) {
      stretched.push_back(frame.undistortion.of_mask(
          channel.reshape(0, planes.slices).row(slice).reshape(0, channel.rows / planes.slices)));
    }
    channel = stretched;
  }
  if (options_.channel && sampling.channels == 1) {
    if (options_.channel < 1 || options_.channel > frame.color.channels() || frame.color.empty()) {
      reject(stream_.path,
             fmt::format("has no channel {}. Leave out --channel, or count from 1.", *options_.channel));
    }
    std::vector<cv::Mat> colors;
    cv::split(frame.color, colors);
    std::ranges::reverse(colors);
    frame.color = colors[*options_.channel - 1];
    if (options_.with_planes && planes.channels.empty()) {
      planes = {colors, *options_.channel - 1};
    }
  }
  if (options_.with_planes) {
    // Pixels that are not square have been stretched along their longer side.
    const double narrowing = frame.size().width / static_cast<double>(color_size_.width);
    planes.pixel_size_m =
        sampling.pixel_size_m ? std::optional(*sampling.pixel_size_m / narrowing) : std::nullopt;
    planes.slice_spacing_px =
        planes.slices == 1
            ? 1
            : options_.slice_spacing_px.value_or(narrowing * sampling.slice_spacing_px.value_or(1));
  }
}

void RecordingSource::calibrate(const Frame& first, const LazyFrame& lazy_frame) {
  color_size_ = first.color.size();
  depth_size_ = first.depth.size();
  Rig rig = stream_.rig;
  if (first.depth.empty()) {
    rig.depth.reset();
  } else if (!rig.color) {
    reject(stream_.path,
           "does not say what the camera's intrinsics are, and depth cannot be used without them. "
           "Name a file that has them with --camera, or put it in a folder as camera.yaml.");
  } else if (!rig.depth && depth_size_ != first.size()) {
    if (!have_one_shape(depth_size_, color_size_)) {
      reject(
          lazy_frame.depth_name.empty() ? stream_.path : std::filesystem::path(lazy_frame.depth_name),
          fmt::format("is {} in depth, but {} in colour, and nothing tells how the two line up. Give depth "
                      "that is aligned to colour.",
                      size_text(depth_size_), size_text(color_size_)));
    }
    stream_.warn("alignment", fmt::format("depth is {} and colour {}. They are taken to show the same view.",
                                          size_text(depth_size_), size_text(color_size_)));
  }
  if (first.depth.type() == CV_32FC1 && !stream_.draws_clouds) {
    float_counts_per_m_ = float_counts_per_m(first.depth, options_.depth_counts_per_m, stream_);
  }
  if (rig.color) {
    rig.color = fitted_to(first.size(), *rig.color, stream_);
  }
  if (rig.depth) {
    rig.depth = fitted_to(depth_size_, *rig.depth, stream_);
  }
  const double aspect = first.depth.empty() ? pixel_aspect() : 1;
  if (aspect != 1) {
    rig.color = rig.color.value_or(Calibration{{1, 1, 0, 0}, first.size()});
  }
  if (rig.color) {
    rectifier_.emplace(rig, aspect);
  }
  if (aspect != 1) {
    stream_.warn(
        "pixel aspect",
        fmt::format("its pixels are {:.3g} times as wide as high, so its frames are stretched from {} to {}.",
                    aspect, size_text(first.size()), size_text(rectifier_->undistortion().sources.size())));
  }
}

/// Width over height, or 1 if the pixels are square enough. Measures in video count on that, while those with
/// depth go by the camera's two focal lengths.
double RecordingSource::pixel_aspect() const {
  constexpr double rounding = 0.01;
  constexpr double calibration_error = 0.05;
  if (const std::optional<Calibration>& calibration = stream_.rig.color) {
    const double aspect = calibration->camera.fy / calibration->camera.fx;
    return !options_.with_depth && std::abs(aspect - 1) > calibration_error ? aspect : 1;
  }
  return std::abs(stream_.sampling.pixel_aspect - 1) > rounding
             ? std::clamp(stream_.sampling.pixel_aspect, 0.1, 10.0)
             : 1;
}

void RecordingSource::require_size(const cv::Mat& image, cv::Size size, const std::string& name) const {
  if (image.size() != size) {
    reject(name.empty() ? stream_.path : std::filesystem::path(name),
           fmt::format("frame {} is {}, but the first is {}. Give all frames one size.", latest_.frame,
                       size_text(image.size()), size_text(size)));
  }
}

Instant RecordingSource::instant_of(const LazyFrame& lazy_frame) {
  const std::size_t frame = lazy_frame.frame.value_or(position_);
  if (stream_.is_live) {
    const double arrival_s = std::chrono::duration<double>(arrival_.time_since_epoch()).count();
    const double clock_s =
        live_clock_.time_s(lazy_frame.time_s, arrival_s).value_or(latest_.clock_s + 1 / fps_);
    return {frame, clock_s - period_.start_s, clock_s};
  }
  if (options_.fps) {
    return {frame, static_cast<double>(frame) / fps_, lazy_frame.time_s};
  }
  if (position_ > 0 && lazy_frame.time_s - latest_.clock_s > longest_step_s) {
    reject(stream_.path,
           fmt::format("frame {} is {:.3g} s after the one before, so its clock was set or does not count "
                       "seconds. Give the rate with --fps.",
                       frame, lazy_frame.time_s - latest_.clock_s));
  }
  return {frame, lazy_frame.time_s - period_.start_s, lazy_frame.time_s};
}

/// Positive if the latest frame comes after the moment, and 0 if it is the moment.
double RecordingSource::beyond(const Moment& moment) const {
  constexpr double rounding_s = 1e-4;
  if (const auto* const frame = std::get_if<std::size_t>(&moment)) {
    return static_cast<double>(latest_.frame) - static_cast<double>(*frame);
  }
  return std::trunc((latest_.time_s - std::get<1>(moment).count()) / rounding_s);
}

std::optional<std::size_t> RecordingSource::frame_count() const {
  if (has_ended_) {
    return given_;
  }
  std::optional<std::size_t> end = stream_.frame_files.empty() ? stream_.count : SIZE_MAX;
  if (options_.end) {
    const auto* const frame = std::get_if<std::size_t>(&*options_.end);
    const double last =
        frame != nullptr ? static_cast<double>(*frame) : std::get<1>(*options_.end).count() * fps_;
    end = std::min(end.value_or(SIZE_MAX), static_cast<std::size_t>(std::clamp(last, 0.0, 1e15)) + 1);
  }
  if (const auto& files = stream_.frame_files; !files.empty()) {
    return given_ + std::distance(files.lower_bound(position_), files.lower_bound(std::max(*end, position_)));
  }
  return end ? std::optional(given_ + std::max(*end, position_) - position_) : std::nullopt;
}

std::vector<std::string> RecordingSource::warnings() const {
  std::vector<std::string> all;
  all.reserve(stream_.warnings->size());
  for (const auto& [subject, warning] : *stream_.warnings) {
    all.push_back(warning);
  }
  return all;
}

}  // namespace limber::recordings
