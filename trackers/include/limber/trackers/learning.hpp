#pragma once

#include <functional>
#include <limber/trackers/tracker.hpp>

namespace limber {

/// One example of a shape. All of a set have points, or all have a mask.
struct ShapeExample {
  std::string name;  ///< For messages: its file, say.
  /// Points that correspond from one example to the next, with a surface's triangles. In 2D they are (u, v,
  /// 0).
  Mesh mesh{};
  /// In place of points: the outline of the largest piece of what this returns (8- or 16-bit, non-zero
  /// inside).
  std::function<cv::Mat()> mask{};
  /// Optional in 2D: the image in which it lies. Images are asked for one at a time.
  std::function<cv::Mat()> picture{};
};

/// Aligns three or more examples and finds the modes in which they differ. They are 2D if every z is 0.
/// Throws InputError, with the name of the example, if one is unusable or unlike the others.
[[nodiscard]] LearnedShape learn_shape(const std::vector<ShapeExample>& examples);

/// Fits a LearnedShape or a Template to one image, in which it about fills `box`. The result's points are
/// the landmarks. Throws InputError as a Tracker does.
[[nodiscard]] Result fit_shape(const cv::Mat& picture, const Shape& shape, const cv::Rect& box);

}  // namespace limber
