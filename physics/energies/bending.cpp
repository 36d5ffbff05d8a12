#include "physics/energies/bending.hpp"

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/rods.hpp"
#include "shapes/query/closest.hpp"

namespace limber::physics {

std::vector<Hinge> hinges_of(const Mesh& rest) {
  const Points& points = rest.vertices;
  std::vector<Hinge> hinges;
  for (const shapes::Rod& rod : shapes::rods_of(rest.segments)) {
    for (int place = 1; place < rod.count + static_cast<int>(rod.is_closed); ++place) {
      const auto [last, joint] = rest.segments[rod.segment(place - 1)];
      const int next = rest.segments[rod.segment(place)][1];
      const double before = shapes::span_of({last, joint}, points).norm();
      const double after = shapes::span_of({joint, next}, points).norm();
      hinges.push_back(
          {{{last, 1 / before}, {joint, -1 / before - 1 / after}, {next, 1 / after}}, 2 / (before + after)});
    }
  }
  for (const shapes::Edge& edge : shapes::edges_of(rest.triangles)) {
    if (edge.on_border()) {
      continue;
    }
    // The unit vectors from the edge out to its two wings cancel when the sheet is flat.
    const Eigen::Vector3d span = shapes::span_of(edge.ends, points);
    Hinge hinge;
    double heights = 0;
    for (const int wing : edge.wings) {
      const shapes::Stencil foot = shapes::point_on(
          edge.ends, shapes::span_of({edge.ends[0], wing}, points).dot(span) / span.squaredNorm());
      const double height = std::max((points.col(wing) - foot.of(points)).norm(), 1e-3 * span.norm());
      hinge.turn.add(wing, 1 / height);
      hinge.turn.add(foot, -1 / height);
      heights += height;
    }
    hinge.leverage = 2 * span.norm() / heights;
    hinges.push_back(hinge);
  }
  return hinges;
}

Bending::Bending(std::vector<Hinge> hinges, double rigidity, double yield_rad)
    : hinges_(std::move(hinges)), rigidity_(rigidity), yield_rad_(yield_rad) {}

double Bending::linearise(const Points& nodes, Linearisation& terms) const {
  double energy = 0;
  for (const auto& [turn, leverage, rest_rad] : hinges_) {
    const Eigen::Vector3d angle = turn.of(nodes);
    const Eigen::Vector3d direction = rest_rad > 0 ? angle.normalized() : Eigen::Vector3d::Zero();
    const Eigen::Vector3d excess = angle - rest_rad * direction;
    const double softening = std::sqrt(1 + excess.squaredNorm() / square(yield_rad_));
    const double stiffness = rigidity_ * leverage / softening;
    if (rest_rad > 0) {
      const double rolling = std::min(rest_rad / angle.norm(), 1.0);
      terms.add(turn, stiffness * excess,
                stiffness * ((1 - rolling) * Eigen::Matrix3d::Identity() +
                             rolling * direction * direction.transpose()));
    } else {
      terms.add(turn, stiffness * excess, stiffness);
    }
    energy += rigidity_ * leverage * square(angle.norm() - rest_rad) / (1 + softening);
  }
  return energy;
}

}  // namespace limber::physics
