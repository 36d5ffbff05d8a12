#pragma once

#include <limber/trackers/tracker.hpp>

#include "trackers/correlation/renewal.hpp"

namespace limber::tracking::dic {

/// Measures the field of one patch, frame after frame. It starts in each from where the patch's mesh is.
class Correlator {
 public:
  /// `mesh` is in pixels, like those of later frames, and has the same triangles.
  Correlator(const cv::Mat& image, const Mask& mask, Mesh mesh, const TrackerOptions& options);

  /// As of the latest frame, which is the first until `measure` is called.
  [[nodiscard]] const std::shared_ptr<const Field>& field() const { return field_; }

  [[nodiscard]] const Points& rest_vertices() const { return rest_.vertices; }

  /// Goes on to a frame in which the mesh has these vertices. Returns the share of the texture that it has
  /// found. Unless that is above `least_share`, it measures nothing.
  double measure(const cv::Mat& image, const Points& vertices, double least_share);

  /// Returns whether the state has a field.
  bool serialise(const Archive& archive);

 private:
  [[nodiscard]] Grid<Warp> warps_of(const Points& vertices) const;
  [[nodiscard]] Grid<Warp> guesses_for(const Points& vertices) const;
  [[nodiscard]] Field unmatched_field() const;
  [[nodiscard]] Field correlate(const SplineImage& image, Grid<Warp> warps, double least_share);

  std::optional<double> gauge_px_;
  std::optional<double> pixel_size_m_;
  Reference reference_;
  Renewal renewal_;
  Mesh rest_;
  Grid<int> triangles_;  ///< The one that carries each cell.
  Points vertices_;      ///< In the latest frame.
  std::shared_ptr<const Field> field_;
};

}  // namespace limber::tracking::dic
