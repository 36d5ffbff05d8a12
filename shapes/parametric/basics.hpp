#pragma once

#include <Eigen/Geometry>
#include <limber/shapes/parametric.hpp>
#include <memory>

namespace limber::shapes {

using SharedShape = std::shared_ptr<const ParametricShape>;

/// A shape with one value for each of its parameters.
struct ShapeInstance {
  SharedShape shape;
  Eigen::VectorXd values;

  /// With the values that its parameters start from.
  explicit ShapeInstance(SharedShape of);

  [[nodiscard]] Mesh mesh() const { return shape->mesh(values); }
};

/// A mesh plus a weighted sum of modes.
class LinearShape final : public ParametricShape {
 public:
  /// `modes` is the Jacobian, and `origin` the mesh when all values are zero.
  LinearShape(Mesh origin, Eigen::MatrixXd modes, std::vector<Parameter> parameters)
      : origin_(std::move(origin)), modes_(std::move(modes)), parameters_(std::move(parameters)) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override { return parameters_; }
  [[nodiscard]] Mesh mesh(const Eigen::VectorXd& values) const override;
  [[nodiscard]] Eigen::MatrixXd jacobian(const Eigen::VectorXd& /*values*/) const override { return modes_; }

 private:
  Mesh origin_;
  Eigen::MatrixXd modes_;
  std::vector<Parameter> parameters_;
};

/// Vertices that are weighted sums of control points.
struct ControlNet {
  Eigen::MatrixXd basis;  ///< A row for each vertex, and a column for each control point.
  Points controls;
  std::vector<std::string> names{};  ///< Of the control points. Without them: "point0" and so on.

  /// Moves the controls so that the vertices come closest to `targets`. One that no vertex needs stays.
  void fit(const Points& targets);

  /// The coordinates of the controls: u and v in two dimensions, and x, y and z in three.
  [[nodiscard]] std::vector<Parameter> parameters(int dimensions) const;

  /// The shape with those parameters, and with the elements of `like`.
  [[nodiscard]] ShapeInstance figure(Mesh like, int dimensions) const;

  /// The same with each vertex offset so that it starts exactly as `mesh`.
  [[nodiscard]] ShapeInstance carrying(Mesh mesh, int dimensions = 3) const;
};

/// The modes by which each column of `basis` moves the vertices along each axis in turn.
[[nodiscard]] Eigen::MatrixXd modes_of(const Eigen::MatrixXd& basis, int dimensions);

/// The ways in which a pose may vary.
enum class Freedom {
  plane,        ///< u, v, angle and scale.
  rigid,        ///< x, y, z and a rotation vector.
  rigid_scaled  ///< The same, and scale.
};

/// `shape` at its own values, in the given pose, whose parameters come first. In the plane, `rotation` is
/// about z.
[[nodiscard]] ShapeInstance posed(SharedShape shape, Freedom pose, const Eigen::Vector3d& position,
                                  const Eigen::Matrix3d& rotation, double scale = 1);

/// The rotation about `vector` by its length.
[[nodiscard]] Eigen::Matrix3d rotation_by(const Eigen::Vector3d& vector);

}  // namespace limber::shapes
