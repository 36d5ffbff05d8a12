#pragma once

#include <limber/shapes/mesh.hpp>
#include <limits>
#include <string>
#include <vector>

namespace limber {

struct Parameter {
  std::string name;  ///< Under which results report it. One without a name is not reported.
  double value = 0;  ///< Where a fit starts,
  double spread = std::numeric_limits<double>::infinity();  ///< and how far from there it usually lies.
};

struct NamedValue {
  std::string name;
  double value = 0;
};

/// A shape that a few numbers describe. Implement it to track with a model of your own.
///
/// Describe the shape in its own frame: limber adds the pose. In video that is a position, an angle and a
/// scale, and z stays 0. With depth it is a position and a rotation, and the unit is the metre.
class ParametricShape {
 public:
  virtual ~ParametricShape() = default;

  [[nodiscard]] virtual std::vector<Parameter> parameters() const = 0;

  /// Only the vertices may depend on `values`. An outline is one closed loop of segments, a curve or a rope
  /// is one chain through the vertices in order, and a cloth or a solid has triangles.
  [[nodiscard]] virtual Mesh mesh(const Eigen::VectorXd& values) const = 0;

  /// How x, y and z of each vertex in turn (rows) change with each value (columns). The default takes finite
  /// differences.
  [[nodiscard]] virtual Eigen::MatrixXd jacobian(const Eigen::VectorXd& values) const;
};

}  // namespace limber
