#include "shapes/parametric/fitting.hpp"

#include <numbers>

#include "core/numbers.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/query/closest.hpp"
#include "shapes/query/point_index.hpp"

namespace limber::shapes {
namespace {

using Eigen::Matrix3d;
using Eigen::MatrixXd;
using Eigen::Vector3d;

/// What the data ask of each vertex: a quadratic in its step.
struct Targets {
  std::vector<Matrix3d> weights;
  Points pulls;
  double misfit = 0;

  explicit Targets(Eigen::Index count) : weights(count, Matrix3d::Zero()), pulls(Points::Zero(3, count)) {}

  void add(const Stencil& at, const Vector3d& step, const Matrix3d& weight) {
    for (const auto& [vertex, share] : at) {
      weights[vertex] += share * weight;
      pulls.col(vertex) += share * weight * step;
    }
    misfit += step.dot(weight * step);
  }
};

/// One step of Levenberg and Marquardt.
void grant(const Targets& wishes, double damping, ShapeInstance& figure) {
  const MatrixXd jacobian = figure.shape->jacobian(figure.values);
  MatrixXd weighted(jacobian.rows(), jacobian.cols());
  for (Eigen::Index vertex = 0; vertex < wishes.pulls.cols(); ++vertex) {
    weighted.middleRows<3>(3 * vertex) =
        wishes.weights[vertex].lazyProduct(jacobian.middleRows<3>(3 * vertex));
  }
  MatrixXd hessian = inner_products(jacobian, weighted);
  MatrixXd descent = inner_products(jacobian, flat(wishes.pulls));
  Eigen::Index index = 0;
  for (const auto& [name, value, spread] : figure.shape->parameters()) {
    hessian(index, index) += damping * hessian(index, index) + 1 / square(spread) + 1e-9;
    descent(index) += (value - figure.values[index]) / square(spread);
    ++index;
  }
  figure.values += solve_positive(hessian, descent);
}

/// Calls `visit(at, step, across)` for each of `points`: the closest place on the mesh, the step from there,
/// and the projection onto the directions in which the mesh does not run there.
template <typename Visit>
void for_closest(const Points& points, const Mesh& mesh, Visit visit) {
  if (mesh.triangles.empty()) {
    for (int index = 0; index < points.cols(); ++index) {
      const auto [segment, at] = closest_on_mesh(points.col(index), mesh);
      const Vector3d along = span_of(mesh.segments[segment], mesh.vertices).normalized();
      visit(index, at, points.col(index) - at.of(mesh.vertices),
            Matrix3d::Identity() - along * along.transpose());
    }
    return;
  }
  const PointIndex vertices(mesh.vertices);
  const Points normals = vertex_normals(mesh);
  std::array<int, 1> found{};
  for (int index = 0; index < points.cols(); ++index) {
    const int vertex = vertices.nearest(points.col(index), found).front();
    visit(index, Stencil{{vertex, 1}}, points.col(index) - mesh.vertices.col(vertex),
          normals.col(vertex) * normals.col(vertex).transpose());
  }
}

/// The vertices that an element uses. A template has others, which lie inside.
std::vector<bool> used_vertices(const Mesh& mesh) {
  std::vector<bool> used(mesh.vertices.cols(), !mesh.triangles.empty());
  for (const auto& [from, to] : mesh.segments) {
    used[from] = used[to] = true;
  }
  return used;
}

Targets wishes_to_cover(const Mesh& mesh, const Mesh& target, double noise) {
  constexpr double sliding = 0.05;  // Closest points hardly tell how to move along the target.
  const auto weight = [&](const Matrix3d& across) -> Matrix3d {
    return (across + sliding * Matrix3d::Identity()) / square(noise);
  };
  Targets wishes(mesh.vertices.cols());
  const std::vector<bool> used = used_vertices(mesh);
  const double share =
      static_cast<double>(mesh.vertices.cols()) / static_cast<double>(target.vertices.cols());
  for_closest(mesh.vertices, target,
              [&](int vertex, const Stencil&, const Vector3d& step, const Matrix3d& across) {
                if (used[vertex]) {
                  wishes.add({{vertex, 1}}, -step, weight(across));
                }
              });
  for_closest(target.vertices, mesh,
              [&](int, const Stencil& at, const Vector3d& step, const Matrix3d& across) {
                wishes.add(at, step, share * weight(across));
              });
  return wishes;
}

/// Twice the negative log probability of a fit.
double cost_of(const ShapeInstance& figure, const Mesh& target, double noise) {
  double cost = wishes_to_cover(figure.mesh(), target, noise).misfit;
  Eigen::Index index = 0;
  for (const auto& [name, value, spread] : figure.shape->parameters()) {
    cost += square((figure.values[index++] - value) / spread);
  }
  return cost;
}

/// Points spread evenly over a shape, whatever the spacing of its vertices.
Points even_points(const Mesh& mesh) {
  constexpr int count = 100;
  if (mesh.segments.empty()) {
    return mesh.vertices;
  }
  Points path(3, mesh.segments.size() + 1);
  path << loop_points(mesh), mesh.vertices.col(mesh.segments.back()[1]);
  return resample(path, count);
}

std::vector<Matrix3d> starting_turns(Freedom pose, const Points& own, const Points& target) {
  constexpr int angles = 18;
  std::vector<Matrix3d> turns{Matrix3d::Identity()};
  if (pose == Freedom::plane) {
    for (int index = 1; index < angles; ++index) {
      turns.push_back(rotation_by({0, 0, 2 * std::numbers::pi * index / angles}));
    }
    return turns;
  }
  // The longest axes meet, either way round, and the others turn in quarters.
  for (int index = 0; index < 8; ++index) {
    const Matrix3d roll = rotation_by({std::numbers::pi / 2 * index, 0, 0});
    const Matrix3d flip = rotation_by({0, 0, index < 4 ? 0 : std::numbers::pi});
    turns.emplace_back(principal_axes(target) * flip * roll * principal_axes(own).transpose());
  }
  return turns;
}

}  // namespace

ShapeInstance fit_vertices(ShapeInstance figure, const Points& targets, double noise) {
  constexpr int iterations = 14;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const Points steps = targets - figure.mesh().vertices;
    Targets wishes(steps.cols());
    for (int vertex = 0; vertex < steps.cols(); ++vertex) {
      wishes.add({{vertex, 1}}, steps.col(vertex), Matrix3d::Identity() / square(noise));
    }
    grant(wishes, 0.1 * std::pow(0.25, iteration), figure);
  }
  return figure;
}

