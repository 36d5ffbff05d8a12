#include "trackers/observation/secondary_cameras.hpp"

#include <fmt/core.h>

#include "trackers/observation/depth_sensor.hpp"
#include "trackers/state/values.hpp"
#include "vision/depth/survey.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

/// Whether much of a region's rim is nearer than what lies beside it, or of another colour. A bare table also
/// has the depth of a thing that is expected to lie on it.
bool stands_out(const cv::Mat1b& region, const vision::Observation& seen, double distance_m) {
  constexpr double least_share = 0.4;
  constexpr double least_contrast = 20;  // In steps of 255, and well above a camera's noise.
  const cv::Size reach(13, 13);
  const double noise_m = vision::estimate_noise_per_m(seen.depth, distance_m) * square(distance_m);
  const auto summed = [&](const cv::Mat& values, const cv::Mat1b& where) {
    cv::Mat sums = cv::Mat::zeros(values.size(), values.type());
    values.copyTo(sums, where);
    cv::boxFilter(sums, sums, CV_32F, reach, {-1, -1}, false);
    return sums;
  };
  const cv::Mat1b ones(region.size(), 1);
  const cv::Mat1b beside = ~region;
  const cv::Mat1f count = summed(ones, beside);
  const cv::Mat1f depth_count = summed(ones, beside & (seen.depth > 0));
  cv::Mat1b differs =
      (depth_count < count / 2) | (summed(seen.depth, beside) / depth_count - seen.depth > 2 * noise_m);
  for (int channel = 0; channel < 3 && !seen.color.empty(); ++channel) {
    cv::Mat1b values;
    cv::extractChannel(seen.color, values, channel);
    differs |= cv::abs(summed(values, beside) / count - cv::Mat1f(values)) > least_contrast;
  }
  const cv::Mat1b rim = region & (count >= reach.width);
  return cv::countNonZero(differs & rim) > least_share * cv::countNonZero(rim);
}

/// The pixels in which a camera finds the mesh where it is expected. Empty if that is too little to learn
/// from.
cv::Mat1b mask_by_model(const Frame& frame, const Eigen::Isometry3d& to_camera, const Mesh& mesh) {
  constexpr double pose_error_rad = 0.02;
  constexpr double least_share = 0.3;
  constexpr int fewest_pixels = 50;
  vision::Observation seen;
  seen.load(frame);
  seen.to_camera = to_camera;
  const View view(observation_in_3d(), seen, mesh);
  const cv::Mat1b covered = view.rendering().element >= 0;
  cv::Mat1b mask = seen.given_mask;
  if (mask.empty()) {
    const double tolerance_m = pose_error_rad * view.distance_m() + view.depth_margin_m(view.distance_m());
    mask = covered & (seen.depth > 0) & (cv::abs(view.rendering().depth - seen.depth) < tolerance_m);
  }
  const int found = cv::countNonZero(mask & (seen.depth > 0));
  const bool is_found = found > std::max<double>(fewest_pixels, least_share * cv::countNonZero(covered)) &&
                        (!seen.given_mask.empty() || stands_out(mask, seen, view.distance_m()));
  return is_found ? mask : cv::Mat1b();
}

}  // namespace

SecondaryCameras::SecondaryCameras(const Frame& first)
    : first_pose_(first.pose), cameras_(first.others.size()) {
  constexpr std::size_t most_cameras = 16;
  if (cameras_.size() >= most_cameras) {
    throw InputError(fmt::format("there are {} cameras: give at most {}", cameras_.size() + 1, most_cameras));
  }
  check(first);
}

void SecondaryCameras::check(const Frame& frame) const {
  if (frame.others.size() != cameras_.size()) {
    throw InputError(
        fmt::format("the frame is of {} cameras but the first of {}: give an empty frame for a camera "
                    "that has no picture",
                    frame.others.size() + 1, cameras_.size() + 1));
  }
  for (std::size_t index = 0; index < cameras_.size(); ++index) {
    try {
      if (const Frame& other = frame.others[index]; !other.depth.empty()) {
        vision::check_depth_frame(
            other, (cameras_[index] ? cameras_[index]->view.frame().depth : other.depth).size());
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("camera {}: {}", index + 2, error.what()));
    }
  }
}

void SecondaryCameras::load(const Frame& frame) {
  present_.clear();
  for (std::size_t index = 0; index < cameras_.size(); ++index) {
    if (std::optional<SecondaryCamera>& secondary = cameras_[index];
        secondary && !frame.others[index].depth.empty()) {
      secondary->sensor->load(frame.others[index]);
      present_.push_back(&*secondary);
    }
  }
}

