#include "trackers/cues/tube.hpp"

#include <limits>

#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

constexpr double bead_noise_px = 0.7;
constexpr double crest_radii = 0.95;  // How far the measured crest lies from the axis.
constexpr int fewest_with_depth = 5;  // Of the six places looked at round a tip.
constexpr double open_tip_noise_px = 0.45;
constexpr double covered_tip_noise_px = 1;
constexpr double loose_beads_from = 0.2;  // In progress through the rounds.

struct Pairing {
  int segment = 0;
  double along = 0;
  double distance_m = std::numeric_limits<double>::infinity();
};

/// Improves on `best` by the place on a rod, from `first` to `last` in its segments, that a bead most
/// resembles in place, depth and direction.
Pairing pair_up(const vision::Bead& bead, const shapes::Rod& rod, double first, double last, const View& view,
                const Round& round, Pairing best = {}) {
  const Mesh& mesh = view.mesh();
  const Eigen::Matrix2Xd& pixels = view.pixels();
  const double crossing_m = 3 * mesh.radius_m + round.reach_m / 2;
  const int end = rod.is_closed ? static_cast<int>(last) : std::min(static_cast<int>(last), rod.count - 1);
  for (int place = static_cast<int>(rod.is_closed ? std::floor(first) : std::max(first, 0.0)); place <= end;
       ++place) {
    const int index = rod.segment(place);
    const auto [from, to] = mesh.segments[index];
    const Vector2d span = pixels.col(to) - pixels.col(from);
    const double along =
        std::clamp(shapes::closest_on_segment<Vector2d>(bead.pixel, pixels.col(from), pixels.col(to)),
                   first - place, last - place);
    const double depth = (1 - along) * mesh.vertices(2, from) + along * mesh.vertices(2, to);
    const double pixel_m = view.frame().pixel_size_m(depth);
    double cost = (pixels.col(from) + along * span - bead.pixel).squaredNorm() * square(pixel_m);
    if (cost > square(best.distance_m)) {
      continue;
    }
    if (bead.depth_m > 0) {
      const double gap =
          std::abs(bead.depth_m + mesh.radius_m - depth) - 2 * view.frame().depth_noise_m(depth);
      cost += square(0.5 * std::max(gap, 0.0));
    }
    const double askew = (span.x() * bead.tangent.y() - span.y() * bead.tangent.x()) * pixel_m;
    cost += bead.clarity * square(askew * crossing_m) /
            shapes::span_of(mesh.segments[index], mesh.vertices).squaredNorm();
    if (cost < square(best.distance_m)) {
      best = {index, along, std::sqrt(cost)};
    }
  }
  return best;
}

void match_bead(const vision::Bead& bead, const Pairing& pairing, const std::vector<Segment>& tips,
                const View& view, const Round& round, std::vector<Match>& matches) {
  const Mesh& mesh = view.mesh();
  const vision::Observation& frame = view.frame();
  const Segment& segment = mesh.segments[pairing.segment];
  const shapes::Stencil at = shapes::point_on(segment, pairing.along);
  const Vector3d point = at.of(mesh.vertices);
  const double weight =
      bead.length * robust_weight(pairing.distance_m, 2 * round.reach_m + 3 * mesh.radius_m);

  const Vector2d offset = bead.pixel - frame.camera.project(point);
  const double noise_px = bead_noise_px + (1 - bead.clarity) * mesh.radius_m / frame.pixel_size_m(point.z());
  const Vector2d direction =
      offset.norm() > 1 ? offset.normalized() : Vector2d(-bead.tangent.y(), bead.tangent.x());
  // A bead past an end may lie on the rope's end face, so it says only that the end is near.
  const bool is_past_end = std::ranges::any_of(tips, [&](const Segment& tip) {
    return (pairing.along == 0 && segment[0] == tip[1]) || (pairing.along == 1 && segment[1] == tip[1]);
  });
  if (is_past_end) {
    const double excess_px = offset.norm() - 1.2 * mesh.radius_m / frame.pixel_size_m(point.z());
    if (excess_px > 0) {
      matches.push_back(image_match(view, at, direction, excess_px, 3 * noise_px, round, weight));
      matches.back().is_absolute = false;
    }
    return;
  }
  matches.push_back(image_match(view, at, direction, direction.dot(offset), noise_px, round, weight));

  if (bead.depth_m > 0) {
    const Vector3d crest = frame.camera.back_project(bead.pixel, bead.depth_m);
    const Vector3d axis = shapes::span_of(segment, mesh.vertices).normalized();
    const Vector3d inwards = (crest - crest.dot(axis) * axis).normalized();
    const Vector3d target = crest + crest_radii * mesh.radius_m * inwards;
    const double noise_m =
        (1.1 * frame.depth_noise_m(point.z()) + 0.1 * mesh.radius_m) * (3 - 2 * bead.clarity);
    matches.push_back(
        {at, target,
         physics::only_along(
             inwards, weight * robust_weight(inwards.dot(target - point), 4 * noise_m + round.reach_m) /
                          square(noise_m))});
  }
}

