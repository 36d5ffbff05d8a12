#include "vision/recordings/clouds/cloud_view.hpp"

#include <Eigen/Eigenvalues>
#include <numbers>

#include <limber/error.hpp>
#include "core/numbers.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {
namespace {

using Eigen::Isometry3d;
using Eigen::Vector2d;
using Eigen::Vector3d;

constexpr std::size_t fewest_cloud_points = 10;
constexpr double widest_ray = 3;  // 72 degrees off the axis.

/// Pixels along one axis: the centre of pixel n is at the ray (n - centre) / focal.
struct Axis {
  double focal = 0;
  double centre = 0;
  int count = 0;
};

bool is_measured_point(const Vector3d& point) {
  return point.allFinite();
}

bool is_before(const Vector3d& point) {
  return point.z() > 1e-6 && point.head<2>().cwiseAbs().maxCoeff() < widest_ray * point.z();
}

/// The straight line of least squares from rays to the pixels that they belong to.
Axis fitted_axis(const std::vector<Vector2d>& rays_and_pixels) {
  const Eigen::Map<const Eigen::Matrix2Xd> pairs(rays_and_pixels.front().data(), 2,
                                                 std::ssize(rays_and_pixels));
  const Vector2d mean = pairs.rowwise().mean();
  const Eigen::Matrix2Xd centred = pairs.colwise() - mean;
  const double focal = centred.row(0).dot(centred.row(1)) / centred.row(0).squaredNorm();
  return {focal, mean.y() - focal * mean.x(), 0};
}

std::optional<Calibration> organised_calibration(const Cloud& cloud, const Isometry3d& to_camera) {
  const std::size_t height = cloud.points.size() / cloud.width;
  std::array<std::vector<Vector2d>, 2> pairs;
  for (std::size_t index = 0; height > 1 && index < cloud.points.size(); ++index) {
    if (const Vector3d point = to_camera * cloud.points[index]; is_before(point)) {
      const std::size_t row = index / cloud.width;
      pairs[0].emplace_back(point.x() / point.z(), index % cloud.width);
      pairs[1].emplace_back(point.y() / point.z(), row);
    }
  }
  if (pairs[0].empty() || std::max(cloud.width, height) > max_side_px) {
    return std::nullopt;
  }
  const Axis u = fitted_axis(pairs[0]);
  const Axis v = fitted_axis(pairs[1]);
  const Calibration found{{u.focal, v.focal, u.centre, v.centre},
                          {static_cast<int>(cloud.width), static_cast<int>(height)}};
  return found.is_usable() ? std::optional(found) : std::nullopt;
}

/// The grid on which sorted values lie, if they came from a camera's pixels. Its first pixel is the least.
Axis grid_axis(const std::vector<double>& sorted, double spacing) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] - sorted[i - 1] > spacing / 3) {
      gaps.push_back(sorted[i] - sorted[i - 1]);
    }
  }
  if (gaps.empty()) {
    return {};
  }
  // Rounding in the file widens each column, and so narrows the gaps.
  const double step = std::max(quantile(gaps, 0.5), spacing);
  std::vector<Vector2d> pairs{{sorted.front(), 0}};
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const double steps = std::round((sorted[i] - sorted[i - 1]) / step);
    pairs.emplace_back(sorted[i], pairs.back().y() + steps);
  }
  return fitted_axis(pairs);
}

/// With pixels for the rays from `least` to `most`.
Axis spanning(Axis axis, double least, double most) {
  axis.centre -= std::round(axis.focal * least + axis.centre);
  axis.count = nearest_int(axis.focal * most + axis.centre) + 1;
  return axis;
}

