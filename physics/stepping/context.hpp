#pragma once

#include "physics/body.hpp"
#include "physics/contact/contact.hpp"
#include "physics/contact/obstacle.hpp"
#include "physics/energies/springs.hpp"
#include "physics/models/discretisation.hpp"

namespace limber::physics {

/// The share of its size by which a shape may start within an obstacle, and stay so.
inline constexpr double most_sunk = 0.03;

/// A body in its world: all that stays the same through a simulation.
struct SimulationContext {
  /// Leaves the body to be built, which may need to know the springs that hold it.
  SimulationContext(const Setup& setup, const Discretisation& discretisation, const Material& material);

  /// The same springs as an energy of the nodes, given them on the vertices.
  [[nodiscard]] Springs on_nodes(std::vector<Spring> on_vertices) const;

  /// Enough that a rope or a cloth does not bounce. A solid has its own damping.
  [[nodiscard]] double contact_damping_s(const Obstacle& obstacle) const;

  /// How an obstacle has moved, and where the vertices were and are going.
  struct Passage {
    const Points& before;
    const Points& after;
    Eigen::Vector3d shift = Eigen::Vector3d::Zero();  ///< Of the obstacle, between those two.
    double reach_m = 0;                               ///< Gaps wider than this cannot close.
  };

  /// `sunk` is how far each vertex may stay within the obstacle, or empty.
  [[nodiscard]] std::vector<Contact> contacts_with(const Obstacle& obstacle, const Eigen::VectorXd& sunk,
                                                   const Passage& passage) const;

  Mesh shape;
  Material material;
  Body body;
  int dimension;
  double spacing_m;
  double size_m;
  Eigen::Vector3d gravity;
  Eigen::Vector3d wind;

  double pin_stiffness = 0;
  Springs fixings;  ///< The pinned regions and the tethers.

  std::vector<Obstacle> obstacles;
  /// For each obstacle and vertex. A measured shape may start a little within the table, and must not leap
  /// out.
  std::vector<Eigen::VectorXd> sunk;
  double clearance_m = 0;
  double contact_stiffness = 0;  ///< Of the whole skin,
  Eigen::VectorXd shares;        ///< and the share of each vertex in that.
  /// Where a thin body lies on a plane or on itself, its load is spread, and softer contact saves iterations.
  double broad_softening = 1;
  double sink_m = 0;  ///< By which contact gives under the weight, and so starts early.
  /// A greater error in a step would spoil the normal forces, and so friction.
  double contact_tolerance_m = 0;
  std::vector<Simplex> elements;  ///< The shape's triangles or segments, with their share as their measure.
};

}  // namespace limber::physics
