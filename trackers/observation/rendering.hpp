#pragma once

#include <limber/shapes/mesh.hpp>
#include <limber/vision/camera.hpp>
#include <opencv2/core/mat.hpp>

namespace limber::tracking {

/// What a camera sees of a mesh: triangles from both sides, and segments as tubes.
struct Rendering {
  Rendering(const Camera& viewer, cv::Size size);

  /// Replaces the image. A surface that `is_closed` hides its own back, which is then left out.
  void draw(const Mesh& mesh, bool is_closed = false);

  [[nodiscard]] bool covers(cv::Point pixel) const { return box.contains(pixel) && element(pixel) >= 0; }

  Camera camera;
  cv::Mat1f depth;              ///< Infinite where there is nothing.
  cv::Mat1i element;            ///< The nearest triangle or segment; -1 where there is nothing.
  cv::Rect box;                 ///< Holds all that was drawn.
  std::vector<cv::Rect> drawn;  ///< So do these together, and a rope leaves most of its box empty.
  Eigen::Matrix2Xd pixels;      ///< Of each vertex.
};

}  // namespace limber::tracking
