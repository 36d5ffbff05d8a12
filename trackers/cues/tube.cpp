#include "trackers/cues/tube.hpp"

#include <limits>

#include "core/tune.hpp"
#include "shapes/closest.hpp"
#include "shapes/geometry.hpp"

namespace limber {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

struct Pairing {
  int segment = 0;
  double along = 0;
  double distance_m = std::numeric_limits<double>::infinity();
};

/// The part of the model that a bead most resembles in place, depth and direction.
Pairing pair_up(const Bead& bead, const View& view, const Round& round) {
  const Mesh& mesh = view.mesh();
  const Eigen::Matrix2Xd& pixels = view.rendering().pixels;
  const double crossing_m = 3 * mesh.radius_m + round.reach_m / 2;
  Pairing best;
  for (int index = 0; index < std::ssize(mesh.segments); ++index) {
    const auto [from, to] = mesh.segments[index];
    const Vector2d span = pixels.col(to) - pixels.col(from);
    const double along = closest_on_segment<Vector2d>(bead.pixel, pixels.col(from), pixels.col(to));
    const double depth = (1 - along) * mesh.vertices(2, from) + along * mesh.vertices(2, to);
    const double pixel_m = view.frame().pixel_size_m(depth);
    double cost = (pixels.col(from) + along * span - bead.pixel).squaredNorm() * square(pixel_m);
    if (cost > square(best.distance_m)) {
      continue;
    }
    if (bead.depth_m > 0) {
      const double gap =
          std::abs(bead.depth_m + mesh.radius_m - depth) - 2 * view.frame().depth_noise_m(depth);
      cost += square(TUNE(dzw, 0.5) * std::max(gap, 0.0));
    }
    const double askew = (span.x() * bead.tangent.y() - span.y() * bead.tangent.x()) * pixel_m;
    cost += bead.clarity * square(askew * crossing_m) /
            span_of(mesh.segments[index], mesh.vertices).squaredNorm();
    if (cost < square(best.distance_m)) {
      best = {index, along, std::sqrt(cost)};
    }
  }
  return best;
}

void match_bead(const Bead& bead, const View& view, const Round& round, std::vector<Match>& matches) {
  const Mesh& mesh = view.mesh();
  const Observation& frame = view.frame();
  const Pairing pairing = pair_up(bead, view, round);
  const Segment& segment = mesh.segments[pairing.segment];
  const Stencil at = point_on(segment, pairing.along);
  const Vector3d point = at.of(mesh.vertices);
  const double weight =
      bead.length * robust_weight(pairing.distance_m, 2 * round.reach_m + 3 * mesh.radius_m);

  const Vector2d offset = bead.pixel - frame.camera.project(point);
  const double noise_px =
      TUNE(beadpx, 0.7) + (1 - bead.clarity) * mesh.radius_m / frame.pixel_size_m(point.z());
  const Vector2d tangent =
      (view.rendering().pixels.col(segment[1]) - view.rendering().pixels.col(segment[0])).normalized();
  const Vector2d direction = offset.norm() > 0.5 ? offset.normalized() : Vector2d(-tangent.y(), tangent.x());
  if (direction.norm() > 0.5) {
    matches.push_back(image_match(view, at, direction, direction.dot(offset), noise_px, round, weight));
  }

  if (bead.depth_m > 0) {
    const Vector3d crest = frame.camera.back_project(bead.pixel, bead.depth_m);
    const Vector3d axis = span_of(segment, mesh.vertices).normalized();
    const Vector3d inwards = (crest - crest.dot(axis) * axis).normalized();
    const Vector3d target = crest + TUNE(crest, 0.95) * mesh.radius_m * inwards;
    const double noise_m =
        (TUNE(beadz, 1.5) * frame.depth_noise_m(point.z()) + 0.1 * mesh.radius_m) * (3 - 2 * bead.clarity);
    matches.push_back(
        {at, target, only_along(inwards, weight * round.stiffness(inwards.dot(target - point), noise_m))});
  }
}

/// Draws an end of the model along the rope to the tip that belongs to it.
void match_end(int end, int inner, const std::vector<Tip>& tips, double radius_px, const View& view,
               const Round& round, std::vector<Match>& matches) {
  const Observation& frame = view.frame();
  const Vector2d pixel = view.rendering().pixels.col(end);
  const Vector2d heading = (pixel - view.rendering().pixels.col(inner)).normalized();
  const double depth_m = view.mesh().vertices(2, end);
  const Tip* nearest = nullptr;
  double least = 2 * round.reach_m / frame.pixel_size_m(depth_m) + 4 * radius_px;
  for (const Tip& tip : tips) {
    if (const double distance = (tip.pixel - pixel).norm();
        distance < least && tip.heading.dot(heading) > 0.5) {
      least = distance;
      nearest = &tip;
    }
  }
  if (nearest == nullptr) {
    return;
  }
  const double shift_px = nearest->heading.dot(nearest->pixel - pixel);
  const auto is_free = [&](double distance_px) {
    const cv::Point beyond = nearest_pixel(nearest->pixel + distance_px * nearest->heading);
    return view.sight_at(beyond, nearest->depth_m > 0 ? nearest->depth_m : depth_m) == Sight::contradicted;
  };
  // Where something covers the tip, the rope is known only to reach at least that far.
  if (shift_px > 0 || (is_free(3) && is_free(3 + radius_px))) {
    Round lenient = round;
    lenient.reach_m += 2 * view.mesh().radius_m;
    matches.push_back(image_match(view, {{end, 1}}, nearest->heading, shift_px, TUNE(tippx, 1.0), lenient));
  }
}

}  // namespace

void TubeCue::start(const View& view) {
  const Mesh& mesh = view.mesh();
  radius_px_ = std::clamp(mesh.radius_m / view.frame().pixel_size_m(mesh.vertices.row(2).mean()), 1.0, 40.0);
  found_ = find_beads(view.frame(), radius_px_);
}

void TubeCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  for (const Bead& bead : found_.beads) {
    match_bead(bead, view, round, matches);
  }
  const Segment& first = view.mesh().segments.front();
  const Segment& last = view.mesh().segments.back();
  match_end(first[0], first[1], found_.tips, radius_px_, view, round, matches);
  match_end(last[1], last[0], found_.tips, radius_px_, view, round, matches);
}

}  // namespace limber
