#pragma once

#include <Eigen/Core>
#include <limber/shapes/mesh.hpp>
#include <opencv2/core/mat.hpp>
#include <string_view>
#include <vector>

namespace limber {

enum class Status {
  tracked,   ///< The frame shows the object where the result says it is.
  occluded,  ///< Nearly all of it is covered or out of view: the result is a prediction.
  lost,      ///< The frame contradicts the result.
};

[[nodiscard]] std::string_view to_string(Status status);

/// Where one material point is.
struct TrackedPoint {
  Eigen::Vector3d position;  ///< In the camera's frame, in metres.
  Eigen::Vector2d pixel;
  bool visible = false;
};

/// A number with a name that ends in its unit, such as `length_m`. The name stays valid for ever.
struct Measure {
  std::string_view name;
  double value = 0;
};

/// The object in one frame. A copy stays as it is when the tracker moves on.
struct Result {
  double time_s = 0;
  Status status = Status::tracked;
  double confidence = 1;             ///< From 0 to 1: how much of the object this frame confirms.
  Mesh mesh;                         ///< Only the vertices change from frame to frame.
  std::vector<bool> vertex_visible;  ///< One for each vertex of `mesh`.
  std::vector<TrackedPoint> points;  ///< `TrackerOptions::points` in order, or else the mesh's vertices.
  cv::Mat mask;                      ///< 8-bit: 255 on the visible part of the object, 0 elsewhere.
  std::vector<Measure> measures;     ///< Length, area or volume, and speed: the same names in every frame.
  std::vector<Measure> timings;      ///< Milliseconds spent in each stage: the same names in every frame.
};

}  // namespace limber
