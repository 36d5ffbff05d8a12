#include "trackers/cues/free_space.hpp"

#include <numbers>
#include <optional>

namespace limber::tracking {
namespace {

using Eigen::Vector2d;

constexpr int tolerance_px = 2;

}  // namespace

std::optional<Vector2d> way_out(const Vector2d& pixel, double reach_px,
                                const std::function<bool(cv::Point)>& is_open) {
  constexpr int directions = 16;
  static const auto compass = [] {
    std::array<Vector2d, directions> result;
    for (int k = 0; k < directions; ++k) {
      const double angle = 2 * std::numbers::pi * k / directions;
      result[k] = {std::cos(angle), std::sin(angle)};
    }
    return result;
  }();
  const auto is_open_at = [&](const Vector2d& offset) {
    return is_open(vision::nearest_pixel(pixel + offset));
  };
  for (int distance = 0; distance < reach_px + tolerance_px; distance += 1 + distance / 10) {
    Vector2d sum = Vector2d::Zero();
    for (const Vector2d& direction : compass) {
      // A lone pixel is noise.
      if (is_open_at(distance * direction) && is_open_at((distance + 2) * direction) &&
          sum.dot(direction) >= 0) {
        sum += direction;
      }
    }
    if (!sum.isZero()) {
      return distance * sum.normalized();
    }
  }
  return std::nullopt;
}

void FreeSpaceCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  const Mesh& mesh = view.mesh();
  Round lenient = round;
  lenient.reach_m = 3 * round.reach_m + 2 * mesh.radius_m;
  for (int vertex = 0; vertex < mesh.vertices.cols(); ++vertex) {
    const Vector2d pixel = view.pixels().col(vertex);
    const double depth_m = mesh.vertices(2, vertex);
    if (depth_m <= 0 ||
        view.visibility_at(vision::nearest_pixel(pixel), depth_m) != Visibility::contradicted) {
      continue;
    }
    const double reach_px = std::min(2 * lenient.reach_m / view.frame().pixel_size_m(depth_m), 300.0);
    const auto is_open = [&](cv::Point at) {
      return view.visibility_at(at, depth_m) != Visibility::contradicted;
    };
    if (const auto way = way_out(pixel, reach_px, is_open); way && way->norm() >= tolerance_px) {
      matches.push_back(image_match(view, {{vertex, 1}}, way->normalized(), way->norm(),
                                    2 + 0.7 * mesh.radius_m / view.frame().pixel_size_m(depth_m), lenient));
      matches.back().is_absolute = false;
    }
  }
}

}  // namespace limber::tracking
