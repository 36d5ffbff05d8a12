#pragma once

#include <limber/trackers/result.hpp>
#include <optional>
#include <vector>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// Keeps the names, with no number: a frame that contradicts a shape has not measured it.
void blank_if_lost(std::vector<Measure>& measures, Status status);

/// Measures one object in video, frame after frame: in pixels, or with a pixel size in SI units.
///
/// A region has an area and a perimeter, an open curve a length. Both have a centroid, the mean of the
/// curvature's magnitude along the outline, and the speed of the centroid.
class OutlineMeasures {
 public:
  explicit OutlineMeasures(std::optional<double> pixel_size_m) : pixel_size_m_(pixel_size_m) {}

  /// `mesh` is as `Result::mesh` in video. An empty one is a region of no size, where the last one was.
  [[nodiscard]] std::vector<Measure> next(const Mesh& mesh, double time_s, Status status);

  /// Of its mesh, and if it has a field, the share of that which is measured and its widest crack.
  [[nodiscard]] std::vector<Measure> next(const Result& result);

  void serialise(const Archive& archive);

 private:
  std::optional<double> pixel_size_m_;
  std::optional<Eigen::Vector2d> centroid_;
  double time_s_ = 0;
};

}  // namespace limber::tracking
