#include "shapes/parametric/curves.hpp"

#include <fmt/core.h>

#include <numbers>

#include "core/numbers.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/parametric/fitting.hpp"

namespace limber::shapes {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int most_controls = 24;

/// How many pieces a line gets, if each needs `vertices_per_piece`.
int piece_count(const Mesh& line, int vertices_per_piece, int most) {
  return std::clamp(static_cast<int>(line.vertices.cols()) / vertices_per_piece, is_loop(line) ? 3 : 1, most);
}

/// A basis of `pieces` alike. `weights(t)` gives those of one piece's controls, and each piece starts
/// `stride` controls after the last.
template <typename Weights>
MatrixXd piecewise_basis(const Mesh& line, int pieces, int stride, Weights weights) {
  const Eigen::Index controls = pieces * stride + (is_loop(line) ? 0 : weights(0.0).size() - stride);
  MatrixXd basis = MatrixXd::Zero(line.vertices.cols(), controls);
  for (Eigen::Index vertex = 0; vertex < basis.rows(); ++vertex) {
    const double along = static_cast<double>(vertex * pieces) / static_cast<double>(line.segments.size());
    const int piece = std::min(static_cast<int>(along), pieces - 1);
    const auto own = weights(along - piece);
    for (Eigen::Index k = 0; k < own.size(); ++k) {
      basis(vertex, (piece * stride + k) % controls) += own[k];
    }
  }
  return basis;
}

ControlNet net_along(const Mesh& line, MatrixXd basis) {
  ControlNet net{std::move(basis), {}};
  net.controls = line.vertices.rowwise().mean().replicate(1, net.basis.cols());
  net.fit(line.vertices);
  net.fit(line.vertices);  // The first fit holds back a little.
  return net;
}

/// One round of subdivision, on a row for each point. The ends of an open polygon stay.
MatrixXd subdivided(const MatrixXd& points, bool closed) {
  const Eigen::Index count = points.rows();
  MatrixXd finer(closed ? 2 * count : 2 * count - 1, points.cols());
  for (Eigen::Index index = 0; index < finer.rows(); ++index) {
    const auto point = [&](int offset) { return points.row((index / 2 + offset + count) % count); };
    if (index % 2 == 1) {
      finer.row(index) = (point(0) + point(1)) / 2;
    } else if (closed || (index > 0 && index + 1 < finer.rows())) {
      finer.row(index) = (point(-1) + 6 * point(0) + point(1)) / 8;
    } else {
      finer.row(index) = point(0);
    }
  }
  return finer;
}

class Nurbs final : public ParametricShape {
 public:
  Nurbs(Mesh line, ControlNet net) : line_(std::move(line)), net_(std::move(net)) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> list = net_.parameters(2);
    for (Eigen::Index control = 0; control < net_.controls.cols(); ++control) {
      list.push_back({fmt::format("point{}_weight", control), 1, 0.15});
    }
    return list;
  }

  [[nodiscard]] Mesh mesh(const VectorXd& values) const override {
    Mesh curve = line_;
    curve.vertices.topRows<2>() = controls_of(values).lazyProduct(rational_basis(values).transpose());
    return curve;
  }

  [[nodiscard]] MatrixXd jacobian(const VectorXd& values) const override {
    const MatrixXd basis = rational_basis(values);
    const Points vertices = mesh(values).vertices;
    const VectorXd weights = weights_of(values);
    MatrixXd columns = MatrixXd::Zero(vertices.size(), values.size());
    columns.leftCols(2 * basis.cols()) = modes_of(basis, 2);
    for (Eigen::Index control = 0; control < basis.cols(); ++control) {
      for (Eigen::Index vertex = 0; vertex < basis.rows(); ++vertex) {
        columns.block<2, 1>(3 * vertex, 2 * basis.cols() + control) =
            basis(vertex, control) / weights[control] *
            (values.segment<2>(2 * control) - vertices.col(vertex).head<2>());
      }
    }
    return columns;
  }

 private:
  [[nodiscard]] Eigen::Matrix2Xd controls_of(const VectorXd& values) const {
    return Eigen::Matrix2Xd::Map(values.data(), 2, net_.controls.cols());
  }

  [[nodiscard]] VectorXd weights_of(const VectorXd& values) const {
    constexpr double lightest = 0.05;
    return values.tail(net_.controls.cols()).cwiseMax(lightest);
  }

  [[nodiscard]] MatrixXd rational_basis(const VectorXd& values) const {
    const MatrixXd weighted = net_.basis * weights_of(values).asDiagonal();
    return weighted.array().colwise() / weighted.rowwise().sum().array();
  }

  Mesh line_;
  ControlNet net_;
};

