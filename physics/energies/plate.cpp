#include "physics/energies/plate.hpp"

#include <Eigen/Geometry>
#include <map>

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

using Eigen::Vector3d;

/// The signed angle between two triangles, given the ends of their edge and then their wings. It fills in the
/// slopes.
double fold_angle(const Points& nodes, std::array<Slope, 4>& slopes) {
  constexpr double next_to_nothing = 1e-40;
  const auto arm = [&](int corner) { return shapes::span_of({slopes[0].node, slopes[corner].node}, nodes); };
  const Vector3d edge = arm(1);
  const Vector3d left = edge.cross(arm(2));
  const Vector3d right = arm(3).cross(edge);
  slopes[0].direction = slopes[1].direction = Vector3d::Zero();
  for (const auto& [wing, normal] : {std::pair(2, left), std::pair(3, right)}) {
    const double along = arm(wing).dot(edge) / (edge.squaredNorm() + next_to_nothing);
    slopes[wing].direction = edge.norm() / (normal.squaredNorm() + next_to_nothing) * normal;
    slopes[0].direction -= (1 - along) * slopes[wing].direction;
    slopes[1].direction -= along * slopes[wing].direction;
  }
  return std::atan2(right.cross(left).dot(edge.normalized()), left.dot(right));
}

/// A unit curvature across an edge, in coordinates whose squares add up to a plate's energy.
Vector3d curvature_across(const Vector3d& edge, const Triangle& triangle, const Points& rest,
                          double poisson_ratio) {
  const Vector3d first = shapes::span_of({triangle[0], triangle[1]}, rest).normalized();
  const double angle =
      std::atan2(first.cross(edge).dot(shapes::area_vector(triangle, rest).normalized()), first.dot(edge));
  const double shear = std::sqrt((1 - poisson_ratio) / 2);
  return {std::sqrt((1 + poisson_ratio) / 2), shear * std::cos(2 * angle), shear * std::sin(2 * angle)};
}

}  // namespace

std::vector<Plate> plates_of(const Mesh& rest, double poisson_ratio) {
  const std::vector<Hinge> hinges = hinges_of(rest);
  std::vector<Plate> plates(rest.triangles.size());
  std::vector<int> filled(plates.size());
  std::vector<Eigen::Matrix3d> bearing(plates.size(), Eigen::Matrix3d::Identity());
  int hinge = 0;
  for (const shapes::Edge& edge : shapes::edges_of(rest.triangles)) {
    const Vector3d span = shapes::span_of(edge.ends, rest.vertices);
    for (const int triangle : std::span(edge.triangles).first(edge.on_border() ? 1 : 2)) {
      const Vector3d across = curvature_across(span, rest.triangles[triangle], rest.vertices, poisson_ratio);
      if (edge.on_border()) {
        const Vector3d free = bearing[triangle] * across;
        bearing[triangle] -= free.normalized() * free.normalized().transpose();
      } else if (filled[triangle] < 3) {
        plates[triangle].hinges.at(filled[triangle]) = hinge;
        plates[triangle].mix.col(filled[triangle]++) = hinges[hinge].leverage / span.norm() * across;
      }
    }
    hinge += edge.on_border() ? 0 : 1;
  }
  for (std::size_t i = 0; i < plates.size(); ++i) {
    plates[i].mix =
        std::sqrt(shapes::area_vector(rest.triangles[i], rest.vertices).norm()) * bearing[i] * plates[i].mix;
  }
  return plates;
}

FlatPlates::FlatPlates(const Mesh& rest, const std::vector<Plate>& plates, double rigidity)
    : sums_(Eigen::VectorXd::Zero(rest.vertices.cols())) {
  const std::vector<Hinge> hinges = hinges_of(rest);
  std::map<Segment, double> springs;
  for (const auto& [sides, mix] : plates) {
    for (int row = 0; row < 3; ++row) {
      shapes::Stencil curvature;
      for (int side = 0; side < 3 && sides[side] >= 0; ++side) {
        curvature.add(hinges[sides[side]].turn, mix(row, side));
      }
      for (const auto& a : curvature) {
        for (const auto& b : curvature) {
          if (a.index > b.index) {
            springs[{a.index, b.index}] -= rigidity * a.weight * b.weight;
          }
        }
      }
    }
  }
  for (const auto& [pair, stiffness] : springs) {
    pairs_.push_back(pair);
    stiffnesses_.push_back(stiffness);
    sums_(pair).array() += stiffness;
  }
}

double FlatPlates::linearise(const Points& nodes, Linearisation& terms) const {
  const bool takes_hessian = terms.takes_hessian();
  Points gradient = Points::Zero(3, nodes.cols());
  double energy = 0;
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const Vector3d span = shapes::span_of(pairs_[i], nodes);
    gradient.col(pairs_[i][0]) -= stiffnesses_[i] * span;
    gradient.col(pairs_[i][1]) += stiffnesses_[i] * span;
    energy += stiffnesses_[i] * span.squaredNorm() / 2;
    if (takes_hessian) {
      terms.add_block(pairs_[i][0], pairs_[i][1], -stiffnesses_[i] * Eigen::Matrix3d::Identity());
    }
  }
  for (int node = 0; node < nodes.cols(); ++node) {
    terms.add_gradient(node, gradient.col(node));
    terms.add_block(node, node, sums_[node] * Eigen::Matrix3d::Identity());
  }
  return energy;
}

Curvature::Curvature(const Mesh& rest, std::vector<Plate> plates, double rigidity, double memory)
    : plates_(std::move(plates)), rigidity_(rigidity) {
  for (const shapes::Edge& edge : shapes::edges_of(rest.triangles)) {
    if (!edge.on_border()) {
      Fold& fold =
          folds_.emplace_back(Fold{{{{edge.ends[0]}, {edge.ends[1]}, {edge.wings[0]}, {edge.wings[1]}}}});
      const Vector3d left = shapes::area_vector({edge.ends[0], edge.ends[1], edge.wings[0]}, rest.vertices);
      if (left.dot(shapes::area_vector(rest.triangles[edge.triangles[0]], rest.vertices)) < 0) {
        std::swap(fold.slopes[0], fold.slopes[1]);  // All angles must count towards the same side.
      }
      fold.angle_rad = memory * fold_angle(rest.vertices, fold.slopes);
    }
  }
}

double Curvature::linearise(const Points& nodes, Linearisation& terms) const {
  std::vector<Fold> folds = folds_;
  for (Fold& fold : folds) {
    fold.angle_rad = fold_angle(nodes, fold.slopes) - fold.angle_rad;
  }
  double energy = 0;
  std::vector<Slope> slopes;
  for (const auto& [sides, mix] : plates_) {
    for (int row = 0; row < 3; ++row) {
      double excess = 0;
      slopes.clear();
      for (int side = 0; side < 3 && sides[side] >= 0; ++side) {
        excess += mix(row, side) * folds[sides[side]].angle_rad;
        for (const auto& [node, direction] : folds[sides[side]].slopes) {
          const auto same = std::ranges::find(slopes, node, &Slope::node);
          (same == slopes.end() ? slopes.emplace_back(Slope{node}) : *same).direction +=
              mix(row, side) * direction;
        }
      }
      terms.add_scalar(slopes, rigidity_ * excess, rigidity_);
      energy += rigidity_ * square(excess) / 2;
    }
  }
  return energy;
}

}  // namespace limber::physics
