#pragma once

#include <limber/shapes/mesh.hpp>

#include "vision/observation.hpp"

namespace limber::tracking {

class View;

enum class Visibility {
  seen,          ///< The camera sees the object there.
  hidden,        ///< Something covers it, or it is out of view: the frame says nothing.
  contradicted,  ///< The camera sees past it.
};

/// What a kind of camera can tell of a model: all that sets 2D apart from 3D. Points are in the camera's
/// frame.
class ObservationModel {
 public:
  virtual ~ObservationModel() = default;

  /// Whether a point of the model, which falls on a pixel of the image, is behind another part of it.
  [[nodiscard]] virtual bool is_behind_model(const View& view, const Eigen::Vector3d& point,
                                             cv::Point pixel) const = 0;

  /// How near the object must show for a point of this visibility to count as seen, since outlines are
  /// blurred.
  [[nodiscard]] virtual int blur_px(const Mesh& mesh, Visibility visibility) const = 0;

  /// Whether depth is needed to place the model, and there is none round it.
  [[nodiscard]] virtual bool lacks_depth(const View& view) const = 0;

  /// Whether a pixel without depth may hide something.
  [[nodiscard]] virtual bool holes_may_hide(const vision::Observation& frame) const = 0;

  /// How far off the near side of what the mask marks within the box is, or 0 if that is not known.
  [[nodiscard]] virtual double distance_under(const vision::Observation& frame, const cv::Mat1b& mask,
                                              const cv::Rect& box) const = 0;

  /// The places that a mask shows, thinned evenly to about `most`.
  [[nodiscard]] virtual std::vector<Eigen::Vector3d> points_under(const vision::Observation& frame,
                                                                  const cv::Mat1b& mask, int most) const = 0;

  /// The pairs of vertices whose distance stays the same. An image foreshortens, and so has none.
  [[nodiscard]] virtual std::vector<Segment> rigid_links(const Mesh& mesh) const = 0;
};

/// A pinhole camera with depth.
[[nodiscard]] const ObservationModel& observation_in_3d();

/// An image alone, under weak perspective: the object lies in the image plane, so far from the camera that it
/// keeps its size when a part of it lifts.
[[nodiscard]] const ObservationModel& observation_in_2d();

/// The distance of that plane: forty times the object's first size. Saved states are in this space.
constexpr double image_plane_m = 20;

[[nodiscard]] inline Eigen::Vector3d on_image_plane(const vision::Observation& frame,
                                                    const Eigen::Vector2d& pixel) {
  return frame.camera.back_project(pixel, image_plane_m);
}

}  // namespace limber::tracking
