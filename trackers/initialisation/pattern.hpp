#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// A point on the border of a flattened piece of cloth, and how much speaks for the cloth's ending there.
struct BorderPoint {
  Eigen::Vector2d place;
  double weight = 0;  ///< Up to 1; negative if it probably goes on.
};

/// A mesh in the plane z = 0 as a mask, whose cell (`margin`, `margin`) is at its least x and y.
[[nodiscard]] cv::Mat1b rasterised(const Mesh& flat, double cell_m, int margin);

/// And back, with the first cell at the origin.
[[nodiscard]] Mesh triangulated(const cv::Mat1b& cells, double cell_m, double spacing_m);

using Side = std::array<Eigen::Vector2d, 2>;

/// The outline of a flat mesh, as few straight sides that stray from it by at most `slack_m`.
[[nodiscard]] std::vector<Side> straight_sides_of(const Mesh& flat, double slack_m);

/// A cloth's shape when it lies flat, in metres.
class Pattern {
 public:
  /// `shape` may lie anyhow, be bent, and be in any common unit. About `seen_vertices` of the pattern's will
  /// lie on what the first frame shows. Throws InputError if it cannot be the cloth in that frame.
  Pattern(const Mesh& shape, const Start& start, int seen_vertices);

  /// In the plane z = 0.
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  [[nodiscard]] double spacing_m() const { return spacing_m_; }

  /// Up to `most` ways to lay a piece into the pattern, the best first. No two differ by a symmetry alone.
  [[nodiscard]] std::vector<Eigen::Isometry2d> placements_of(const std::vector<BorderPoint>& border,
                                                             std::size_t most) const;

 private:
  /// How far inside a place lies, in spacings; negative outside.
  [[nodiscard]] double inset_of(const Eigen::Vector2d& place) const;
  [[nodiscard]] double cost_of(const std::vector<BorderPoint>& border,
                               const Eigen::Isometry2d& placement) const;
  [[nodiscard]] Eigen::Isometry2d refined(const std::vector<BorderPoint>& border,
                                          Eigen::Isometry2d placement) const;

  Mesh mesh_;
  double spacing_m_ = 0;
  double cell_m_ = 0;
  cv::Mat1f insets_;
};

}  // namespace limber::tracking