ShapeInstance fit_mesh(ShapeInstance figure, const Mesh& target, double noise, int iterations) {
  for (int iteration = 0; iteration < iterations; ++iteration) {
    // Early pairs are often wrong, so they count for less against the prior.
    const double doubt = 1 + 4 * std::pow(0.7, iteration);
    grant(wishes_to_cover(figure.mesh(), target, doubt * noise), 0.02 * doubt, figure);
  }
  return figure;
}

ShapeInstance place_on(const SharedShape& shape, Freedom pose, const Mesh& target, double noise) {
  constexpr int trial_iterations = 8;
  constexpr double cost_per_turn = 0.1;
  const Points own = even_points(ShapeInstance(shape).mesh());
  const Points seen = even_points(target);
  const auto radius_of = [](const Points& points) {
    return std::sqrt((points.colwise() - points.rowwise().mean()).colwise().squaredNorm().mean());
  };
  const double scale = pose == Freedom::rigid ? 1 : radius_of(seen) / radius_of(own);
  ShapeInstance best = posed(shape, pose, seen.rowwise().mean(), Matrix3d::Identity(), scale);
  double least = std::numeric_limits<double>::infinity();
  for (const Matrix3d& turn : starting_turns(pose, own, seen)) {
    const Vector3d position = seen.rowwise().mean() - scale * turn * own.rowwise().mean();
    const ShapeInstance figure =
        fit_mesh(posed(shape, pose, position, turn, scale), target, noise, trial_iterations);
    const double cost = (cost_of(figure, target, noise) + static_cast<double>(own.cols())) *
                        (1 + cost_per_turn * Eigen::AngleAxisd(turn).angle());
    if (cost < least) {
      least = cost;
      best = figure;
    }
  }
  return fit_mesh(best, target, noise);
}

}  // namespace limber::shapes
