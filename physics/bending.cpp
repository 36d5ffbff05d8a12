#include "physics/bending.hpp"

#include "core/numbers.hpp"
#include "shapes/closest.hpp"
#include "shapes/geometry.hpp"

namespace limber {

std::vector<Hinge> hinges_of(const Mesh& rest) {
  const Points& points = rest.vertices;
  std::vector<Hinge> hinges;
  for (std::size_t i = 1; i < rest.segments.size(); ++i) {
    const double before = span_of(rest.segments[i - 1], points).norm();
    const double after = span_of(rest.segments[i], points).norm();
    const auto [joint, next] = rest.segments[i];
    hinges.push_back(
        {{{rest.segments[i - 1][0], 1 / before}, {joint, -1 / before - 1 / after}, {next, 1 / after}},
         2 / (before + after)});
  }
  for (const Edge& edge : edges_of(rest.triangles)) {
    if (edge.on_border()) {
      continue;
    }
    // The unit vectors from the edge out to its two wings cancel when the sheet is flat.
    const Eigen::Vector3d span = span_of(edge.ends, points);
    Hinge hinge;
    double heights = 0;
    for (const int wing : edge.wings) {
      const Stencil foot =
          point_on(edge.ends, span_of({edge.ends[0], wing}, points).dot(span) / span.squaredNorm());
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

double Bending::linearise(const Points& nodes, NewtonSystem& system) const {
  double energy = 0;
  for (const auto& [turn, leverage] : hinges_) {
    const Eigen::Vector3d angle = turn.of(nodes);
    const double softening = std::sqrt(1 + angle.squaredNorm() / square(yield_rad_));
    const double stiffness = rigidity_ * leverage / softening;
    system.add(turn, stiffness * angle, stiffness);
    energy += rigidity_ * leverage * angle.squaredNorm() / (1 + softening);
  }
  return energy;
}

}  // namespace limber
