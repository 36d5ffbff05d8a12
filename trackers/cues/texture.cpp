#include "trackers/cues/texture.hpp"

#include <Eigen/LU>
#include <set>

#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {
namespace {

constexpr int coarsest_level = vision::Pyramid::level_count - 1;

}  // namespace

using Eigen::Vector2d;
using Eigen::Vector3d;

/// Nothing if the triangle is hidden by the model, or seen too nearly edge-on for its texture to be read.
std::optional<TextureCue::Footprint> TextureCue::footprint_of(int triangle, const View& view) {
  constexpr double least_facing = 0.25;
  const Triangle& corners = view.mesh().triangles[triangle];
  const Vector3d centre = shapes::centre_of(corners).of(view.mesh().vertices);
  if (std::abs(view.normal_of(triangle).dot(centre.normalized())) < least_facing ||
      view.is_self_occluded(centre)) {
    return std::nullopt;
  }
  const Eigen::Matrix2Xd& pixels = view.pixels();
  Footprint footprint{view.frame().camera.project(centre), {}};
  footprint.edges << pixels.col(corners[1]) - pixels.col(corners[0]),
      pixels.col(corners[2]) - pixels.col(corners[0]);
  return std::abs(footprint.edges.determinant()) > 1e-3 ? std::optional(footprint) : std::nullopt;
}

void TextureCue::choose_spots(const View& view) {
  constexpr double spots_on_one_side = 200;
  const Mesh& mesh = view.mesh();
  if (known_triangles_ == 0) {
    double facing_area = 0;
    for (int triangle = 0; triangle < std::ssize(mesh.triangles); ++triangle) {
      facing_area += footprint_of(triangle, view)
                         ? shapes::area_vector(mesh.triangles[triangle], mesh.vertices).norm()
                         : 0;
    }
    spacing_m_ = std::max(std::sqrt(facing_area / spots_on_one_side),
                          4 * view.frame().pixel_size_m(view.distance_m()));
  }
  const auto keyframe = std::make_shared<vision::Pyramid>();
  keyframe->build(view.frame());
  std::set<std::array<int, 3>> taken;
  for (; known_triangles_ < std::ssize(mesh.triangles); ++known_triangles_) {
    const int triangle = known_triangles_;
    const Vector3d cell = shapes::centre_of(mesh.triangles[triangle]).of(mesh.vertices) / spacing_m_;
    if (!taken.insert({nearest_int(cell.x()), nearest_int(cell.y()), nearest_int(cell.z())}).second) {
      continue;
    }
    // A blank spot would later follow the shadows that cross it.
    const auto first = footprint_of(triangle, view);
    if (!first || vision::find_patch({&present_, first->centre, Eigen::Matrix2d::Identity()}, present_,
                                     first->centre, 0)) {
      spots_.push_back({.triangle = triangle, .keyframe = keyframe, .first = first});
    }
  }
}

std::optional<vision::PatchMatch> TextureCue::find_as_at_first(const Spot& spot, const Footprint& now,
                                                               int level) const {
  return spot.first ? vision::find_patch(
                          {spot.keyframe.get(), spot.first->centre, spot.first->edges * now.edges.inverse()},
                          present_, now.centre, level)
                    : std::nullopt;
}

