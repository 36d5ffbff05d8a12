#include "trackers/initialisation/rope_growth.hpp"

#include "shapes/dense.hpp"
#include "trackers/cues/tube.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

/// The beads of the strand that runs through the tip, from there on and short of any other part of the model.
vision::Strand beads_beyond(const View& view, const Vector2d& heading, double radius_px) {
  const Eigen::Matrix2Xd& pixels = view.pixels();
  const Vector2d tip = pixels.rightCols<1>();
  const auto from_tip = [&](const vision::Bead& bead) { return (bead.pixel - tip).norm(); };
  for (vision::Strand& strand : vision::find_strands(view.frame(), view.mesh().radius_m, view.distance_m())) {
    auto nearest = std::ranges::min_element(strand, {}, from_tip);
    if (strand.size() < 2 || from_tip(*nearest) > 2 * radius_px + 2 ||
        std::abs(nearest->tangent.dot(heading)) < 0.7) {
      continue;
    }
    const auto onwards = nearest + 1 == strand.end() ? nearest - 1 : nearest;
    if (((onwards + 1)->pixel - onwards->pixel).dot(heading) < 0) {
      std::ranges::reverse(strand);
      nearest = std::ranges::min_element(strand, {}, from_tip);
    }
    nearest += static_cast<int>((nearest->pixel - tip).dot(heading) < radius_px / 2);
    return {nearest, std::find_if(nearest, strand.end(), [&](const vision::Bead& bead) {
              return (pixels.leftCols(pixels.cols() - 3).colwise() - bead.pixel).colwise().norm().minCoeff() <
                     2 * radius_px;
            })};
  }
  return {};
}

/// From the tip along the beads. Their depth is smoothed, since every wiggle would add to the length for
/// good.
std::vector<Vector3d> axis_along(const vision::Strand& beads, const View& view) {
  constexpr double width_beads = 2;
  const Vector3d tip = view.mesh().vertices.rightCols<1>();
  std::vector<Vector3d> axis{tip};
  for (int index = 0; index < std::ssize(beads); ++index) {
    Eigen::Matrix2d moments = Eigen::Vector2d(1e-9, 0.1).asDiagonal();
    Vector2d sums = Vector2d::Zero();
    for (int other = -1; other < std::ssize(beads); ++other) {
      if (other < 0 || beads[other].depth_m > 0) {
        const Vector2d terms(1, other - index);
        const double weight = std::exp(-square((other - index) / width_beads) / 2) + 1e-6;
        moments += weight * terms * terms.transpose();
        sums += weight * (other < 0 ? 0 : beads[other].depth_m + view.mesh().radius_m - tip.z()) * terms;
      }
    }
    axis.push_back(
        view.frame().camera.back_project(beads[index].pixel, tip.z() + (moments.inverse() * sums)[0]));
  }
  return axis;
}

/// A straight probe also leaves a rope that only turns.
bool bends_away(const vision::SearchLine& probe, double edge_px, double radius_px,
                const vision::Observation& frame) {
  return std::ranges::any_of(std::array{-1.4, -1.0, -0.5, 0.5, 1.0, 1.4}, [&](double turn_rad) {
    return frame.object_at(probe.at(edge_px) +
                           (2 * radius_px + 2) * (Eigen::Rotation2Dd(turn_rad) * probe.outwards)) > 0.5;
  });
}

}  // namespace

std::optional<Growth> rope_beyond_tip(const Mesh& rest, const View& view, double spacing_m,
                                      const OccludedSpace& hiding) {
  constexpr double shortest_last = 0.4;  // In spacings, of the segment that reaches the rope's own tip.
  const vision::Observation& frame = view.frame();
  const Eigen::Index last = view.pixels().cols() - 1;
  const Vector3d tip = view.mesh().vertices.col(last);
  const double radius_px = view.mesh().radius_m / frame.pixel_size_m(tip.z());
  Vector2d heading = (view.pixels().col(last) - view.pixels().col(last - 1)).normalized();
  if (view.visibility_of(tip) != Visibility::seen || heading.isZero()) {
    return std::nullopt;
  }
  const bool goes_on = frame.object_at(view.pixels().col(last) + 2 * radius_px * heading) > 0.5;
  std::vector<Vector3d> axis =
      axis_along(goes_on ? beads_beyond(view, heading, radius_px) : vision::Strand(), view);
  // The first bead may lie too near the tip to give a direction.
  const Vector3d before =
      axis.size() > 2 ? axis[axis.size() - 3] : Vector3d(view.mesh().vertices.col(last - 1));
  heading = (frame.camera.project(axis.back()) - frame.camera.project(before)).normalized();
  const vision::SearchLine probe{frame.camera.project(axis.back()), heading, axis.back().z(),
                                 nearest_int(4 * radius_px + 4)};
  const std::optional<double> edge_px =
      probe.crossing([&](const Vector2d& at) { return frame.object_at(at); });
  Growth growth{rest,
                {},
                edge_px && is_in_the_open(probe, *edge_px, radius_px, view) &&
                    !bends_away(probe, *edge_px, radius_px, frame)};
  // Rope comes out where it was hidden. Elsewhere it is the end itself, which a hand has carried there.
  const Vector3d onwards = 3 * view.mesh().radius_m * (axis.back() - before).normalized();
  const auto was_hidden = [&](const Vector3d& point) {
    return hiding.include(frame.to_camera.inverse() * point);
  };
  if (axis.size() > 1 && !was_hidden(axis.back()) && !was_hidden(axis.back() + onwards) &&
      !was_hidden(axis.back() - onwards)) {
    return Growth{rest, {}, true};
  }
  if (growth.is_whole && *edge_px > 0) {
    const double cap_px = shapes::cap_overhang(axis.back() - before, axis.back()) * radius_px;
    axis.push_back(frame.camera.back_project(probe.at(*edge_px - cap_px), axis.back().z()));
  }
  const Points line = shapes::to_points(axis);
  const double spacings = shapes::distances_along(line).maxCoeff() / spacing_m;
  const int count = static_cast<int>(growth.is_whole ? spacings + 1 - shortest_last : spacings);
  if (count > 0) {
    // Under a cover the rope goes on, so the part of a step that is left over waits for the next frame.
    constexpr int fineness = 8;
    const int steps = growth.is_whole ? fineness * count : nearest_int(fineness * spacings);
    const Points fine = shapes::resample(line, steps + 1);
    growth.added = shapes::mapped(frame.to_camera.inverse(),
                                  fine(Eigen::indexing::all, Eigen::seqN(fineness, count, fineness)));
    growth.rest.vertices.conservativeResize(3, last + 1 + count);
    growth.rest.vertices.rightCols(count) =
        growth.added.colwise() + Vector3d(rest.vertices.col(last) - view.in_loop().vertices.col(last));
    growth.rest.segments = shapes::chain(static_cast<int>(last) + 1 + count);
    constexpr int most_vertices = 400;  // A rope that runs through the view would grow without end.
    growth.is_whole = growth.is_whole || growth.rest.vertices.cols() >= most_vertices;
  }
  return count > 0 || growth.is_whole ? std::optional(growth) : std::nullopt;
}

}  // namespace limber::tracking