/// Where a sum of c_ij x^i y^j over degrees 3 and 4 is 1. Without lower degrees, Descartes' rule of signs
/// leaves one such place on each ray. An ellipse is there as the square of its quadratic form. The pose has
/// the scale, so c_22 is what makes the terms of degree 4 average 1 on the unit circle.
class Quartic final : public ParametricShape {
 public:
  explicit Quartic(Mesh loop) : loop_(std::move(loop)) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return {{"x3y0", 0, 0.3}, {"x2y1", 0, 0.3}, {"x1y2", 0, 0.3}, {"x0y3", 0, 0.3},
            {"x4y0", 1, 1},   {"x3y1", 0, 1},   {"x1y3", 0, 1},   {"x0y4", 1, 1}};
  }

  [[nodiscard]] Mesh mesh(const VectorXd& values) const override {
    Mesh oval = loop_;
    for (Eigen::Index vertex = 0; vertex < oval.vertices.cols(); ++vertex) {
      const double angle =
          2 * std::numbers::pi * static_cast<double>(vertex) / static_cast<double>(oval.vertices.cols());
      const double x = std::cos(angle);
      const double y = std::sin(angle);
      const Eigen::Vector4d cubes(x * x * x, x * x * y, x * y * y, y * y * y);
      const double quartic =
          x * Eigen::Vector4d(values[4], values[5], 8 - 3 * (values[4] + values[7]), values[6]).dot(cubes) +
          y * values[7] * cubes[3];
      oval.vertices.col(vertex) = root(values.head<4>().dot(cubes), quartic) * Eigen::Vector3d(x, y, 0);
    }
    return oval;
  }

 private:
  /// Of cubic r^3 + quartic r^4 = 1, by Newton's method on 1 / r, in which it is convex.
  static double root(double cubic, double quartic) {
    constexpr double flattest = 0.02;  // At 0 the oval would open.
    const double leading = std::max(quartic, flattest);
    double inverse = 1 + std::sqrt(std::abs(cubic) + leading);
    for (int iteration = 0; iteration < 16; ++iteration) {
      const double cube = inverse * inverse * inverse;
      inverse -= (inverse * (cube - cubic) - leading) / (4 * cube - cubic);
    }
    return 1 / inverse;
  }

  Mesh loop_;
};

}  // namespace

ShapeInstance bezier_curve(const Mesh& line) {
  const auto bernstein = [](double t) {
    return Eigen::Vector4d(square(1 - t) * (1 - t), 3 * square(1 - t) * t, 3 * (1 - t) * square(t),
                           square(t) * t);
  };
  return net_along(line, piecewise_basis(line, piece_count(line, 6, most_controls / 3), 3, bernstein))
      .figure(line, 2);
}

ShapeInstance subdivision_curve(const Mesh& line) {
  constexpr int rounds = 4;
  const int pieces = piece_count(line, 2, most_controls);
  const int controls = is_loop(line) ? pieces : pieces + 1;
  MatrixXd fine = MatrixXd::Identity(controls, controls);
  for (int round = 0; round < rounds; ++round) {
    fine = subdivided(fine, is_loop(line));
  }
  const auto between = [](double t) { return Eigen::Vector2d(1 - t, t); };
  const MatrixXd sampling = piecewise_basis(line, pieces << rounds, 1, between);
  return net_along(line, inner_products(sampling.transpose(), fine)).figure(line, 2);
}

ShapeInstance nurbs_curve(const Mesh& line) {
  const auto quadratic = [](double t) {
    return Eigen::Vector3d(square(1 - t) / 2, 0.5 + t * (1 - t), square(t) / 2);
  };
  const int pieces = piece_count(line, 3, 2 * most_controls / 3);
  return ShapeInstance(
      std::make_shared<Nurbs>(line, net_along(line, piecewise_basis(line, pieces, 1, quadratic))));
}

ShapeInstance fourier_curve(const Mesh& line) {
  const Eigen::Index count = line.vertices.cols();
  const int harmonics = piece_count(line, 4, most_controls / 2);
  const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(count + 1, 0, 2 * std::numbers::pi).head(count);
  MatrixXd basis = MatrixXd::Ones(count, 2 * harmonics + 1);
  std::vector<std::string> names{"centre"};
  for (int k = 1; k <= harmonics; ++k) {
    basis.col(2 * k - 1) = (k * angles).cos();
    basis.col(2 * k) = (k * angles).sin();
    names.insert(names.end(), {fmt::format("cos{}", k), fmt::format("sin{}", k)});
  }
  ControlNet net = net_along(line, basis);
  net.names = names;
  return net.figure(line, 2);
}

ShapeInstance algebraic_curve(const Mesh& line) {
  const Eigen::Vector3d middle = line.vertices.rowwise().mean();
  const double radius = (line.vertices.colwise() - middle).colwise().norm().mean();
  const ShapeInstance circle =
      posed(std::make_shared<Quartic>(line), Freedom::plane, middle, Eigen::Matrix3d::Identity(), radius);
  return fit_mesh(circle, line, 0.05 * radius, 40);
}

}  // namespace limber::shapes
