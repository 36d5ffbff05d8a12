#include "trackers/cues/depth.hpp"

#include <limits>
#include <optional>

#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"
#include "shapes/query/point_index.hpp"
#include "trackers/cues/free_space.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector3d;

constexpr double least_filled = 0.9;  // The share of a cell that must be object, or its depth is smeared.

/// The mean point of a cell that shows one smooth piece of the object.
std::optional<Vector3d> mean_point(const vision::Observation& frame, const cv::Rect& cell) {
  constexpr double steepest = 5;  // Anything steeper is more likely depth smeared across an outline.
  int on_object = 0;
  int known = 0;
  Vector3d sum = Vector3d::Zero();
  float nearest = std::numeric_limits<float>::infinity();
  float farthest = 0;
  const cv::Rect wider = vision::grown(cell, 1) & frame.bounds();
  for (int v = wider.y; v < wider.br().y; ++v) {
    for (int u = wider.x; u < wider.br().x; ++u) {
      if (frame.object(v, u) < vision::Observation::likely) {
        continue;
      }
      ++on_object;
      if (const float depth = frame.depth(v, u); depth > 0) {
        ++known;
        sum += Vector3d(u, v, depth);
        nearest = std::min(nearest, depth);
        farthest = std::max(farthest, depth);
      }
    }
  }
  if (on_object < least_filled * wider.area() || known < 0.25 * wider.area() ||
      farthest - nearest >
          steepest * wider.width * frame.pixel_size_m(nearest) + 4 * frame.depth_noise_m(nearest)) {
    return std::nullopt;
  }
  return frame.camera.back_project(sum.head<2>() / known, sum.z() / known);
}

/// The object's depths, averaged in cells.
std::vector<Vector3d> cloud_of(const vision::Observation& frame) {
  const double most_points = frame.color.empty() ? 1200 : 550;  // Without colour, depth must do alone.
  std::vector<Vector3d> cloud;
  if (frame.region.empty()) {
    return cloud;
  }
  const int area = cv::countNonZero(frame.object(frame.region) >= vision::Observation::likely);
  const int side = std::max(2, static_cast<int>(std::ceil(std::sqrt(area / most_points))));
  for (int v = frame.region.y; v < frame.region.br().y; v += side) {
    for (int u = frame.region.x; u < frame.region.br().x; u += side) {
      if (frame.is_object({u + side / 2, v + side / 2})) {
        if (const auto point = mean_point(frame, {u, v, side, side})) {
          cloud.push_back(*point);
        }
      }
    }
  }
  return cloud;
}

/// A point beyond the border pulls the border out to it; any other only lifts or lowers the surface.
Match match_of(const View& view, const Round& round, const Vector3d& point,
               const shapes::MeshPoint& closest) {
  const double sensor_noise_m = view.frame().depth_noise_m(point.z());
  const Vector3d offset = point - closest.at.of(view.mesh().vertices);
  const Vector3d direction =
      offset.norm() > 2 * sensor_noise_m ? offset.normalized() : view.normal_of(closest.element);
  const double noise_m = sensor_noise_m + 0.7 * view.frame().pixel_size_m(point.z());
  return {closest.at, point, physics::only_along(direction, round.stiffness(offset.norm(), noise_m))};
}

}  // namespace

/// The triangles that the model itself hides, or those that it does not, for search by position.
class DepthCue::Surface {
 public:
  Surface(const View& view, bool is_covered) : mesh_(&view.mesh()), indexed_(view.mesh().vertices) {
    std::vector<Vector3d> centres;
    for (int index = 0; index < std::ssize(mesh_->triangles); ++index) {
      const Vector3d centre = shapes::centre_of(mesh_->triangles[index]).of(mesh_->vertices);
      if (view.is_self_occluded(centre) == is_covered) {
        triangles_.push_back(index);
        centres.push_back(centre);
      }
    }
    index_.emplace(shapes::to_points(centres));
  }

  /// Whether the model has stayed so near to where it was that the search still finds the right triangles.
  [[nodiscard]] bool still_suits(const View& view) const {
    constexpr double slack_px = 2;
    return (view.mesh().vertices - indexed_).colwise().squaredNorm().maxCoeff() <
           square(slack_px * view.frame().pixel_size_m(view.distance_m()));
  }

