#include "shapes/parametric/basics.hpp"

#include <fmt/core.h>

#include "shapes/dense.hpp"

namespace limber::shapes {
namespace {

double difference_step(double value) {
  return 1e-6 * std::max(std::abs(value), 1.0);
}

/// A shape that is turned, scaled and shifted.
class PosedShape final : public ParametricShape {
 public:
  PosedShape(SharedShape shape, Freedom pose) : shape_(std::move(shape)), pose_(pose) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> list{{"u"}, {"v"}, {"angle_rad"}, {"scale", 1}};
    if (pose_ != Freedom::plane) {
      list = {{"x"}, {"y"}, {"z"}, {"rotation_x"}, {"rotation_y"}, {"rotation_z"}, {"scale", 1}};
      list.resize(pose_size());
    }
    std::ranges::move(shape_->parameters(), std::back_inserter(list));
    return list;
  }

  [[nodiscard]] Mesh mesh(const Eigen::VectorXd& values) const override {
    Mesh own = shape_->mesh(values.tail(values.size() - pose_size()));
    own.vertices = mapped(map_of(values), own.vertices);
    return own;
  }

  [[nodiscard]] Eigen::MatrixXd jacobian(const Eigen::VectorXd& values) const override {
    const Eigen::VectorXd own_values = values.tail(values.size() - pose_size());
    const Points own = shape_->mesh(own_values).vertices;
    const Eigen::Affine3d map = map_of(values);
    Eigen::MatrixXd columns(own.size(), values.size());
    for (Eigen::Index index = 0; index < pose_size(); ++index) {
      Eigen::VectorXd nudged = values;
      nudged[index] += difference_step(values[index]);
      Eigen::Affine3d slope = map_of(nudged);
      slope.affine() = (slope.affine() - map.affine()) / (nudged[index] - values[index]);
      columns.col(index) = flat(mapped(slope, own));
    }
    columns.rightCols(own_values.size()) = turned(map.linear(), shape_->jacobian(own_values));
    return columns;
  }

 private:
  [[nodiscard]] Eigen::Index pose_size() const {
    return pose_ == Freedom::plane ? 4 : pose_ == Freedom::rigid ? 6 : 7;
  }

  [[nodiscard]] Eigen::Affine3d map_of(const Eigen::VectorXd& values) const {
    const bool is_flat = pose_ == Freedom::plane;
    Eigen::Affine3d map = Eigen::Affine3d::Identity();
    map.translation() << values[0], values[1], is_flat ? 0 : values[2];
    map.linear() = rotation_by(is_flat ? Eigen::Vector3d(0, 0, values[2]) : values.segment<3>(3));
    map.linear() *= pose_ == Freedom::rigid ? 1 : values[pose_size() - 1];
    return map;
  }

  SharedShape shape_;
  Freedom pose_;
};

}  // namespace

ShapeInstance::ShapeInstance(SharedShape of) : shape(std::move(of)) {
  const std::vector<Parameter> parameters = shape->parameters();
  values.resize(std::ssize(parameters));
  std::ranges::transform(parameters, values.data(), &Parameter::value);
}

Mesh LinearShape::mesh(const Eigen::VectorXd& values) const {
  Mesh moved = origin_;
  Eigen::VectorXd::Map(moved.vertices.data(), moved.vertices.size()).noalias() += modes_ * values;
  return moved;
}

Eigen::MatrixXd modes_of(const Eigen::MatrixXd& basis, int dimensions) {
  Eigen::MatrixXd modes = Eigen::MatrixXd::Zero(3 * basis.rows(), dimensions * basis.cols());
  for (Eigen::Index control = 0; control < basis.cols(); ++control) {
    for (Eigen::Index vertex = 0; vertex < basis.rows(); ++vertex) {
      for (int axis = 0; axis < dimensions; ++axis) {
        modes(3 * vertex + axis, dimensions * control + axis) = basis(vertex, control);
      }
    }
  }
  return modes;
}

void ControlNet::fit(const Points& targets) {
  constexpr double reluctance = 1e-4;
  Eigen::MatrixXd normal = inner_products(basis, basis);
  normal.diagonal().array() += reluctance * normal.diagonal().mean();
  const Eigen::MatrixXd misses = targets.transpose() - basis.lazyProduct(controls.transpose());
  controls += solve_positive(normal, inner_products(basis, misses)).transpose();
}

std::vector<Parameter> ControlNet::parameters(int dimensions) const {
  const std::string_view axes = dimensions == 2 ? "uv" : "xyz";
  std::vector<Parameter> list;
  for (Eigen::Index control = 0; control < controls.cols(); ++control) {
    const std::string name = names.empty() ? fmt::format("point{}", control) : names[control];
    for (int axis = 0; axis < dimensions; ++axis) {
      list.push_back({fmt::format("{}_{}", name, axes[axis]), controls(axis, control)});
    }
  }
  return list;
}

ShapeInstance ControlNet::figure(Mesh like, int dimensions) const {
  like.vertices = Points::Zero(3, basis.rows());
  return ShapeInstance(
      std::make_shared<LinearShape>(std::move(like), modes_of(basis, dimensions), parameters(dimensions)));
}

ShapeInstance ControlNet::carrying(Mesh mesh, int dimensions) const {
  mesh.vertices -= controls.lazyProduct(basis.transpose());
  return ShapeInstance(
      std::make_shared<LinearShape>(std::move(mesh), modes_of(basis, dimensions), parameters(dimensions)));
}

Eigen::Matrix3d rotation_by(const Eigen::Vector3d& vector) {
  return Eigen::AngleAxisd(vector.norm(), vector.normalized()).matrix();
}

ShapeInstance posed(SharedShape shape, Freedom pose, const Eigen::Vector3d& position,
                    const Eigen::Matrix3d& rotation, double scale) {
  ShapeInstance figure(std::make_shared<PosedShape>(std::move(shape), pose));
  if (pose == Freedom::plane) {
    figure.values.head<4>() << position.x(), position.y(), std::atan2(rotation(1, 0), rotation(0, 0)), scale;
    return figure;
  }
  const Eigen::AngleAxisd turn(rotation);
  figure.values.head<6>() << position, turn.angle() * turn.axis();
  if (pose == Freedom::rigid_scaled) {
    figure.values[6] = scale;
  }
  return figure;
}

}  // namespace limber::shapes

namespace limber {

Eigen::MatrixXd ParametricShape::jacobian(const Eigen::VectorXd& values) const {
  const Points here = mesh(values).vertices;
  Eigen::MatrixXd columns(here.size(), values.size());
  for (Eigen::Index index = 0; index < values.size(); ++index) {
    Eigen::VectorXd nudged = values;
    nudged[index] += shapes::difference_step(values[index]);
    const Points change = mesh(nudged).vertices - here;
    columns.col(index) = shapes::flat(change) / (nudged[index] - values[index]);
  }
  return columns;
}

}  // namespace limber
