#pragma once

#include "physics/energies/bending.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/models/model.hpp"

namespace limber::tracking {

/// The mass of nodes whose velocity unknown forces change by about `surprise_m_per_s` from frame to frame.
[[nodiscard]] inline double mass_of(const Points& nodes, double surprise_m_per_s) {
  return static_cast<double>(nodes.cols()) / square(surprise_m_per_s);
}

/// The modulus of links whose strain is typically `strain`.
[[nodiscard]] inline double modulus_for(double strain, double spacing_m) {
  return 1 / (square(strain) * spacing_m);
}

/// Holds the nodes of a model of video to their distance from the camera, which no image tells.
[[nodiscard]] inline physics::Springs in_image_plane(const Points& nodes, double slack_m) {
  std::vector<physics::Spring> springs;
  springs.reserve(nodes.cols());
  for (int node = 0; node < nodes.cols(); ++node) {
    springs.push_back(
        {{{node, 1}}, nodes.col(node), physics::only_along(Eigen::Vector3d::UnitZ(), 1 / square(slack_m))});
  }
  return physics::Springs(std::move(springs));
}

/// In one frame, a link turns about `turn_rad` and a hinge bends about `bend_rad` more than predicted.
[[nodiscard]] inline std::vector<Coherence> coherence_of(const Mesh& nodes, const std::vector<Segment>& links,
                                                         double turn_rad, double bend_rad) {
  std::vector<Coherence> coherence;
  coherence.reserve(2 * links.size());
  for (const Segment& link : links) {
    coherence.push_back(
        {{{link[0], -1}, {link[1], 1}}, turn_rad * shapes::span_of(link, nodes.vertices).norm()});
  }
  for (const physics::Hinge& hinge : physics::hinges_of(nodes)) {
    coherence.push_back({hinge.turn, bend_rad});
  }
  return coherence;
}

}  // namespace limber::tracking
