#include "physics/energies/simplex.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

template <std::size_t count>
std::vector<Simplex> simplices_from(const std::vector<std::array<int, count>>& cells, const Points& rest,
                                    const std::vector<double>& fill) {
  constexpr int dimension = count - 1;
  constexpr std::array factorials{1, 1, 2, 6};
  std::vector<Simplex> simplices;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    Eigen::Matrix<double, 3, dimension> edges;
    for (int k = 0; k < dimension; ++k) {
      edges.col(k) = shapes::span_of({cells[i][0], cells[i][k + 1]}, rest);
    }
    const Eigen::Matrix<double, dimension, dimension> metric = edges.transpose() * edges;
    if (!(metric.determinant() > 1e-12 * std::pow(metric.trace(), dimension))) {
      continue;
    }
    const Eigen::Matrix<double, 3, dimension> gradients = edges * metric.inverse();
    Simplex& simplex = simplices.emplace_back();
    std::ranges::copy(cells[i], simplex.nodes.begin());
    simplex.dimension = dimension;
    simplex.gradients.leftCols<count>() << -gradients.rowwise().sum(), gradients;
    simplex.relaxed = edges * gradients.transpose();
    simplex.measure = (fill.empty() ? 1 : fill[i]) * std::sqrt(metric.determinant()) / factorials[dimension];
  }
  return simplices;
}

}  // namespace

std::vector<Simplex> simplices_of(const Mesh& rest, const std::vector<double>& fill) {
  return !rest.tetrahedra.empty()  ? simplices_from(rest.tetrahedra, rest.vertices, fill)
         : !rest.triangles.empty() ? simplices_from(rest.triangles, rest.vertices, fill)
                                   : simplices_from(rest.segments, rest.vertices, fill);
}

Eigen::VectorXd node_measures(const std::vector<Simplex>& simplices, Eigen::Index node_count) {
  Eigen::VectorXd measures = Eigen::VectorXd::Zero(node_count);
  for (const Simplex& simplex : simplices) {
    for (const int corner : simplex.corners()) {
      measures[corner] += simplex.measure / (simplex.dimension + 1);
    }
  }
  return measures;
}

std::vector<Segment> edges_of(const std::vector<Simplex>& simplices) {
  std::vector<Segment> edges;
  for (const Simplex& simplex : simplices) {
    for (const int a : simplex.corners()) {
      for (const int b : simplex.corners()) {
        if (a < b) {
          edges.push_back({a, b});
        }
      }
    }
  }
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

SingularValues::SingularValues(const Eigen::Matrix3d& deformation, int dimension) {
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> squares;
  squares.computeDirect(deformation.transpose() * deformation);
  values = squares.eigenvalues().reverse().cwiseMax(0).cwiseSqrt();
  directions = squares.eigenvectors().rowwise().reverse();
  if (dimension == 3 && deformation.determinant() < 0) {
    values[2] = -values[2];
  }
}

}  // namespace limber::physics
