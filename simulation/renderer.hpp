#pragma once

#include <Eigen/Geometry>
#include <opencv2/core.hpp>
#include <vector>

#include "simulation/scene_objects.hpp"
#include "trackers/observation/rendering.hpp"

namespace limber::simulation {

/// What a perfect camera would record.
struct RenderedFrame {
  cv::Mat3b color;
  cv::Mat1f depth_m;
  cv::Mat1b mask;  ///< 255 where the first prop shows.
};

/// A wooden table under a lamp, and a camera that looks down on its middle.
class Renderer {
 public:
  /// `eye` is the camera's place in the table's frame.
  Renderer(cv::Size size, const Eigen::Vector3d& eye);

  [[nodiscard]] RenderedFrame film(const std::vector<SceneObject>& props);

  [[nodiscard]] const Camera& camera() const { return view_.camera; }
  [[nodiscard]] const Eigen::Isometry3d& table_to_camera() const { return table_to_camera_; }

 private:
  [[nodiscard]] cv::Mat3b shadowed_table() const;
  [[nodiscard]] double lamplight_at(const Eigen::Vector3d& point) const;
  [[nodiscard]] Colour shade(const Colour& paint, const Eigen::Vector3d& point, Eigen::Vector3d normal) const;

  Eigen::Isometry3d table_to_camera_;
  Eigen::Isometry3d camera_to_lamp_;
  Eigen::Vector3d to_lamp_;  ///< The light's direction, in the camera's frame.
  tracking::Rendering view_;
  tracking::Rendering lamp_view_;  ///< What the lamp cannot see is in shadow.
  cv::Mat3b table_color_;
  cv::Mat1f table_depth_m_;
  cv::Mat2f table_in_lamp_view_;  ///< For each pixel, where the lamp sees the same point of the table.
};

}  // namespace limber::simulation
