#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// Where in the first frame a rope could lie unseen.
class OccludedSpace {
 public:
  OccludedSpace(const Start& start, double radius_m)
      : frame_(start.frame.without_source()), table_(start.environment.table), radius_m_(radius_m) {}

  /// It is out of view, or in a hole of the depth, or what shows there is neither the table nor far behind.
  [[nodiscard]] bool include(const Eigen::Vector3d& point) const {
    const Eigen::Vector2d pixel = frame_.camera.project(point);
    if (!frame_.bounds().contains(vision::nearest_pixel(pixel))) {
      return true;
    }
    const double depth_m = frame_.depth_at(vision::nearest_pixel(pixel));
    const double noise_m = frame_.depth_noise_m(point.z());
    if (depth_m == 0) {
      return !frame_.depth.empty();
    }
    return depth_m < point.z() + radius_m_ + 3 * noise_m &&
           (!table_ || table_->height_of(frame_.camera.back_project(pixel, depth_m)) > radius_m_ + noise_m);
  }

  [[nodiscard]] bool is_on_table(const Eigen::Vector3d& point) const {
    return table_ && table_->height_of(point) < 4 * radius_m_ + 3 * frame_.depth_noise_m(point.z());
  }

  /// The axis about which a rope would turn there: the table's normal, or else the line of sight.
  [[nodiscard]] Eigen::Vector3d axis_at(const Eigen::Vector3d& point) const {
    return table_ && is_on_table(point) ? table_->normal : point.normalized();
  }

 private:
  vision::Observation frame_;
  std::optional<Plane> table_;
  double radius_m_;
};

}  // namespace limber::tracking
