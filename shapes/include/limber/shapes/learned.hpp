#pragma once

#include <limber/shapes/mesh.hpp>
#include <vector>

namespace limber {

/// What examples of a shape have in common, and how they differ (Cootes et al. 1995).
struct LearnedShape {
  int dimensions = 2;
  /// Centred, with a root mean square radius of 1: the unit of all else here. In 2D it has segments if its
  /// points run round an outline, and in 3D it has the triangles of its examples.
  Mesh mean;
  /// Each column moves x, y and z of each point in turn by one standard deviation, the largest mode first.
  Eigen::MatrixXd modes;
  double residual = 0;  ///< The root mean square of what the modes leave of each coordinate.
  /// If it is an outline, some of the examples, aligned. A level set takes its prior from them.
  std::vector<Points> outlines;
  /// If there were images, a filter that finds each point (columns), at each scale from fine to coarse.
  std::vector<Eigen::MatrixXf> looks;
};

}  // namespace limber
