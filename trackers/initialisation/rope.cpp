#include "trackers/initialisation/rope.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>

#include "physics/energies/springs.hpp"
#include "physics/solvers/newton_system.hpp"
#include "shapes/mesh/geometry.hpp"
#include "vision/features/skeleton.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

cv::Mat1b tube_around(const vision::CentreLine& line, cv::Size size) {
  cv::Mat1b tube(size, 0);
  for (const Vector2d& pixel : line.pixels) {
    cv::circle(tube, vision::nearest_pixel(pixel), nearest_int(1.5 * line.radius_px) + 1, 255, cv::FILLED);
  }
  return tube;
}

/// The pixels of the mask that the line accounts for. Throws unless that is most of it.
int require_rope_like(const vision::CentreLine& line, const cv::Mat1b& mask) {
  constexpr double least_slenderness = 5;
  constexpr double least_share = 0.7;
  constexpr const char* remedy = "mark one rope or curve only, or track it as cloth, a solid or an outline";
  if (static_cast<double>(line.pixels.size()) <= least_slenderness * 2 * line.radius_px) {
    throw InputError(
        fmt::format("the mask is not rope-like: it is less than {} times as long as it is wide; {}",
                    least_slenderness, remedy));
  }
  const int covered = cv::countNonZero(tube_around(line, mask.size()) & mask);
  const double share = 1.0 * covered / cv::countNonZero(mask);
  if (share < least_share) {
    throw InputError(
        fmt::format("the mask is not rope-like: the longest line through it covers {:.0f}% of it; {}",
                    100 * share, remedy));
  }
  return covered;
}

/// The depth of the rope's near side at a pixel of its centre line, or 0.
double crest_depth(const ObservationModel& model, const vision::Observation& frame, const cv::Mat1b& mask,
                   const Vector2d& pixel, double radius_px) {
  const cv::Rect box = vision::grown({vision::nearest_pixel(pixel), cv::Size(1, 1)},
                                     std::max(nearest_int(0.3 * radius_px), 1)) &
                       frame.bounds();
  return box.empty() ? 0 : model.distance_under(frame, mask, box);
}

/// A thin thing may get the depth of what lies behind it. No rope leaps from a long stretch to one that is
/// flush with the ground, so such a stretch loses its depth. `grounds` has the depth beside each sample.
void drop_see_through(Points& samples, const std::vector<double>& grounds, double leap_m) {
  constexpr int long_run = 20;  // About five diameters: more than a strand that crosses in front.
  const auto count = static_cast<int>(samples.cols());
  const Eigen::RowVectorXd depths = samples.row(2);
  for (const int way : {1, -1}) {
    int run = 0;
    double last_m = 0;
    for (int index = way > 0 ? 0 : count - 1; index >= 0 && index < count; index += way) {
      const double depth_m = depths[index];
      if (run >= long_run && depth_m > last_m + leap_m && std::abs(depth_m - grounds[index]) < leap_m / 2) {
        samples(2, index) = 0;
      } else if (depth_m > 0) {
        run = std::abs(depth_m - last_m) < leap_m ? run + 1 : 0;
        last_m = depth_m;
      }
    }
  }
}

/// A robust smoothing spline through (u, v, depth). Depth is far noisier than the outline, and every wiggle
/// left in it would add to the rope's length for good.
Points smoothed(Points samples, const Eigen::Array3d& stiffness, double depth_noise_m) {
  const auto count = static_cast<int>(samples.cols());
  std::vector<Segment> couplings;
  std::vector<physics::Spring> bends;
  for (int i = 2; i < count; ++i) {
    couplings.push_back({i - 2, i});
    bends.push_back({{{i - 2, 1}, {i - 1, -2}, {i, 1}}, Vector3d::Zero(), stiffness.matrix().asDiagonal()});
  }
  couplings.push_back({0, 1});
  physics::NewtonSystem system(count, couplings);
  Points curve = samples;
  for (const double tolerance : {1e6, 30.0, 10.0, 5.0, 3.0, 3.0}) {
    std::vector<physics::Spring> springs = bends;
    for (int i = 0; i < count; ++i) {
      const double weight =
          samples(2, i) > 0 ? robust_weight(samples(2, i) - curve(2, i), tolerance * depth_noise_m) : 0;
      springs.push_back({{{i, 1}}, samples.col(i), Vector3d(1, 1, weight + 1e-9).asDiagonal()});
    }
    system.clear();
    physics::Springs(std::move(springs)).linearise(curve, system);
    curve += system.solve();
  }
  return curve;
}

}  // namespace

