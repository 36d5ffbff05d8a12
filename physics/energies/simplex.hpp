#pragma once

#include <limber/shapes/mesh.hpp>
#include <span>
#include <vector>

namespace limber::physics {

/// A segment, a triangle or a tetrahedron, and how its deformation follows from its corners.
struct Simplex {
  std::array<int, 4> nodes{};
  int dimension = 0;
  /// Differences over the edges, as a column for each corner. They lie along the relaxed element.
  Eigen::Matrix<double, 3, 4> gradients = Eigen::Matrix<double, 3, 4>::Zero();
  Eigen::Matrix3d relaxed;  ///< The deformation at rest: the projection on the element.
  double measure = 0;       ///< The length, area or volume of material in it.

  [[nodiscard]] std::span<const int> corners() const { return std::span(nodes).first(dimension + 1); }

  [[nodiscard]] Eigen::Matrix3d deformation(const Points& points) const {
    Eigen::Matrix3d sum = Eigen::Matrix3d::Zero();
    for (int a = 0; a <= dimension; ++a) {
      sum += points.col(nodes[a]) * gradients.col(a).transpose();
    }
    return sum;
  }
};

/// The mesh's tetrahedra, else its triangles, else its segments, less those of no size. `fill`, if given, is
/// the share of each that is material.
[[nodiscard]] std::vector<Simplex> simplices_of(const Mesh& rest, const std::vector<double>& fill = {});

/// The measure that belongs to each node.
[[nodiscard]] Eigen::VectorXd node_measures(const std::vector<Simplex>& simplices, Eigen::Index node_count);

/// The edges of the simplices, each once.
[[nodiscard]] std::vector<Segment> edges_of(const std::vector<Simplex>& simplices);

/// The singular values of a deformation, greatest first, and their directions in the relaxed element. Only
/// the first `dimension` count. The last is negative in a tetrahedron that is inside out.
struct SingularValues {
  SingularValues(const Eigen::Matrix3d& deformation, int dimension);

  Eigen::Vector3d values;
  Eigen::Matrix3d directions;
};

}  // namespace limber::physics
