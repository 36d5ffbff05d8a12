#include "vision/recordings/reel_source.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limber/error.hpp>
#include <utility>

#include "vision/recordings/camera_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/pose_file.hpp"

namespace limber {
namespace {

void require_positive(std::optional<double> value, std::string_view what) {
  if (value && !(std::isfinite(*value) && *value > 0)) {
    throw InputError(fmt::format("{} is {}. Give a positive number.", what, *value));
  }
}

}  // namespace

ReelSource::ReelSource(Reel reel, RecordingOptions options)
    : reel_(std::move(reel)), options_(std::move(options)), shots_(std::move(reel_.shots)) {
  require_positive(options_.fps, "the frame rate");
  require_positive(options_.depth_counts_per_m, "the depth scale");
  if (!options_.camera.empty()) {
    reel_.rig.color = read_camera(options_.camera).calibration;
  }
  const std::optional<double> stated_fps = options_.fps ? options_.fps : reel_.fps;
  fps_ = stated_fps ? *stated_fps : shots_.fps();
  epoch_s_ = shots_.peek() != nullptr ? shots_.peek()->time_s : 0;
  if (!options_.pose.empty()) {
    reel_.pose = read_poses(options_.pose, epoch_s_);
  }
  first_ = read();
  if (!first_ && position_ > 0 && (options_.start || options_.end)) {
    reject(reel_.path, "has no frame from --start to --end. `limber info` tells how long it is.");
  }
  if (!first_) {
    reject(reel_.path,
           "has no frame that can be decoded. It is empty, cut short or damaged: check that the program that "
           "made it can play it.");
  }
}

std::optional<Frame> ReelSource::next() {
  return first_ ? std::exchange(first_, std::nullopt) : read();
}

std::optional<Frame> ReelSource::read() try {
  while (!has_ended_) {
    const std::optional<Shot> shot = shots_.take();
    arrival_ = std::chrono::steady_clock::now();
    has_ended_ = !shot || (options_.end && beyond(*options_.end, *shot) > 0);
    if (has_ended_) {
      position_ += static_cast<std::size_t>(shot.has_value());
    } else if (options_.start && given_ == 0 && beyond(*options_.start, *shot) < 0) {
      ++position_;
    } else if (std::optional<Frame> frame = develop(*shot)) {
      frame->time_s = time_of(*shot);
      frame->index = position_++;
      frame->pose = reel_.pose ? reel_.pose(frame->index, shot->time_s) * reel_.mount : reel_.mount;
      ++given_;
      return frame;
    }
  }
  return std::nullopt;
} catch (const Malformed& error) {
  reject(reel_.path,
         fmt::format("frame {} cannot be read: {}. Use a sound copy, or leave that frame out with "
                     "--start or --end.",
                     position_, error.what()));
}

std::optional<Frame> ReelSource::develop(const Shot& shot) {
  Frame frame;
  try {
    frame = shot.develop();
  } catch (const DamagedImage&) {
    if (given_ == 0 || shots_.peek() != nullptr) {
      throw;
    }
    warn_of_cut(*reel_.warnings, reel_.path);
    return std::nullopt;
  }
  if (!options_.with_depth) {
    frame.depth.release();
  }
  if (frame.size().empty()) {
    reject(reel_.path, "has no colour or grey pictures. Choose a kind of object that is tracked with depth.");
  }
  if (given_ == 0) {
    calibrate(frame, shot);
  }
  require_size(frame.color, color_size_, shot.color_name);
  require_size(frame.depth, depth_size_, shot.depth_name);
  if (!frame.depth.empty() && frame.color.depth() == CV_16U) {
    frame.color.convertTo(frame.color, CV_8U, 1.0 / 257);
  }
  frame.depth_counts_per_m = options_.depth_counts_per_m.value_or(frame.depth_counts_per_m);
  if (rectifier_) {
    rectifier_->apply(frame);
  }
  return frame;
}

void ReelSource::calibrate(const Frame& first, const Shot& shot) {
  color_size_ = first.color.size();
  depth_size_ = first.depth.size();
  Rig rig = reel_.rig;
  if (first.depth.empty()) {
    rig.depth.reset();
  } else if (!rig.color) {
    reject(reel_.path,
           "does not say what the camera's intrinsics are, and depth cannot be used without them. "
           "Name a file that has them with --camera, or put it in a folder as camera.yaml.");
  } else if (!rig.depth && depth_size_ != first.size()) {
    if (!have_one_shape(depth_size_, color_size_)) {
      reject(
          shot.depth_name.empty() ? reel_.path : std::filesystem::path(shot.depth_name),
          fmt::format("is {} in depth, but {} in colour, and nothing tells how the two line up. Give depth "
                      "that is aligned to colour.",
                      to_string(depth_size_), to_string(color_size_)));
    }
    reel_.warn("alignment", fmt::format("depth is {} and colour {}. They are taken to show the same view.",
                                        to_string(depth_size_), to_string(color_size_)));
  }
  if (!rig.color) {
    return;
  }
  const auto fit = [&](Calibration& calibration, cv::Size size) {
    if (!calibration.size.empty() && calibration.size != size) {
      reject(calibration.origin.empty() ? reel_.path : std::filesystem::path(calibration.origin),
             fmt::format("is for {} pictures, but those of {} are {}. Give the intrinsics for that size.",
                         to_string(calibration.size), reel_.path.string(), to_string(size)));
    }
    calibration.size = size;
  };
  fit(*rig.color, first.size());
  if (rig.depth) {
    fit(*rig.depth, depth_size_);
  }
  rectifier_.emplace(rig);
}

void ReelSource::require_size(const cv::Mat& image, cv::Size size, const std::string& name) const {
  if (image.size() != size) {
    reject(name.empty() ? reel_.path : std::filesystem::path(name),
           fmt::format("frame {} is {}, but the first is {}. Give all frames one size.", position_,
                       to_string(image.size()), to_string(size)));
  }
}

double ReelSource::time_of(const Shot& shot) const {
  return options_.fps && !reel_.is_live ? static_cast<double>(position_) / fps_ : shot.time_s - epoch_s_;
}

/// Positive if the shot, which is the next, comes after the moment, and 0 if it is the moment.
double ReelSource::beyond(const Moment& moment, const Shot& shot) const {
  constexpr double rounding_s = 1e-4;
  if (const auto* const frame = std::get_if<std::size_t>(&moment)) {
    return static_cast<double>(position_) - static_cast<double>(*frame);
  }
  return std::trunc((time_of(shot) - std::get<1>(moment).count()) / rounding_s);
}

std::optional<std::size_t> ReelSource::frame_count() const {
  if (has_ended_) {
    return given_;
  }
  std::optional<std::size_t> end = reel_.count;
  if (options_.end) {
    const auto* const frame = std::get_if<std::size_t>(&*options_.end);
    const double last =
        frame != nullptr ? static_cast<double>(*frame) : std::get<1>(*options_.end).count() * fps_;
    end = std::min(end.value_or(SIZE_MAX), static_cast<std::size_t>(std::clamp(last, 0.0, 1e15)) + 1);
  }
  return end ? std::optional(given_ + std::max(*end, position_) - position_) : std::nullopt;
}

std::vector<std::string> ReelSource::warnings() const {
  std::vector<std::string> all;
  all.reserve(reel_.warnings->size());
  for (const auto& [subject, warning] : *reel_.warnings) {
    all.push_back(warning);
  }
  return all;
}

}  // namespace limber