Mesh rope_from_mask(const ObservationModel& model, const vision::Observation& frame, const cv::Mat1b& mask) {
  const vision::CentreLine line =
      cv::countNonZero(mask) > 0 ? vision::trace_centre_line(mask) : vision::CentreLine();
  const int area_px = require_rope_like(line, mask);

  Points samples(3, line.pixels.size());
  for (int i = 0; i < samples.cols(); ++i) {
    samples.col(i) << line.pixels[i], 0;
  }
  const auto steps = static_cast<int>(samples.cols() / std::max(line.radius_px / 2, 1.0));
  samples = shapes::resample(samples, std::max(steps, 8));
  const cv::Mat1b beside = ~mask;
  std::vector<double> grounds;
  for (auto sample : samples.colwise()) {
    sample.z() = crest_depth(model, frame, mask, sample.head<2>(), line.radius_px);
    grounds.push_back(crest_depth(model, frame, beside, sample.head<2>(), 10 * line.radius_px));
  }
  const double farthest_m = samples.row(2).maxCoeff();
  drop_see_through(samples, grounds,
                   10 * (line.radius_px * frame.pixel_size_m(farthest_m) + frame.depth_noise_m(farthest_m)));
  int with_depth = 0;
  int on_mask = 0;
  for (const auto& sample : samples.colwise()) {
    with_depth += static_cast<int>(sample.z() > 0);
    on_mask += static_cast<int>(frame.bounds().contains(vision::nearest_pixel(sample.head<2>())) &&
                                mask(vision::nearest_pixel(sample.head<2>())) != 0);
  }
  if (with_depth < std::max(3, on_mask / 10)) {
    throw InputError(
        "the rope has almost no depth in the first frame: move the camera closer, or start at another frame");
  }
  const double distance_m = samples.row(2).sum() / with_depth;
  const double step_m = std::max(line.radius_px / 2, 1.0) * frame.pixel_size_m(distance_m);
  const double depth_span = std::clamp(8 * frame.depth_noise_m(distance_m) / step_m, 2.0, 30.0);
  Points curve = smoothed(samples, Eigen::Array3d(2, 2, depth_span).pow(4), frame.depth_noise_m(distance_m));

  double length_px = 0;
  for (int i = 1; i < curve.cols(); ++i) {
    length_px += (curve.col(i) - curve.col(i - 1)).head<2>().norm();
  }
  Mesh rope;
  const double marked_length_px = length_px * std::max(on_mask, 1) / static_cast<double>(samples.cols());
  rope.radius_m = area_px / marked_length_px / 2 * frame.pixel_size_m(distance_m);
  for (auto point : curve.colwise()) {
    const Vector3d crest = frame.camera.back_project(point.head<2>(), std::max(point.z(), distance_m / 10));
    point = crest + rope.radius_m * crest.normalized();
  }
  const double diameters = length_px * frame.pixel_size_m(distance_m) / (2 * rope.radius_m);
  const int count =
      std::clamp(nearest_int(diameters / diameters_per_segment), fewest_rope_vertices, most_rope_vertices);
  curve = shapes::resample(curve, count);
  for (const auto& [inner, end] : {Segment{1, 0}, Segment{count - 2, count - 1}}) {
    const Vector3d span = shapes::span_of({inner, end}, curve);
    curve.col(end) -=
        std::min(shapes::cap_overhang(span, curve.col(end)) * rope.radius_m / span.norm(), 0.5) * span;
  }
  rope.vertices = shapes::resample(curve, count);
  rope.segments = shapes::chain(count);
  return rope;
}

std::vector<Mesh> stretches_of_rope(const ObservationModel& model, const vision::Observation& frame,
                                    const cv::Mat1b& mask) {
  constexpr std::size_t most_stretches = 6;
  constexpr double least_share = 0.04;
  std::vector<Mesh> stretches;
  cv::Mat1b rest = mask.clone();
  while (stretches.size() < most_stretches && cv::countNonZero(rest) > least_share * cv::countNonZero(mask)) {
    const cv::Mat1b tube = tube_around(vision::trace_centre_line(rest), mask.size());
    try {
      stretches.push_back(rope_from_mask(model, frame, rest & tube));
    } catch (const InputError&) {
      if (stretches.empty()) {
        throw;
      }
      break;
    }
    rest &= ~tube;
  }
  return stretches;
}

}  // namespace limber::tracking
