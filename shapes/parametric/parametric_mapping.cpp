#include "shapes/parametric/parametric_mapping.hpp"

#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/parametric/fitting.hpp"

namespace limber::shapes {

ParametricMapping::ParametricMapping(ShapeInstance start, const Eigen::Affine3d& to_loop)
    : start_(std::move(start)),
      to_loop_(to_loop),
      scales_(turned(to_loop.linear(), start_.shape->jacobian(start_.values)).colwise().norm()),
      parameters_(start_.shape->parameters()) {
  // A parameter may do nothing at first and something later.
  constexpr double least_share = 1e-4;
  scales_ = scales_.cwiseMax(least_share * scales_.mean() + std::numeric_limits<double>::min());
}

Points ParametricMapping::nodes_of(const Eigen::VectorXd& values, double padding) const {
  Points nodes = Points::Constant(3, (values.size() + 2) / 3, padding);
  Eigen::VectorXd::Map(nodes.data(), values.size()) = values.cwiseProduct(scales_);
  return nodes;
}

Eigen::VectorXd ParametricMapping::values_of(const Points& nodes) const {
  return flat(nodes).head(scales_.size()).cwiseQuotient(scales_);
}

Points ParametricMapping::vertices(const Points& nodes) const {
  return mapped(to_loop_, start_.shape->mesh(values_of(nodes)).vertices);
}

Eigen::MatrixXd ParametricMapping::dense_jacobian(const Points& nodes) const {
  const Eigen::MatrixXd own = turned(to_loop_.linear(), start_.shape->jacobian(values_of(nodes)));
  Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(own.rows(), nodes.size());
  jacobian.leftCols(own.cols()) = own * scales_.cwiseInverse().asDiagonal();
  return jacobian;
}

Points ParametricMapping::moved(const Points& nodes, const Eigen::Affine3d& move) const {
  constexpr double precision = 1e-3;
  ShapeInstance figure = start_;
  figure.values = values_of(nodes);
  const Points targets = mapped(to_loop_.inverse() * move, vertices(nodes));
  const double size = diagonal_of(targets);
  return nodes_of(fit_vertices(figure, targets, precision * size).values);
}

std::vector<NamedValue> ParametricMapping::parameters(const Points& nodes) const {
  const Eigen::VectorXd values = values_of(nodes);
  std::vector<NamedValue> named;
  for (Eigen::Index index = 0; index < values.size(); ++index) {
    if (!parameters_[index].name.empty()) {
      named.push_back({parameters_[index].name, values[index]});
    }
  }
  return named;
}

}  // namespace limber::shapes