/// Whether a camera could have taken the points, which are in its frame. An object that stands on the origin
/// of a frame with z up is before such a camera too, but reaches nearer and wider than any can see.
bool could_be_taken(const Eigen::Matrix3Xd& points) {
  constexpr double nearest_m = 0.07;
  constexpr double widest_tangent = 1.8;  // Half of 120 degrees.
  constexpr double strays = 0.02;
  std::vector<double> depths(points.row(2).begin(), points.row(2).end());
  const auto wide =
      (points.topRows<2>().cwiseAbs().colwise().maxCoeff().array() > widest_tangent * points.row(2).array())
          .count();
  const double near_m = quantile(depths, strays);
  return points.rowwise().mean().normalized().z() > 0.8 &&
         static_cast<double>(wide) < 5 * strays * static_cast<double>(points.cols()) &&
         (near_m > nearest_m || quantile(depths, 1 - strays) < 3 * near_m || near_m <= 0);
}

/// The file's own, the cloud's origin, and OpenGL's camera there, which looks along -z as many programs' do.
std::array<Isometry3d, 3> usual_viewpoints(const Cloud& cloud) {
  return {cloud.viewpoint, Isometry3d::Identity(),
          Isometry3d(Eigen::AngleAxisd(std::numbers::pi, Vector3d::UnitX()))};
}

}  // namespace

Cloud first_with_points(const std::function<std::optional<Cloud>()>& next) {
  while (std::optional<Cloud> cloud = next()) {
    if (std::ranges::count_if(cloud->points, is_measured_point) >= std::ptrdiff_t{fewest_cloud_points}) {
      return *std::move(cloud);
    }
  }
  throw Malformed("none of its clouds has 10 points");
}

Isometry3d viewpoint_for(const Cloud& cloud) {
  const std::array poses = usual_viewpoints(cloud);
  const auto seen = [&](const Isometry3d& pose) { return rays_of(cloud, pose.inverse()).size(); };
  const auto known = std::ranges::count_if(cloud.points, is_measured_point);
  const auto* const pose = std::ranges::find_if(
      poses, [&](const Isometry3d& each) { return std::cmp_greater_equal(2 * seen(each), known); });
  if (pose == poses.end()) {
    throw InputError(
        "the cloud's points are not in view of a camera at its origin, so they are in another frame than the "
        "intrinsics are for. Give it without intrinsics.");
  }
  return *pose;
}

Isometry3d viewpoint_of(const Cloud& cloud) {
  std::vector<Vector3d> known;
  std::ranges::copy_if(cloud.points, std::back_inserter(known), is_measured_point);
  if (known.size() < fewest_cloud_points) {
    throw Malformed("its first cloud has fewer than 10 points");
  }
  const Eigen::Map<const Eigen::Matrix3Xd> points(known.front().data(), 3, std::ssize(known));
  const Vector3d centre = points.rowwise().mean();
  const bool is_organised = cloud.width < cloud.points.size();
  for (const Isometry3d& pose : usual_viewpoints(cloud)) {
    const Eigen::Matrix3Xd seen = pose.inverse() * points;
    if (could_be_taken(seen) ||
        (is_organised && seen.row(2).minCoeff() > 0 && seen.rowwise().mean().normalized().z() > 0.8)) {
      return pose;
    }
  }

  // A cloud in a robot's frame is seen square on: from above if it lies, or else from the robot's side.
  const Eigen::Matrix3Xd centred = points.colwise() - centre;
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> spread(centred * centred.transpose() / points.cols());
  Vector3d forward = spread.eigenvectors().col(0);
  const bool is_lying = std::abs(forward.z()) > 0.5;
  forward *= (is_lying ? forward.z() > 0 : forward.dot(centre) < 0) ? -1 : 1;
  const Vector3d right =
      is_lying ? Vector3d(spread.eigenvectors().col(2)) : forward.cross(Vector3d::UnitZ()).normalized();
  Isometry3d pose = Isometry3d::Identity();
  pose.linear() << right, forward.cross(right), forward;
  pose.translation() = centre - std::max(0.1, 9 * std::sqrt(spread.eigenvalues()[2])) * forward;
  return pose;
}

