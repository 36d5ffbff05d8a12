#include "shapes/parametric/sheets.hpp"

#include <fmt/core.h>

#include <map>
#include <random>

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {
namespace {

/// The uniform cubic B-spline about 0.
double cubic_bump(double t) {
  const auto cube = [](double x) { return std::pow(std::max(x, 0.0), 3); };
  return (cube(2 - std::abs(t)) - 4 * cube(1 - std::abs(t))) / 6;
}

class GrowingGas {
 public:
  explicit GrowingGas(const Points& seeds) : nodes_(seeds), errors_(Eigen::VectorXd::Zero(seeds.cols())) {}

  void adapt_to(const Eigen::Vector3d& point) {
    constexpr double own_rate = 0.1;
    constexpr double neighbour_rate = 0.003;
    constexpr int oldest = 30;
    Eigen::VectorXd distances = (nodes_.colwise() - point).colwise().squaredNorm();
    int nearest = 0;
    int second = 0;
    const double error = distances.minCoeff(&nearest);
    distances[nearest] = std::numeric_limits<double>::infinity();
    distances.minCoeff(&second);
    errors_ *= 0.999;
    errors_[nearest] += error;
    nodes_.col(nearest) += own_rate * (point - nodes_.col(nearest));
    for (auto& [edge, age] : ages_) {
      if (const int other = across(edge, nearest); other >= 0) {
        nodes_.col(other) += neighbour_rate * (point - nodes_.col(other));
        ++age;
      }
    }
    ages_[joining(nearest, second)] = 0;
    std::erase_if(ages_, [](const std::pair<const Segment, int>& entry) { return entry.second > oldest; });
  }

  /// Adds a node between the one that has erred most and its worst neighbour.
  void grow() {
    int worst = 0;
    errors_.maxCoeff(&worst);
    int partner = worst;
    for (const auto& [edge, age] : ages_) {
      const int other = across(edge, worst);
      partner = other >= 0 && (partner == worst || errors_[other] > errors_[partner]) ? other : partner;
    }
    const auto added = static_cast<int>(nodes_.cols());
    nodes_.conservativeResize(3, added + 1);
    errors_.conservativeResize(added + 1);
    nodes_.col(added) = (nodes_.col(worst) + nodes_.col(partner)) / 2;
    errors_[partner] /= 2;
    errors_[added] = errors_[worst] /= 2;
    ages_.erase(joining(worst, partner));
    ages_[joining(worst, added)] = ages_[joining(partner, added)] = 0;
  }

  /// Without the nodes that have lost all their edges, which lie between the parts of the cloud.
  [[nodiscard]] NeuralGas finished() const {
    std::map<int, int> numbers;
    std::vector<Eigen::Vector3d> kept;
    NeuralGas gas;
    for (const auto& [edge, age] : ages_) {
      for (const int node : edge) {
        if (numbers.try_emplace(node, numbers.size()).second) {
          kept.emplace_back(nodes_.col(node));
        }
      }
      gas.edges.push_back({numbers[edge[0]], numbers[edge[1]]});
    }
    gas.nodes = to_points(kept);
    return gas;
  }

  /// The other end of an edge, or -1 if `node` is not on it.
  static int across(const Segment& edge, int node) {
    return edge[0] == node ? edge[1] : edge[1] == node ? edge[0] : -1;
  }

 private:
  static Segment joining(int one, int other) { return {std::min(one, other), std::max(one, other)}; }

  Points nodes_;
  Eigen::VectorXd errors_;
  std::map<Segment, int> ages_;
};

/// A point as an affine sum of the nearest node and those within two edges of it, by moving least squares.
Eigen::VectorXd shares_in(const NeuralGas& gas, const Eigen::Vector3d& point, double spacing) {
  const Points offsets = (gas.nodes.colwise() - point) / spacing;
  int nearest = 0;
  offsets.colwise().squaredNorm().minCoeff(&nearest);
  Eigen::VectorXd joined = Eigen::VectorXd::Unit(offsets.cols(), nearest);
  for (int ring = 0; ring < 2; ++ring) {
    const Eigen::VectorXd inner = joined;
    for (const auto& [from, to] : gas.edges) {
      joined[from] = std::max(joined[from], inner[to]);
      joined[to] = std::max(joined[to], inner[from]);
    }
  }
  const Eigen::VectorXd distances = offsets.colwise().squaredNorm();
  Eigen::VectorXd nearness = joined.array() * (1.5 * (distances[nearest] - distances.array())).exp();
  nearness /= nearness.sum();
  const Eigen::Vector3d middle = offsets.lazyProduct(nearness);
  const Points spokes = offsets.colwise() - middle;
  // Across a sheet the nodes have no spread, so the fit must not lean that way.
  const Eigen::Matrix3d spread =
      (spokes * nearness.asDiagonal()).lazyProduct(spokes.transpose()) + 0.01 * Eigen::Matrix3d::Identity();
  const Eigen::Vector3d slope = spread.inverse() * middle;
  return nearness.array() * (1 - spokes.transpose().lazyProduct(slope).array());
}

}  // namespace

ShapeInstance spline_sheet(const Mesh& surface) {
  const Eigen::Array2i spans(4, 3);
  const Eigen::Matrix3d axes = principal_axes(surface.vertices);
  const Points along = axes.transpose().lazyProduct(surface.vertices);
  const Eigen::Array2d corner = along.topRows<2>().rowwise().minCoeff();
  const Eigen::Array2d span =
      (along.topRows<2>().rowwise().maxCoeff().array() - corner) / spans.cast<double>();
  const int columns = spans[0] + 3;
  const int count = columns * (spans[1] + 3);
  ControlNet net{Eigen::MatrixXd(along.cols(), count), Points(3, count)};
  for (int control = 0; control < count; ++control) {
    const Eigen::Array2i at(control % columns, control / columns);
    const Eigen::Array2d place = corner + span * (at - 1).cast<double>();
    net.controls.col(control) = axes * Eigen::Vector3d(place[0], place[1], along.row(2).mean());
    net.names.push_back(fmt::format("point{}_{}", at[0], at[1]));
    for (Eigen::Index vertex = 0; vertex < along.cols(); ++vertex) {
      const Eigen::Array2d offset = (along.col(vertex).head<2>().array() - place) / span;
      net.basis(vertex, control) = cubic_bump(offset[0]) * cubic_bump(offset[1]);
    }
  }
  net.fit(surface.vertices);
  return net.figure(surface, 3);
}

NeuralGas grow_gas(const Points& cloud, int node_count) {
  constexpr int points_per_node = 100;
  constexpr int settling_rounds = 60;
  std::minstd_rand random(1);
  GrowingGas gas((Points(3, 2) << cloud.leftCols<1>(), cloud.rightCols<1>()).finished());
  for (int round = 2; round < node_count + settling_rounds; ++round) {
    for (int step = 0; step < points_per_node; ++step) {
      gas.adapt_to(cloud.col(static_cast<Eigen::Index>(random() % cloud.cols())));
    }
    if (round < node_count) {
      gas.grow();
    }
  }
  return gas.finished();
}

ShapeInstance gas_sheet(const Mesh& surface) {
  constexpr int most_nodes = 48;
  const NeuralGas gas =
      grow_gas(surface.vertices, std::clamp(static_cast<int>(surface.vertices.cols()) / 4, 3, most_nodes));
  const double spacing = mean_length(gas.edges, gas.nodes);
  ControlNet net{Eigen::MatrixXd(surface.vertices.cols(), gas.nodes.cols()), gas.nodes};
  for (Eigen::Index vertex = 0; vertex < net.basis.rows(); ++vertex) {
    net.basis.row(vertex) = shares_in(gas, surface.vertices.col(vertex), spacing);
  }
  return net.carrying(surface);
}

}  // namespace limber::shapes
