#pragma once

#include <limber/trackers/result.hpp>

#include "shapes/mapping/material_point.hpp"
#include "trackers/observation/observation_model.hpp"
#include "trackers/observation/rendering.hpp"

namespace limber::tracking {

/// The model, held up against a frame.
class View {
 public:
  View(const ObservationModel& model, vision::Observation frame, Mesh mesh);

  /// The same mesh against another frame.
  [[nodiscard]] View against(vision::Observation frame) const {
    return {*model_, std::move(frame), in_loop_};
  }

  /// Goes on to another frame, with the model at `vertices`.
  void show(vision::Observation frame, Points vertices);

  /// Takes another reading of the same frame, such as its segmentation.
  void show(vision::Observation frame) { frame_ = std::move(frame); }

  /// Like the mesh that it is made with, the vertices are in the space of the loop.
  void move_to(Points vertices);

  [[nodiscard]] const Mesh& in_loop() const { return in_loop_; }

  [[nodiscard]] const vision::Observation& frame() const { return frame_; }
  [[nodiscard]] const ObservationModel& observation_model() const { return *model_; }
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }  ///< In the camera's frame, like all below.
  [[nodiscard]] const Eigen::Matrix2Xd& pixels() const { return pixels_; }
  [[nodiscard]] double distance_m() const { return std::max(mesh_.vertices.row(2).mean(), 1e-3); }
  [[nodiscard]] Eigen::Vector3d normal_of(int triangle) const { return normals_.col(triangle); }

  [[nodiscard]] bool is_sheet() const { return !mesh_.triangles.empty() && !is_closed_; }

  /// Drawn when first asked for, since the cues of a rope do without it.
  [[nodiscard]] const Rendering& rendering() const;

  [[nodiscard]] bool lacks_depth() const { return model_->lacks_depth(*this); }

  /// Whether a point of the model is behind another part of it, or out of the image.
  [[nodiscard]] bool is_self_occluded(const Eigen::Vector3d& point) const;

  /// What one pixel says about a point of the model at that depth.
  [[nodiscard]] Visibility visibility_at(cv::Point pixel, double depth_m) const;

  /// What the frame says about a point of the model, allowing for the blur of outlines.
  [[nodiscard]] Visibility visibility_of(const Eigen::Vector3d& point) const;

  /// The share of the object's pixels that the model neither lies at nor just beside.
  [[nodiscard]] double unexplained_share() const;

  /// Where a point is in the camera's frame, and whether it shows.
  [[nodiscard]] TrackedPoint report(const shapes::MaterialPoint& point) const;

  /// How much two depths near `depth_m` must differ to be on different surfaces.
  [[nodiscard]] double depth_margin_m(double depth_m) const;

 private:
  const ObservationModel* model_;
  vision::Observation frame_;
  Mesh in_loop_;
  Mesh mesh_;
  Eigen::Matrix2Xd pixels_;
  Points normals_;
  bool is_closed_;
  mutable Rendering rendering_;
  mutable bool is_drawn_ = false;
};

}  // namespace limber::tracking
