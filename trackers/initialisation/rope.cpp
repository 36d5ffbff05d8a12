#include "trackers/initialisation/rope.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>

#include "physics/energies/springs.hpp"
#include "physics/solvers/newton_system.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/initialisation/overpasses.hpp"
#include "vision/features/centre_lines.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

cv::Mat1b tube_around(const vision::CentreLines& traced, cv::Size size) {
  cv::Mat1b tube(size, 0);
  for (const vision::CentreLine& line : traced.lines) {
    for (const Vector2d& pixel : line.pixels) {
      cv::circle(tube, vision::nearest_pixel(pixel), nearest_int(1.5 * traced.radius_px) + 1, 255,
                 cv::FILLED);
    }
  }
  return tube;
}

/// A ring is cut open.
vision::CentreLines trunk_in(const cv::Mat1b& mask) {
  vision::CentreLines traced = vision::trace_centre_lines(mask);
  traced.lines.resize(std::min<std::size_t>(traced.lines.size(), 1));
  if (!traced.lines.empty() && traced.lines[0].is_closed()) {
    traced.lines[0].pixels.pop_back();
  }
  return traced;
}

/// The pixels of the mask that the lines account for. Throws unless that is most of it.
int require_rope_like(const vision::CentreLines& traced, const cv::Mat1b& mask) {
  constexpr double least_slenderness = 5;
  constexpr double least_share = 0.7;
  constexpr const char* remedy = "mark one rope or curve only, or track it as cloth, a solid or an outline";
  if (traced.lines.empty() ||
      static_cast<double>(traced.lines[0].pixels.size()) <= least_slenderness * 2 * traced.radius_px) {
    throw InputError(
        fmt::format("the mask is not rope-like: it is less than {} times as long as it is wide; {}",
                    least_slenderness, remedy));
  }
  const int covered = cv::countNonZero(tube_around(traced, mask.size()) & mask);
  const double share = 1.0 * covered / cv::countNonZero(mask);
  if (share < least_share) {
    throw InputError(fmt::format(
        "the mask is not rope-like: the strands that can be followed through it cover {:.0f}% of it; {}",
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

RodSamples samples_of(const vision::CentreLine& line, double radius_px, const ObservationModel& model,
                      const vision::Observation& frame, const cv::Mat1b& mask) {
  Points samples(3, line.pixels.size());
  for (int i = 0; i < samples.cols(); ++i) {
    samples.col(i) << line.pixels[i], 0;
  }
  const auto steps = static_cast<int>(samples.cols() / std::max(radius_px / 2, 1.0));
  samples = shapes::resample(samples, std::max(steps, 8));
  const cv::Mat1b beside = ~mask;
  std::vector<double> grounds;
  for (auto sample : samples.colwise()) {
    sample.z() = crest_depth(model, frame, mask, sample.head<2>(), radius_px);
    grounds.push_back(crest_depth(model, frame, beside, sample.head<2>(), 10 * radius_px));
  }
  const double farthest_m = samples.row(2).maxCoeff();
  drop_see_through(samples, grounds,
                   10 * (radius_px * frame.pixel_size_m(farthest_m) + frame.depth_noise_m(farthest_m)));
  return {samples, line.is_closed()};
}

/// A ring is smoothed with half a lap before it and after it, so that it has no seam.
Points smoothed(const RodSamples& rod, const Eigen::Array3d& stiffness, double depth_noise_m) {
  if (!rod.is_closed) {
    return smoothed(rod.samples, stiffness, depth_noise_m);
  }
  const Eigen::Index lap = rod.samples.cols() - 1;
  return smoothed(Points(rod.samples.leftCols(lap).replicate(1, 3).middleCols(lap - lap / 2, 2 * lap)),
                  stiffness, depth_noise_m)
      .middleCols(lap / 2, lap + 1);
}

double length_px_of(const Points& curve) {
  return (curve.topRightCorner(2, curve.cols() - 1) - curve.topLeftCorner(2, curve.cols() - 1))
      .colwise()
      .norm()
      .sum();
}

/// Adds a rod of `count` segments along an axis whose free ends lie on the outline. A branch starts at the
/// nearest of the vertices of its `stem`, which are given as a range. Returns the range of its own, less its
/// tips.
cv::Range add_rod(Mesh& rope, Points axis, int count, bool is_closed, std::optional<cv::Range> stem) {
  axis = shapes::resample(axis, count + 1);
  int from = 0;
  if (stem) {
    (rope.vertices.middleCols(stem->start, stem->size()).colwise() - axis.col(0))
        .colwise()
        .squaredNorm()
        .minCoeff(&from);
    from += stem->start;
    axis.col(0) = rope.vertices.col(from);
  }
  for (const auto& [inner, end] : {Segment{1, 0}, Segment{count - 1, count}}) {
    if (const Vector3d span = shapes::span_of({inner, end}, axis); !is_closed && !(stem && end == 0)) {
      axis.col(end) -=
          std::min(shapes::cap_overhang(span, axis.col(end)) * rope.radius_m / span.norm(), 0.5) * span;
    }
  }
  axis = shapes::resample(axis, count + 1);
  const auto first = static_cast<int>(rope.vertices.cols());
  const int own = is_closed || stem ? count : count + 1;
  rope.vertices.conservativeResize(3, first + own);
  rope.vertices.rightCols(own) = axis.middleCols(stem ? 1 : 0, own);
  for (int place = 1; place <= count; ++place) {
    const int to = stem ? first + place - 1 : place % own;
    rope.segments.push_back({std::exchange(from, to), to});
  }
  return is_closed ? cv::Range(0, own) : cv::Range(std::max(first, 1), first + own - 1);
}

TracedRope rope_along(const vision::CentreLines& traced, const ObservationModel& model,
                      const vision::Observation& frame, const cv::Mat1b& mask) {
  constexpr int fewest_branch_segments = 3;
  const int area_px = require_rope_like(traced, mask);
  std::vector<RodSamples> rods;
  std::vector<double> depths_m;
  Mean on_mask;
  int all = 0;
  for (const vision::CentreLine& line : traced.lines) {
    for (const auto& sample :
         rods.emplace_back(samples_of(line, traced.radius_px, model, frame, mask)).samples.colwise()) {
      const cv::Point pixel = vision::nearest_pixel(sample.head<2>());
      on_mask.add(static_cast<double>(frame.bounds().contains(pixel) && mask(pixel) != 0));
      depths_m.insert(depths_m.end(), sample.z() > 0 ? 1 : 0, sample.z());
      ++all;
    }
  }
  if (static_cast<double>(depths_m.size()) < std::max(3.0, on_mask.value() * all / 10)) {
    throw InputError(
        "the rope has almost no depth in the first frame: move the camera closer, or start at another frame");
  }
  const double distance_m = Eigen::VectorXd::Map(depths_m.data(), std::ssize(depths_m)).mean();
  const double pixel_m = frame.pixel_size_m(distance_m);
  const auto [crossings, covered_share, undecided] =
      order_crossings(rods, frame, traced.radius_px, distance_m);
  const double step_m = std::max(traced.radius_px / 2, 1.0) * pixel_m;
  const double depth_span = std::clamp(8 * frame.depth_noise_m(distance_m) / step_m, 2.0, 30.0);
  double length_px = 0;
  for (RodSamples& rod : rods) {
    if (rod.samples.row(2).isZero()) {
      rod.samples.row(2).setConstant(distance_m);
    }
    rod.samples = smoothed(rod, Eigen::Array3d(2, 2, depth_span).pow(4), frame.depth_noise_m(distance_m));
    length_px += length_px_of(rod.samples);
  }
  Mesh rope;
  rope.radius_m = area_px / (length_px * std::max(on_mask.value() - covered_share, 1.0 / all)) / 2 * pixel_m;
  // A knot bends about as sharply as a rope can, and a coarse one would pull tighter than it can.
  const double fineness = crossings >= fewest_knot_crossings ? 1.5 : 1;
  const double vertices =
      fineness * std::clamp<double>(length_px * pixel_m / (2 * rope.radius_m * diameters_per_segment),
                                    fewest_rope_vertices, most_rope_vertices * std::sqrt(rods.size()));
  std::vector<cv::Range> ranges;
  for (const vision::CentreLine& line : traced.lines) {
    Points& curve = rods[ranges.size()].samples;
    const int count =
        std::max(nearest_int(vertices * length_px_of(curve) / length_px) - 1, fewest_branch_segments);
    for (auto point : curve.colwise()) {
      const Vector3d crest = frame.camera.back_project(point.head<2>(), std::max(point.z(), distance_m / 10));
      point = crest + rope.radius_m * crest.normalized();
    }
    ranges.push_back(add_rod(rope, curve, count, line.is_closed(),
                             line.stem ? std::optional(ranges[*line.stem]) : std::nullopt));
  }
  return {rope, undecided};
}

}  // namespace

TracedRope rope_from_mask(const ObservationModel& model, const vision::Observation& frame,
                          const cv::Mat1b& mask) {
  return rope_along(vision::trace_centre_lines(mask), model, frame, mask);
}

Mesh line_from_mask(const ObservationModel& model, const vision::Observation& frame, const cv::Mat1b& mask) {
  return rope_along(trunk_in(mask), model, frame, mask).mesh;
}

std::vector<Mesh> stretches_of_rope(const ObservationModel& model, const vision::Observation& frame,
                                    const cv::Mat1b& mask) {
  constexpr std::size_t most_stretches = 6;
  constexpr double least_share = 0.04;
  std::vector<Mesh> stretches;
  cv::Mat1b rest = mask.clone();
  while (stretches.size() < most_stretches && cv::countNonZero(rest) > least_share * cv::countNonZero(mask)) {
    const cv::Mat1b tube = tube_around(trunk_in(rest), mask.size());
    try {
      stretches.push_back(line_from_mask(model, frame, rest & tube));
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