/// Draws an end of the model along the rope to where the rope stops.
void match_tip(int end, int inner, bool may_go_on, const View& view, Round round,
               std::vector<Match>& matches) {
  const vision::Observation& frame = view.frame();
  const Vector3d tip = view.mesh().vertices.col(end);
  const Vector3d axis = shapes::span_of({inner, end}, view.mesh().vertices).normalized();
  const Vector2d pixel = view.pixels().col(end);
  const Vector2d span = pixel - view.pixels().col(inner);
  const double pixel_m = frame.pixel_size_m(tip.z());
  const double facing = span.norm() * pixel_m / shapes::span_of({inner, end}, view.mesh().vertices).norm();
  if (facing < 0.3) {
    return;
  }
  const double radius_px = view.mesh().radius_m / pixel_m;
  round.reach_m += 3 * view.mesh().radius_m;
  const vision::SearchLine probe{pixel, span.normalized(), tip.z(),
                                 nearest_int(std::min(2 * round.reach_m / pixel_m, 200.0))};
  const Vector2d side = radius_px * Vector2d(-probe.outwards.y(), probe.outwards.x());
  const auto on_rope = [&](const Vector2d& at) {
    return std::max(
        {frame.object_at(at), frame.object_at(at + 0.7 * side), frame.object_at(at - 0.7 * side)});
  };
  const auto shift_px = probe.crossing(on_rope);
  if (!shift_px) {
    return;
  }
  const double cap_px = shapes::cap_overhang(axis, tip) * radius_px;
  // A rope that only bends away, or has a small gap, still has pixels ahead.
  for (const double ahead_px : {2.0, 2 + radius_px}) {
    const Vector2d at = probe.at(*shift_px + ahead_px);
    if (std::max({on_rope(at), frame.object_at(at + 1.7 * side), frame.object_at(at - 1.7 * side)}) > 0.5) {
      return;
    }
  }
  // The pull is along the rope. One across the line of sight could be met by curling the tip towards the
  // camera.
  const auto pull = [&](double by_px, double noise_px) {
    const double along_m = pixel_m / facing;
    matches.push_back({{{end, 1}},
                       tip + by_px * along_m * axis,
                       physics::only_along(axis, round.stiffness(by_px * along_m, noise_px * along_m))});
  };
  if (may_go_on && *shift_px > cap_px) {
    return;
  }
  if (is_in_the_open(probe, *shift_px, radius_px, view)) {
    pull(*shift_px - cap_px, open_tip_noise_px);
  } else if (*shift_px > cap_px) {
    // Behind an occluder the rope may go on, so it only reaches at least here.
    pull(*shift_px - cap_px, covered_tip_noise_px);
    matches.back().is_absolute = false;
  }
}

}  // namespace

bool is_in_the_open(const vision::SearchLine& probe, double shift_px, double radius_px, const View& view) {
  const Vector2d side(-probe.outwards.y(), probe.outwards.x());
  int with_depth = 0;
  for (int k = 0; k < 6; ++k) {
    const cv::Point pixel = vision::nearest_pixel(probe.at(shift_px + 3 + k % 2 * 2 * radius_px) +
                                                  (k % 3 - 1) * (2 * radius_px + 2) * side);
    if (view.visibility_at(pixel, probe.depth_m) != Visibility::contradicted) {
      return false;
    }
    with_depth += static_cast<int>(view.frame().depth_at(pixel) > 0);
  }
  return !view.observation_model().holes_may_hide(view.frame()) || with_depth >= fewest_with_depth;
}

std::optional<double> TubeCue::familiarity(const View& view) const {
  const Mesh& mesh = view.mesh();
  const vision::Observation& frame = view.frame();
  double on_object = 1;
  double on_blob = 0;
  for (const auto& [from, to] : mesh.segments) {
    const Vector2d pixel = view.pixels().col(from);
    const Vector2d side = (view.pixels().col(to) - pixel).unitOrthogonal() *
                          (mesh.radius_m / frame.pixel_size_m(view.distance_m()) + 1);
    const auto is_object = [&](double radii) {
      return frame.is_object(vision::nearest_pixel(pixel + radii * side));
    };
    if (side.allFinite() && is_object(0)) {
      ++on_object;
      on_blob += static_cast<int>(std::ranges::count_if(std::array{-4, -3, -2, 2, 3, 4}, is_object) > 2);
    }
  }
  return 1 - on_blob / on_object;
}

void TubeCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  constexpr double ordered_until = 0.35;
  const Mesh& mesh = view.mesh();
  if (round.is_first()) {
    rods_ = shapes::rods_of(mesh.segments);
    tips_ = shapes::tips_of(mesh);
    beads_ = thread_strands(vision::find_strands(view.frame(), mesh.radius_m, view.distance_m()), view,
                            round.reach_m, is_whole_);
  }
  const auto threaded =
      std::ranges::count_if(beads_, [](const ThreadedBead& bead) { return bead.place.has_value(); });
  const auto last = static_cast<int>(mesh.vertices.cols()) - 1;
  const auto match_unless_beyond = [&](const vision::Bead& bead, const Pairing& pairing, const Round& own) {
    if (is_whole_ || pairing.along < 1 || mesh.segments[pairing.segment][1] != last) {
      match_bead(bead, pairing, tips_, view, own, matches);
    }
  };
  for (const auto& [bead, rod, place] : beads_) {
    if (!place) {
      // Until the strands have brought the model close, a loose bead would draw the wrong part of it.
      if (round.progress > loose_beads_from || threaded < std::ssize(beads_) / 4) {
        Pairing pairing;
        for (const shapes::Rod& each : rods_) {
          pairing = pair_up(bead, each, 0, each.count, view, round, pairing);
        }
        match_unless_beyond(bead, pairing, round);
      }
      continue;
    }
    // At first a bead's place in the order is believed, however far off that is; later, nearness refines it.
    const bool is_early = round.progress < ordered_until;
    const double slack = is_early ? 1 : 2 + rod.count / 10.0;
    const Pairing pairing = pair_up(bead, rod, *place - slack, *place + slack, view, round);
    match_unless_beyond(bead, pairing,
                        {round.progress, round.reach_m + (is_early ? 2 * pairing.distance_m : 0)});
  }
  for (const auto& [inner, end] : round.progress >= ordered_until ? tips_ : std::vector<Segment>()) {
    match_tip(end, inner, !is_whole_ && end == last, view, round, matches);
  }
}

}  // namespace limber::tracking
