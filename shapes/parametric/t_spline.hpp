#pragma once

#include <Eigen/Geometry>
#include <set>

#include "shapes/parametric/basics.hpp"

namespace limber::shapes {

/// A bicubic T-spline (Sederberg et al. 2003) over the unit square: a B-spline whose rows and columns of
/// control points may end at T-junctions.
class TMesh {
 public:
  /// A B-spline of so many equal spans, which passes through its corner points.
  explicit TMesh(const Eigen::Array2i& spans);

  /// The rectangles within the square.
  [[nodiscard]] std::vector<Eigen::AlignedBox2d> faces() const;

  /// Halves the face in which `place` lies, across this axis. That adds two control points, or three at a
  /// border.
  void split(const Eigen::Vector2d& place, int axis);

  [[nodiscard]] std::size_t control_count() const { return anchors_.size(); }

  /// A row for each place, and a column for each control point. Each row adds up to 1.
  [[nodiscard]] Eigen::MatrixXd basis(const Eigen::Matrix2Xd& places) const;

 private:
  void add_face(const Eigen::AlignedBox2d& face);
  [[nodiscard]] std::array<double, 5> knots_of(const std::array<double, 2>& anchor, int axis) const;

  /// They include a ring from -1 to 2 round the square, whose knot intervals are 0.
  std::vector<Eigen::AlignedBox2d> faces_;
  std::set<std::array<double, 2>> anchors_;
};

/// The surface, on a T-spline that is finer where there is more of it and where it is curved. One with z = 0
/// stays so.
[[nodiscard]] ShapeInstance t_spline_sheet(const Mesh& surface);

}  // namespace limber::shapes
