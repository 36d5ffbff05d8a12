#include "vision/depth/survey.hpp"

#include <Eigen/Geometry>
#include <opencv2/imgproc.hpp>

#include "vision/depth/plane_fit.hpp"

namespace limber::vision {
namespace {

using Eigen::Vector3d;
using Cloud = std::vector<Vector3d>;

constexpr int plane_samples = 4000;

/// A plane as the vector p with `p . point = 1`, so that `(p . point - 1) / z` is an error in inverse depth.
bool lies_on(const Vector3d& plane, const Vector3d& point, double tolerance) {
  return std::abs(plane.dot(point) - 1) < tolerance * point.z();
}

template <typename Range>
std::optional<Vector3d> fit_plane(const Range& points) {
  PlaneFit fit;
  for (const Vector3d& point : points) {
    fit.add(point.x() / point.z(), point.y() / point.z(), 1 / point.z());
  }
  return fit.solve();
}

/// RANSAC, then least squares on the inliers.
std::optional<Vector3d> largest_plane(const Cloud& cloud, double tolerance, std::size_t least_support) {
  constexpr int trials = 300;
  cv::RNG random(1);
  const auto any_point = [&] { return cloud[random.uniform(0, static_cast<int>(cloud.size()))]; };
  std::optional<Vector3d> best;
  auto most = static_cast<std::ptrdiff_t>(least_support);
  for (int trial = 0; trial < trials && cloud.size() > least_support; ++trial) {
    if (const auto plane = fit_plane(std::array{any_point(), any_point(), any_point()})) {
      const auto support =
          std::ranges::count_if(cloud, [&](const Vector3d& p) { return lies_on(*plane, p, tolerance); });
      if (support > most) {
        most = support;
        best = plane;
      }
    }
  }
  for (int pass = 0; pass < 3 && best; ++pass) {
    Cloud inliers = cloud;
    std::erase_if(inliers, [&](const Vector3d& point) { return !lies_on(*best, point, tolerance); });
    best = fit_plane(inliers);
  }
  return best;
}

/// The few largest planes among the pixels of `scene`, with their normals towards the camera.
std::vector<Plane> large_planes(const Observation& frame, const cv::Mat1b& scene) {
  constexpr std::size_t most_planes = 4;
  constexpr double least_share = 0.05;
  std::vector<Plane> planes;
  if (cv::countNonZero(scene) < least_share * static_cast<double>(scene.total())) {
    return planes;
  }
  Cloud rest = points_under(scene, frame, plane_samples);
  const auto least_support = static_cast<std::size_t>(least_share * static_cast<double>(rest.size()));
  const double tolerance = 2.5 * frame.noise_per_m;
  while (planes.size() < most_planes) {
    const auto fitted = largest_plane(rest, tolerance, least_support);
    if (!fitted) {
      break;
    }
    std::erase_if(rest, [&](const Vector3d& point) { return lies_on(*fitted, point, 2 * tolerance); });
    planes.push_back({-fitted->normalized(), -1 / fitted->norm()});
  }
  return planes;
}

double lowest_height(const Plane& plane, const Cloud& object) {
  std::vector<double> heights;
  for (const Vector3d& point : object) {
    heights.push_back(plane.height_of(point));
  }
  return quantile(heights, 0.1);
}

}  // namespace

double estimate_noise_per_m(const cv::Mat1f& depth, double distance_m) {
  constexpr int block = 20;
  constexpr double typical_share = 2.5e-3;  // Of the distance, like the next.
  constexpr double least_share = 6e-4;
  constexpr double unseen_waves = 1.4;  // Noise wider than a block goes into the fitted plane.
  std::vector<double> roughness;
  for (int top = 0; top + block <= depth.rows; top += block) {
    for (int left = 0; left + block <= depth.cols; left += block) {
      PlaneFit fit;
      for (int k = 0; k < block * block; ++k) {
        const int u = k % block;
        const int v = k / block;
        if (const float z = depth(top + v, left + u); z > distance_m / 1.5 && z < distance_m * 1.5) {
          fit.add(u, v, 1 / z);
        }
      }
      if (const auto plane = fit.solve(); plane && fit.weight() > 0.4 * block * block) {
        roughness.push_back(std::sqrt(fit.mean_square_error(*plane)));
      }
    }
  }
  const double measured =
      roughness.size() < 10 ? typical_share / distance_m : unseen_waves * quantile(roughness, 0.4);
  return std::max(measured, least_share / distance_m);
}

std::vector<Plane> scenery_planes(const Observation& frame) {
  cv::Mat1b rim = frame.depth > 0;
  rim(grown(frame.bounds(), -std::min(frame.depth.rows, frame.depth.cols) / 6)) = 0;
  return large_planes(frame, rim);
}

std::optional<Plane> find_table(const Observation& frame, const cv::Mat1b& mask,
                                const std::optional<Vector3d>& down) {
  constexpr double faces_up = 0.3;  // The sine of the least tilt at which a table is not a wall.
  constexpr double resting_gap =
      0.1;  // Of its distance: from straight above, a table is the plane just behind.
  constexpr double parallel_to_down = 0.94;  // Within 20 degrees.

  cv::Mat1b near_object;
  cv::dilate(mask, near_object, cv::Mat(), {-1, -1}, 4);
  const Cloud object = points_under(mask, frame, plane_samples);
  const double noise_m = object.empty() ? 0 : frame.depth_noise_m(object[object.size() / 2].z());

  std::optional<Plane> table;
  for (const Plane& plane : large_planes(frame, ~near_object & (frame.depth > 0))) {
    const double gap = lowest_height(plane, object);
    const bool is_level = down ? -plane.normal.dot(*down) > parallel_to_down
                               : plane.normal.y() < -faces_up ||
                                     (plane.normal.y() < faces_up && gap < -resting_gap * plane.offset_m);
    const bool is_below = gap > -4 * noise_m;
    if (is_level && is_below && (!table || gap < lowest_height(*table, object))) {
      table = plane;
    }
  }
  return table;
}

double depth_of(const Plane& plane, const Camera& camera, const Eigen::Vector2d& pixel) {
  const double slope = plane.normal.dot(camera.back_project(pixel, 1));
  return slope < -1e-3 ? std::max(plane.offset_m / slope, 0.0) : 0;
}

}  // namespace limber::vision