std::vector<Vector2d> rays_of(const Cloud& cloud, const Isometry3d& to_camera) {
  std::vector<Vector2d> rays;
  for (const Vector3d& position : cloud.points) {
    if (const Vector3d point = to_camera * position; is_before(point)) {
      rays.emplace_back(point.hnormalized());
    }
  }
  return rays;
}

double spacing_of(const std::vector<Vector2d>& rays, double share) {
  constexpr std::size_t samples = 101;
  constexpr double finest = 1e-5;
  std::vector<double> distances;
  for (std::size_t sample = 0; sample < rays.size(); sample += rays.size() / samples + 1) {
    double least = square(widest_ray);
    for (const Vector2d& ray : rays) {
      const double distance = (ray - rays[sample]).squaredNorm();
      least = distance > square(finest) ? std::min(least, distance) : least;
    }
    distances.push_back(std::sqrt(least));
  }
  return std::max(quantile(distances, share), finest);
}

bool lie_on_pixels(const std::vector<Vector2d>& rays, const Camera& camera) {
  constexpr double tolerance_px = 0.25;
  const auto centred = std::ranges::count_if(rays, [&](const Vector2d& ray) {
    const Eigen::Array2d pixel = camera.project(ray.homogeneous());
    return (pixel - pixel.round()).abs().maxCoeff() < tolerance_px;
  });
  return 10 * centred >= 9 * std::ssize(rays);
}

Calibration calibration_for(const Cloud& cloud, const Isometry3d& to_camera) {
  constexpr double narrowest_view = 0.8;  // Of any depth camera, as width over distance.
  constexpr double pixels_per_spacing = 1.5;
  constexpr double least_width_px = 160;
  constexpr double most_width_px = 1280;
  const std::vector<Vector2d> rays = rays_of(cloud, to_camera);
  if (rays.size() < fewest_cloud_points) {
    throw Malformed("its first cloud has fewer than 10 points in view");
  }
  if (const auto own = organised_calibration(cloud, to_camera); own && lie_on_pixels(rays, own->camera)) {
    return *own;
  }
  const double spacing = spacing_of(rays, 0.5);
  std::array<std::vector<double>, 2> sorted;
  for (const int axis : {0, 1}) {
    std::ranges::transform(rays, std::back_inserter(sorted.at(axis)),
                           [&](const Vector2d& ray) { return ray[axis]; });
    std::ranges::sort(sorted.at(axis));
  }
  const auto calibration_of = [&](Axis u, Axis v, std::size_t strays) -> Calibration {
    const Vector2d least(sorted[0][strays], sorted[1][strays]);
    const Vector2d most(sorted[0][rays.size() - 1 - strays], sorted[1][rays.size() - 1 - strays]);
    // A cloud that is cropped to an object needs room for that to move in.
    const double extent = (most - least).maxCoeff();
    const double margin = extent < narrowest_view ? std::min(narrowest_view / 2, extent) : 0;
    u = spanning(u, least.x() - margin, most.x() + margin);
    v = spanning(v, least.y() - margin, most.y() + margin);
    return {{u.focal, v.focal, u.centre, v.centre}, {u.count, v.count}};
  };
  Calibration grid = calibration_of(grid_axis(sorted[0], spacing), grid_axis(sorted[1], spacing), 0);
  if (grid.is_usable() && std::max(grid.size.width, grid.size.height) <= max_side_px / 2 &&
      lie_on_pixels(rays, grid.camera)) {
    return grid;
  }
  const std::size_t strays = rays.size() / 500;
  const Calibration fine = calibration_of({1e4}, {1e4}, strays);
  const double width = std::max(fine.size.width, fine.size.height) / 1e4;
  const double focal =
      std::clamp(pixels_per_spacing / spacing, least_width_px / width, most_width_px / width);
  return calibration_of({focal}, {focal}, strays);
}

}  // namespace limber::recordings