void SecondaryCameras::forget() {
  present_.clear();
  std::ranges::for_each(cameras_, [](auto& camera) { camera.reset(); });
}

void SecondaryCameras::observe(const Points& predicted, double reach_m) {
  for (SecondaryCamera* const secondary : present_) {
    secondary->sensor->observe(predicted, reach_m, secondary->view);
  }
}

void SecondaryCameras::move_to(const Points& vertices) {
  for (SecondaryCamera* const secondary : present_) {
    secondary->view.move_to(vertices);
  }
}

void SecondaryCameras::match(const Round& round, std::vector<Match>& matches) {
  for (SecondaryCamera* const secondary : present_) {
    match_in_view(secondary->cues, secondary->view, round, matches);
  }
}

FitQuality SecondaryCameras::joined_with(FitQuality quality) const {
  for (const SecondaryCamera* const secondary : present_) {
    const FitQuality other = judge(secondary->view);
    for (std::size_t vertex = 0; vertex < quality.visibilities.size(); ++vertex) {
      if (quality.visibilities[vertex] == Visibility::hidden ||
          other.visibilities[vertex] == Visibility::seen) {
        quality.visibilities[vertex] = other.visibilities[vertex];
      }
    }
    if (quality.status == Status::occluded || other.status == Status::tracked) {
      quality.status = other.status;
    }
    if (other.confidence > quality.confidence) {
      quality.evidence = other.evidence;
    }
    quality.confidence = std::max(quality.confidence, other.confidence);
  }
  return quality;
}

bool SecondaryCameras::see(const shapes::MaterialPoint& point) const {
  return std::ranges::any_of(
      present_, [&](const SecondaryCamera* secondary) { return secondary->view.report(point).visible; });
}

void SecondaryCameras::learn(const View& first, const Model& model, const FitQuality& quality,
                             const std::optional<Eigen::Vector3d>& down) {
  const Mesh& mesh = first.in_loop();
  for (std::size_t index = 0; index < cameras_.size() && quality.status == Status::tracked; ++index) {
    const Frame& other = first.frame().source.others[index];
    const cv::Mat1b mask = cameras_[index] || other.depth.empty()
                               ? cv::Mat1b()
                               : mask_by_model(other, other.pose.inverse() * first_pose_, mesh);
    if (!mask.empty()) {
      present_.push_back(
          &cameras_[index].emplace(secondary_of({kept_part_of(other), mask, mesh.vertices}, model, down)));
    }
  }
  for (SecondaryCamera* const secondary : present_) {
    secondary->learn(quality);
  }
}

SecondaryCameras::SecondaryCamera SecondaryCameras::secondary_of(
    Arrival arrival, const Model& model, const std::optional<Eigen::Vector3d>& down) const {
  std::unique_ptr<Sensor> sensor = further_depth_sensor(arrival.frame, arrival.mask, down, first_pose_);
  View view(sensor->observation_model(), sensor->first(), model.mesh);
  view.move_to(arrival.vertices);
  Cues cues;
  for (const auto& cue : model.cues) {
    if (std::unique_ptr<Cue> twin = cue->for_another_camera()) {
      cues.push_back(std::move(twin));
    }
  }
  return {std::move(arrival), std::move(sensor), std::move(view), std::move(cues)};
}

void SecondaryCameras::SecondaryCamera::learn(const FitQuality& quality) {
  sensor->learn(view, quality);
  for (const auto& cue : cues) {
    cue->learn(view);
  }
  sensor->release(view);
}

void SecondaryCameras::serialise(const Archive& archive, const Model& model, const Transfer& transfer,
                                 const std::optional<Eigen::Vector3d>& down) {
  for (std::size_t index = 0; index < cameras_.size(); ++index) {
    const Archive part = archive / index;
    std::optional<SecondaryCamera>& secondary = cameras_[index];
    if (!part.kept("has_joined", secondary.has_value())) {
      continue;
    }
    Arrival arrival = secondary ? secondary->arrival : Arrival();
    serialise_frame((part / "first").as_given(), arrival.frame);
    part.serialise("first_mask", arrival.mask);
    transfer.serialise_vertices(part, "first_vertices", arrival.vertices);
    if (!secondary) {
      secondary.emplace(secondary_of(std::move(arrival), model, down)).learn(FitQuality());
    }
    secondary->sensor->serialise(part / "sensor", secondary->view);
  }
}

}  // namespace limber::tracking
