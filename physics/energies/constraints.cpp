#include "physics/energies/constraints.hpp"

#include <Eigen/Geometry>

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

using Eigen::Vector3d;

Vector3d from_first(const Points& nodes, std::span<const Slope> slopes, int corner) {
  return shapes::span_of({slopes[0].node, slopes[corner].node}, nodes);
}

/// No gauge changes when all its nodes move alike.
void balance_first(std::span<Slope> slopes) {
  slopes[0].direction.setZero();
  for (const Slope& other : slopes.subspan(1)) {
    slopes[0].direction -= other.direction;
  }
}

std::array<Slope, 4> slopes_at(const std::array<int, 4>& nodes) {
  return {{{nodes[0]}, {nodes[1]}, {nodes[2]}, {nodes[3]}}};
}

}  // namespace

double constraint_area(const Points& nodes, std::span<Slope> slopes) {
  const Vector3d a = from_first(nodes, slopes, 1);
  const Vector3d b = from_first(nodes, slopes, 2);
  const Vector3d normal = a.cross(b).normalized();
  slopes[1].direction = b.cross(normal) / 2;
  slopes[2].direction = normal.cross(a) / 2;
  balance_first(slopes);
  return a.dot(slopes[1].direction);
}

double constraint_volume(const Points& nodes, std::span<Slope> slopes) {
  for (int k = 0; k < 3; ++k) {
    slopes[k + 1].direction =
        from_first(nodes, slopes, (k + 1) % 3 + 1).cross(from_first(nodes, slopes, (k + 2) % 3 + 1)) / 6;
  }
  balance_first(slopes);
  return from_first(nodes, slopes, 1).dot(slopes[1].direction);
}

double ConstraintEnergy::read(const std::array<int, 4>& of, const Points& nodes) const {
  std::array<Slope, 4> slopes = slopes_at(of);
  return constraint_(nodes, std::span(slopes).first(node_count_));
}

double ConstraintEnergy::linearise(const Points& nodes, Linearisation& terms) const {
  double energy = 0;
  for (const auto& [of, rest, stiffness] : terms_) {
    std::array<Slope, 4> room = slopes_at(of);
    const std::span<Slope> slopes = std::span(room).first(node_count_);
    const double excess = constraint_(nodes, slopes) - rest;
    terms.add_scalar(slopes, stiffness * excess, stiffness);
    energy += stiffness * square(excess) / 2;
  }
  return energy;
}

EnclosedFluid::EnclosedFluid(const Mesh& rest, double bulk_modulus_pa)
    : triangles_(rest.triangles),
      rest_volume_m3_(shapes::volume_of(rest)),
      stiffness_(bulk_modulus_pa / rest_volume_m3_) {}

double EnclosedFluid::linearise(const Points& nodes, Linearisation& terms) const {
  std::vector<Slope> slopes(nodes.cols());
  for (const Triangle& triangle : triangles_) {
    for (const int corner : triangle) {
      slopes[corner].direction += shapes::area_vector(triangle, nodes) / 3;
    }
  }
  double excess = -rest_volume_m3_;
  for (int node = 0; node < nodes.cols(); ++node) {
    slopes[node].node = node;
    excess += slopes[node].direction.dot(shapes::span_of({0, node}, nodes)) / 3;
  }
  terms.add_scalar(slopes, stiffness_ * excess, stiffness_);
  return stiffness_ * square(excess) / 2;
}

}  // namespace limber::physics