  /// The closest point on these triangles and on `also`, unless that is negative.
  [[nodiscard]] std::optional<shapes::MeshPoint> closest_to(const Vector3d& point, int also,
                                                            double close_enough_m) const {
    std::optional<shapes::MeshPoint> best;
    double least = std::numeric_limits<double>::infinity();
    const auto consider = [&](int index) {
      const Triangle& triangle = mesh_->triangles[index];
      const shapes::Stencil at =
          shapes::point_on(triangle, shapes::closest_on_triangle(point, triangle, mesh_->vertices));
      if (const double distance = (at.of(mesh_->vertices) - point).norm(); distance < least) {
        least = distance;
        best = {index, at};
      }
    };
    if (also >= 0) {
      consider(also);
    }
    if (least > close_enough_m) {
      std::array<int, 3> found{};
      for (const int near : index_->nearest(point, found)) {
        consider(triangles_[near]);
      }
    }
    return best;
  }

 private:
  const Mesh* mesh_;
  Points indexed_;
  std::vector<int> triangles_;
  std::optional<shapes::PointIndex> index_;
};

DepthCue::DepthCue(bool has_layers) : has_layers_(has_layers) {}
DepthCue::~DepthCue() = default;

void DepthCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  const vision::Observation& frame = view.frame();
  if (round.is_first()) {
    cloud_ = cloud_of(frame);
  }
  if (round.is_first() || !exposed_->still_suits(view)) {
    exposed_ = std::make_unique<Surface>(view, false);
    covered_.reset();
  }
  for (const Vector3d& point : cloud_) {
    if (has_layers_ && match_lower_layer(view, round, point, matches)) {
      continue;
    }
    const int in_line = view.rendering().element(vision::nearest_pixel(frame.camera.project(point)));
    if (const auto closest = exposed_->closest_to(point, in_line, 2 * frame.depth_noise_m(point.z()))) {
      matches.push_back(match_of(view, round, point, *closest));
    }
  }
}

bool DepthCue::match_lower_layer(const View& view, const Round& round, const Vector3d& point,
                                 std::vector<Match>& matches) {
  constexpr double margin_share = 0.7;  // A cell's depth is a mean, and so surer than a pixel's.
  constexpr double nearer_share = 0.6;  // Of its way behind the upper layer, within which the lower must be.
  constexpr double outline_noise_px = 2;
  const vision::Observation& frame = view.frame();
  const Mesh& mesh = view.mesh();
  const Eigen::Vector2d at = frame.camera.project(point);
  const cv::Point pixel = vision::nearest_pixel(at);
  const double front_m = view.rendering().depth(pixel);
  const double margin_m = margin_share * view.depth_margin_m(point.z());
  if (point.z() - front_m < margin_m) {
    return false;
  }
  covered_ = covered_ ? std::move(covered_) : std::make_unique<Surface>(view, true);
  const auto lower = covered_->closest_to(point, -1, 0);
  if (!lower || (lower->at.of(mesh.vertices) - point).norm() > nearer_share * (point.z() - front_m)) {
    return false;
  }
  matches.push_back(match_of(view, round, point, *lower));
  const auto is_open = [&](cv::Point beside) {
    return frame.is_object(beside) ? frame.depth(beside) < front_m + margin_m / 2
                                   : view.visibility_at(beside, front_m) != Visibility::contradicted;
  };
  const double reach_px = shapes::diagonal_of(mesh.vertices) / 4 / frame.pixel_size_m(front_m);
  if (const auto way = way_out(at, reach_px, is_open); way && !way->isZero()) {
    const Triangle& top = mesh.triangles[view.rendering().element(pixel)];
    const Vector3d on_top = point * front_m / point.z();
    matches.push_back(
        image_match(view, shapes::point_on(top, shapes::closest_on_triangle(on_top, top, mesh.vertices)),
                    way->normalized(), way->norm(), outline_noise_px, {round.progress, 3 * round.reach_m}));
    matches.back().is_absolute = false;
  }
  return true;
}

}  // namespace limber::tracking