void TextureCue::follow_from_last(const View& view) {
  constexpr double calm_px = 0.5;
  constexpr double rough = 0.1;
  present_.build(view.frame());
  is_anchored_ = false;
  int balance = 0;
  for (Spot& spot : spots_) {
    const bool was_recognised = std::exchange(spot.is_recognised, false);
    spot.found.reset();
    const auto now = spot.last ? footprint_of(spot.triangle, view) : std::nullopt;
    if (!now) {
      continue;
    }
    const auto is_within = [&](double distance_px) {
      return spot.found && (spot.found->pixel - now->centre).norm() < distance_px;
    };
    // A spot that is where it was expected needs no wider search, and not the last frame either.
    if (was_calm_ && was_recognised) {
      spot.found = find_as_at_first(spot, *now, 0);
      spot.is_recognised = is_within(2 * calm_px);
    }
    if (!spot.is_recognised) {
      const vision::Patch patch{&last_, spot.last->centre, spot.last->edges * now->edges.inverse(), rough};
      spot.found = was_calm_ ? vision::find_patch(patch, present_, now->centre, 0) : std::nullopt;
      if (!is_within(calm_px)) {
        spot.found = vision::find_patch(patch, present_, now->centre, coarsest_level);
      }
      if (spot.found) {
        spot.found->covariance *= 4;  // It inherits the last frame's error.
      }
    }
    balance += spot.is_recognised || is_within(calm_px) ? 1 : -1;
  }
  was_calm_ = balance > 0;
}

void TextureCue::compare_with_first(const View& view) {
  spots_in_view_ = spots_recognised_ = 0;
  for (Spot& spot : spots_) {
    if (const auto now = spot.first ? footprint_of(spot.triangle, view) : std::nullopt) {
      for (int level = 0; level < 2 && !spot.is_recognised; ++level) {
        if (const auto found = find_as_at_first(spot, *now, level)) {
          spot.found = found;
          spot.is_recognised = true;
        }
      }
      // Later spots were taken from wherever the model then lay, and so do not vouch for it.
      if (spot.keyframe == spots_.front().keyframe) {
        spots_in_view_ += static_cast<int>(spot.is_recognised ||
                                           view.frame().is_object(vision::nearest_pixel(now->centre)));
        spots_recognised_ += static_cast<int>(spot.is_recognised);
      }
    }
  }
  is_anchored_ = true;
}

void TextureCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  if (round.is_first()) {
    follow_from_last(view);
  }
  if (!is_anchored_ && round.progress >= 0.5) {
    compare_with_first(view);
  }
  const Camera& camera = view.frame().camera;
  for (const Spot& spot : spots_) {
    if (!spot.found) {
      continue;
    }
    const shapes::Stencil at = shapes::centre_of(view.mesh().triangles[spot.triangle]);
    const Vector3d point = at.of(view.mesh().vertices);
    const Vector3d target = camera.back_project(spot.found->pixel, point.z());
    Eigen::Matrix<double, 2, 3> to_pixels;
    to_pixels << camera.fx, 0, camera.cx - spot.found->pixel.x(), 0, camera.fy,
        camera.cy - spot.found->pixel.y();
    to_pixels /= std::max(point.z(), 1e-3);
    const Eigen::Matrix3d information = to_pixels.transpose() * spot.found->covariance.inverse() * to_pixels;
    const double noise_m = 1 / std::sqrt(information.trace());
    const double residual_m =
        noise_m * std::sqrt(std::max((target - point).dot(information * (target - point)), 0.0));
    matches.push_back({at, target, round.stiffness(residual_m, noise_m) * square(noise_m) * information,
                       spot.is_recognised});
  }
}

std::optional<double> TextureCue::familiarity(const View& /*view*/) const {
  constexpr int fewest_spots = 60;
  constexpr double unchecked = 10;  // A fit that hides most of the spots proves less by the rest.
  const auto is_printed = [](const Spot& spot) { return spot.first.has_value(); };
  if (!is_anchored_ || present_.levels[0].grey.empty() ||
      std::ranges::count_if(spots_, is_printed) < fewest_spots) {
    return std::nullopt;
  }
  return spots_recognised_ / (spots_in_view_ + unchecked);
}

void TextureCue::learn(const View& view) {
  if (known_triangles_ < std::ssize(view.mesh().triangles)) {
    present_.build(view.frame());
    choose_spots(view);
  }
  for (Spot& spot : spots_) {
    spot.last = footprint_of(spot.triangle, view);
  }
  std::swap(last_, present_);
}

}  // namespace limber::tracking
