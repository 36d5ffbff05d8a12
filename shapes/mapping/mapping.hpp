#pragma once

#include <Eigen/Geometry>
#include <limber/shapes/parametric.hpp>
#include <utility>
#include <vector>

#include "shapes/mapping/stencil.hpp"

namespace limber::shapes {

/// The positions, displacements or velocities of points that are sums of nodes, given those of the nodes.
[[nodiscard]] Points skin_at(const std::vector<Stencil>& skin, const Points& nodes);

/// A sum of such points, written over the nodes.
[[nodiscard]] Stencil through(const std::vector<Stencil>& skin, const Stencil& on_vertices);

/// Turns the nodes that physics moves into the vertices that the camera sees.
class Mapping {
 public:
  virtual ~Mapping() = default;

  [[nodiscard]] virtual Points vertices(const Points& nodes) const = 0;

  /// The same sum, written over nodes: a row of the Jacobian. Forces return through it.
  [[nodiscard]] virtual Stencil on_nodes(const Stencil& on_vertices) const = 0;

  /// Where every vertex depends on every node, this takes the place of `on_nodes`: x, y and z of each vertex
  /// in turn (rows), by those of each node (columns).
  [[nodiscard]] virtual Eigen::MatrixXd dense_jacobian(const Points& /*nodes*/) const { return {}; }

  /// The nodes whose vertices are closest to the present ones after `move`.
  [[nodiscard]] virtual Points moved(const Points& nodes, const Eigen::Affine3d& move) const;

  /// What the nodes mean, if they are not places.
  [[nodiscard]] virtual std::vector<NamedValue> parameters(const Points& /*nodes*/) const { return {}; }
};

class IdentityMapping final : public Mapping {
 public:
  [[nodiscard]] Points vertices(const Points& nodes) const override { return nodes; }
  [[nodiscard]] Stencil on_nodes(const Stencil& on_vertices) const override { return on_vertices; }
};

/// Carries a fine mesh inside a coarse one.
class BarycentricMapping final : public Mapping {
 public:
  /// One stencil of at most four nodes for each vertex.
  explicit BarycentricMapping(std::vector<Stencil> embedding) : embedding_(std::move(embedding)) {}

  [[nodiscard]] Points vertices(const Points& nodes) const override { return skin_at(embedding_, nodes); }
  [[nodiscard]] Stencil on_nodes(const Stencil& on_vertices) const override {
    return through(embedding_, on_vertices);
  }

 private:
  std::vector<Stencil> embedding_;
};

}  // namespace limber::shapes
