#include "trackers/initialisation/rigid_fit.hpp"

#include <Eigen/Geometry>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/remesh.hpp"
#include "shapes/query/centres.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

double spacing_of_samples(const Mesh& shape) {
  const double radius = shape.vertices.colwise().norm().maxCoeff();
  return std::max(std::sqrt(shapes::area_of(shape) / 600), radius / 100);
}

/// The median of each coordinate, which stray depth at the edge of a mask does not move.
Vector3d middle_of(const std::vector<Vector3d>& points) {
  Vector3d middle;
  std::vector<double> values(points.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(points, values.begin(), [&](const Vector3d& point) { return point[axis]; });
    middle[axis] = quantile(values, 0.5);
  }
  return middle;
}

cv::Mat1f distance_outside(const cv::Mat1b& mask) {
  cv::Mat1f outside;
  cv::Mat1f inside;
  cv::distanceTransform(~mask, outside, cv::DIST_L2, cv::DIST_MASK_PRECISE);
  cv::distanceTransform(mask, inside, cv::DIST_L2, cv::DIST_MASK_PRECISE);
  cv::subtract(1, inside, outside, mask);
  return outside;
}

}  // namespace

RigidFit::RigidFit(const Mesh& shape, const vision::Observation& frame, const cv::Mat1b& mask,
                   const std::optional<Plane>& table)
    : shape_(shape),
      frame_(frame),
      mask_(mask),
      table_(table),
      sample_spacing_(spacing_of_samples(shape)),
      samples_(shapes::subdivide(shape, sample_spacing_)),
      sample_centres_(shapes::centres_of(samples_.triangles, samples_.vertices)),
      sample_index_(sample_centres_),
      few_points_(vision::points_under(mask, frame, 80)),
      many_points_(vision::points_under(mask, frame, 1000)),
      centre_(middle_of(many_points_)),
      width_m_(std::sqrt(cv::countNonZero(mask)) * frame.pixel_size_m(centre_.z())),
      noise_m_(std::max(frame.depth_noise_m(centre_.z()), 0.002 * width_m_)),
      tolerance_m_(std::max(3 * noise_m_, 0.05 * width_m_)),
      outside_px_(distance_outside(mask)),
      picture_(frame.camera, mask.size()) {}

Pose RigidFit::approach(Pose pose) const {
  constexpr int rounds = 8;
  const Vector3d to_camera = pose.rotation.transpose() * -centre_.normalized();
  Vector3d front = Vector3d::Zero();
  double front_area = 1e-30;
  for (const Triangle& triangle : shape_.triangles) {
    const double area = std::max(shapes::area_vector(triangle, shape_.vertices).dot(to_camera), 0.0);
    front += area * shape_.vertices.col(triangle[0]);
    front_area += area;
  }
  pose.translation_m += centre_ - pose.of(Vector3d(front / front_area));
  for (int round = 0; round < rounds; ++round) {
    PoseStep step(pose, width_m_);
    step.add_robustly(pulls_to_points(pose, few_points_), tolerance_m_);
    pose = step.taken(false);
  }
  return pose;
}

double RigidFit::mean_gap_m(const Pose& pose) const {
  const double outlier_m = 3 * tolerance_m_;
  double closeness_m = 0;
  for (const Pull& pull : pulls_to_points(pose, few_points_)) {
    closeness_m += std::max(outlier_m - std::abs(pull.distance_m), 0.0);
  }
  return outlier_m - closeness_m / std::max<double>(few_points_.size(), 1);
}

Pose RigidFit::refine(Pose pose, double most_resizing) {
  constexpr int rounds = 12;
  const double given_size = pose.metres_per_unit;
  for (int round = 0; round < rounds; ++round) {
    const Mesh posed = pose.of(shape_);
    picture_.draw(posed);
    PoseStep step(pose, width_m_);
    step.add_robustly(pulls_to_points(pose, many_points_), noise_m_);
    step.add_robustly(pulls_to_outline(), frame_.pixel_size_m(centre_.z()));
    for (const Pull& pull : pulls_out_of_table(posed)) {
      step.add(pull, 1 / square(noise_m_));
    }
    pose = step.taken(most_resizing > 1);
    pose.metres_per_unit =
        std::clamp(pose.metres_per_unit, given_size / most_resizing, given_size * most_resizing);
  }
  return pose;
}

