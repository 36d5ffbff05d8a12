#pragma once

#include <optional>
#include <vector>

#include <limber/plane.hpp>
#include "shapes/query/point_index.hpp"
#include "trackers/initialisation/pose.hpp"
#include "trackers/observation/rendering.hpp"
#include "vision/observation.hpp"

namespace limber::tracking {

/// Judges and improves poses of one closed mesh in one frame. It refers to its arguments, and copies none.
class RigidFit {
 public:
  /// A pose turns `shape` about its origin, which should lie near its middle. `mask` is 0 or 255, with depth.
  RigidFit(const Mesh& shape, const vision::Observation& frame, const cv::Mat1b& mask,
           const std::optional<Plane>& table);

  /// Moves the side that `pose` turns to the camera onto the visible points: a few quick rounds of ICP.
  [[nodiscard]] Pose approach(Pose pose) const;

  /// The mean distance of the visible points from the surface. Quick, but blind to what sticks out.
  [[nodiscard]] double mean_gap_m(const Pose& pose) const;

  /// Fits depth, outline and table together. The size may change by a factor of `most_resizing`, 1 or more.
  [[nodiscard]] Pose refine(Pose pose, double most_resizing = 1);

  /// The area over which the posed mesh disagrees with the frame, as a share of the mask.
  [[nodiscard]] double misfit(const Pose& pose);

 private:
  [[nodiscard]] std::vector<Pull> pulls_to_points(const Pose& pose,
                                                  const std::vector<Eigen::Vector3d>& points) const;
  [[nodiscard]] std::vector<Pull> pulls_to_outline() const;
  [[nodiscard]] std::vector<Pull> pulls_out_of_table(const Mesh& posed) const;
  [[nodiscard]] bool is_hidden(cv::Point pixel) const;
  [[nodiscard]] double disagreement_at(cv::Point pixel) const;

  const Mesh& shape_;
  const vision::Observation& frame_;
  const cv::Mat1b& mask_;
  const std::optional<Plane>& table_;

  double sample_spacing_;  ///< In the mesh's own unit, like the samples.
  Mesh samples_;           ///< The surface in small triangles.
  Points sample_centres_;
  shapes::PointIndex sample_index_;

  std::vector<Eigen::Vector3d> few_points_;
  std::vector<Eigen::Vector3d> many_points_;
  Eigen::Vector3d centre_;
  double width_m_;
  double noise_m_;
  double tolerance_m_;    ///< Depths that differ by less than this agree.
  cv::Mat1f outside_px_;  ///< The signed distance from the outermost pixels of the mask.
  Rendering picture_;
};

}  // namespace limber::tracking
