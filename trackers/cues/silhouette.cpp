#include "trackers/cues/silhouette.hpp"

#include <optional>

#include "vision/features/search_line.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;

constexpr double inner_noise_px = 2.5;  // A step in depth is less sharp than one in colour.
constexpr double outer_noise_px = 1.0;

/// The direction in the image away from the surface, if the surface ends or turns back at this edge.
std::optional<Vector2d> outwards_of(const shapes::Edge& edge, const Eigen::Matrix2Xd& pixels) {
  const Vector2d span = pixels.col(edge.ends[1]) - pixels.col(edge.ends[0]);
  const Vector2d normal(-span.y(), span.x());
  const auto side = [&](int wing) {
    return normal.dot(pixels.col(edge.wings[wing]) - pixels.col(edge.ends[0]));
  };
  if (side(0) == 0 || (!edge.on_border() && side(0) * side(1) <= 0)) {
    return std::nullopt;
  }
  return (side(0) > 0 ? -normal : normal).normalized();
}

/// Whether the object drops to another layer between the model and the outline, which is then that layer's.
bool drops_before(const View& view, const vision::SearchLine& probe, double outline_px) {
  constexpr int smear_px = 4;
  constexpr double least_margins = 1.2;
  const vision::Observation& frame = view.frame();
  const auto depth_at = [&](int along_px) {
    const cv::Point pixel = vision::nearest_pixel(probe.at(along_px));
    return frame.is_object(pixel) ? frame.depth_at(pixel) : 0;
  };
  for (int along_px = -smear_px; along_px + 2 * smear_px < outline_px; ++along_px) {
    const double near_m = depth_at(along_px);
    if (near_m > 0 && depth_at(along_px + smear_px) - near_m > least_margins * view.depth_margin_m(near_m)) {
      return true;
    }
  }
  return false;
}

std::optional<double> outline_against_scene(const View& view, const vision::SearchLine& probe) {
  const auto shift = probe.crossing([&](const Vector2d& pixel) { return view.frame().object_at(pixel); });
  const auto is_free = [&](double beyond_px) {
    return view.visibility_at(vision::nearest_pixel(probe.at(*shift + beyond_px)), probe.depth_m) ==
           Visibility::contradicted;
  };
  return shift && is_free(2) && is_free(4) && !drops_before(view, probe, *shift) ? shift : std::nullopt;
}

/// Where one layer passes in front of another, only the step in depth shows it.
std::optional<double> outline_against_itself(const View& view, const vision::SearchLine& probe,
                                             double behind_m) {
  if (behind_m - probe.depth_m < 2 * view.depth_margin_m(probe.depth_m)) {
    return std::nullopt;
  }
  const vision::Observation& frame = view.frame();
  const double step_m =
      probe.depth_m + std::min((behind_m - probe.depth_m) / 2, 3 * view.depth_margin_m(probe.depth_m));
  const auto shift = probe.crossing([&](const Vector2d& pixel) {
    const cv::Point at = vision::nearest_pixel(pixel);
    return frame.is_object(at) && frame.depth(at) > 0 && frame.depth(at) < step_m ? 1.0 : 0.0;
  });
  const auto is_behind = [&](double beyond_px) {
    const cv::Point at = vision::nearest_pixel(probe.at(*shift + beyond_px));
    return frame.is_object(at) && frame.depth(at) > step_m;
  };
  return shift && is_behind(1) && is_behind(3) ? shift : std::nullopt;
}

}  // namespace

void SilhouetteCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  constexpr double spacing_px = 8;
  const Rendering& rendering = view.rendering();
  for (const shapes::Edge& edge : edges_) {
    const auto outwards = outwards_of(edge, view.pixels());
    if (!outwards) {
      continue;
    }
    const double length =
        (view.pixels().col(edge.ends[1]) - view.pixels().col(edge.ends[0])).norm() / spacing_px;
    const int samples = std::clamp(nearest_int(length), 1, 3);
    for (int sample = 0; sample < samples; ++sample) {
      const shapes::Stencil at = shapes::point_on(edge.ends, (sample + 0.5) / samples);
      const Eigen::Vector3d point = at.of(view.mesh().vertices);
      if (view.is_self_occluded(point)) {
        continue;
      }
      const double reach_px = std::min(2 * round.reach_m / view.frame().pixel_size_m(point.z()), 200.0);
      const vision::SearchLine probe{view.frame().camera.project(point), *outwards, point.z(),
                                     nearest_int(reach_px) + 4};
      const cv::Point beside = vision::nearest_pixel(probe.at(2));
      const bool is_inner = rendering.covers(beside);
      const auto shift = is_inner ? outline_against_itself(view, probe, rendering.depth(beside))
                                  : outline_against_scene(view, probe);
      if (shift) {
        matches.push_back(image_match(view, at, *outwards, *shift, is_inner ? inner_noise_px : outer_noise_px,
                                      round, std::min(length / samples, 1.5)));
      }
    }
  }
}

}  // namespace limber::tracking