double RigidFit::misfit(const Pose& pose) {
  const Mesh posed = pose.of(shape_);
  picture_.draw(posed);
  const cv::Rect box = picture_.box | cv::boundingRect(mask_);
  double wrong_px = 0;
  for (int v = box.y; v < box.br().y; ++v) {
    for (int u = box.x; u < box.br().x; ++u) {
      wrong_px += disagreement_at({u, v});
    }
  }
  double sunk_m = 0;
  for (const Pull& pull : pulls_out_of_table(posed)) {
    sunk_m = std::max(sunk_m, pull.distance_m);
  }
  return wrong_px / cv::countNonZero(mask_) + sunk_m / width_m_;
}

std::vector<Pull> RigidFit::pulls_to_points(const Pose& pose, const std::vector<Vector3d>& points) const {
  std::vector<Pull> pulls;
  for (const Vector3d& point : points) {
    const Vector3d local = pose.rotation.transpose() * (point - pose.translation_m) / pose.metres_per_unit;
    const Vector3d ray = pose.rotation.transpose() * point;
    const auto normal_of = [&](int i) {
      return shapes::area_vector(samples_.triangles[i], samples_.vertices);
    };
    // The back of a thin part may be nearer to a point than the front that the camera saw.
    std::array<int, 4> found{};
    const std::span<int> nearest = sample_index_.nearest(local, found);
    const auto facing = std::ranges::find_if(nearest, [&](int i) { return normal_of(i).dot(ray) < 0; });
    const int sample = facing == nearest.end() ? nearest.front() : *facing;
    const Vector3d offset = local - sample_centres_.col(sample);
    const Vector3d normal = normal_of(sample).normalized();
    const bool is_over_sample = offset.cross(normal).norm() < sample_spacing_ / 2;
    const Vector3d direction = is_over_sample ? normal : offset.normalized();
    pulls.push_back({pose.of(Vector3d(sample_centres_.col(sample))), pose.rotation * direction,
                     pose.metres_per_unit * offset.dot(direction)});
  }
  return pulls;
}

std::vector<Pull> RigidFit::pulls_to_outline() const {
  const cv::Point right(1, 0);
  const cv::Point down(0, 1);
  const cv::Rect box = picture_.box & vision::grown(frame_.bounds(), -1);
  std::vector<Pull> pulls;
  for (int v = box.y; v < box.br().y; ++v) {
    for (int u = box.x; u < box.br().x; ++u) {
      const cv::Point pixel(u, v);
      const auto is_drawn = [&](cv::Point offset) { return picture_.element(pixel + offset) >= 0; };
      if (!is_drawn({}) || (is_drawn(right) && is_drawn(-right) && is_drawn(down) && is_drawn(-down)) ||
          is_hidden(pixel)) {
        continue;
      }
      const Vector2d outward = Vector2d(outside_px_(pixel + right) - outside_px_(pixel - right),
                                        outside_px_(pixel + down) - outside_px_(pixel - down))
                                   .normalized();
      const Vector3d point = frame_.camera.back_project(Vector2d(u, v), picture_.depth(pixel));
      const Vector3d across_ray(outward.x(), outward.y(), -outward.dot(point.head<2>()) / point.z());
      pulls.push_back({point, across_ray.normalized(), -outside_px_(pixel) * frame_.pixel_size_m(point.z())});
    }
  }
  return pulls;
}

std::vector<Pull> RigidFit::pulls_out_of_table(const Mesh& posed) const {
  std::vector<Pull> pulls;
  for (int i = 0; table_ && i < posed.vertices.cols(); ++i) {
    if (const double height_m = table_->height_of(posed.vertices.col(i)); height_m < 0) {
      pulls.push_back({posed.vertices.col(i), table_->normal, -height_m});
    }
  }
  return pulls;
}

/// Whether something other than the object is in front of the drawn mesh.
bool RigidFit::is_hidden(cv::Point pixel) const {
  const double seen_m = frame_.depth(pixel);
  return mask_(pixel) == 0 && seen_m > 0 && seen_m < picture_.depth(pixel) - tolerance_m_;
}

double RigidFit::disagreement_at(cv::Point pixel) const {
  constexpr double unproven = 0.2;  // Of two poses that fit, the one that hides less is the likelier.
  const bool is_drawn = picture_.element(pixel) >= 0;
  if (mask_(pixel) == 0) {
    return !is_drawn ? 0 : is_hidden(pixel) ? unproven : 1;
  }
  if (!is_drawn) {
    return 1;
  }
  const double seen_m = frame_.depth(pixel);
  return seen_m > 0 ? 1 - robust_weight(seen_m - picture_.depth(pixel), tolerance_m_) : 0;
}

}  // namespace limber::tracking
