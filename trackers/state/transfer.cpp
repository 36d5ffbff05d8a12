#include "trackers/state/transfer.hpp"

#include "physics/energies/inertia.hpp"
#include "physics/energies/mapped_springs.hpp"
#include "shapes/parametric/eigenmodes.hpp"
#include "trackers/observation/sensor.hpp"
#include "trackers/state/values.hpp"

namespace limber::tracking {

Points nodes_towards(const Points& targets, const Model& model, Points nodes) {
  constexpr double slack_m = 1e-5;
  constexpr int steps = 10;
  std::vector<physics::Spring> springs;
  springs.reserve(targets.cols());
  for (int vertex = 0; vertex < targets.cols(); ++vertex) {
    springs.push_back({{{vertex, 1}}, targets.col(vertex), physics::in_all_directions(1 / square(slack_m))});
  }
  physics::NewtonSystem system(model.body.node_count(), model.body.couplings);
  for (int step = 0; step < steps; ++step) {
    system.clear();
    physics::MappedSprings(*model.mapping, springs).linearise(nodes, system);
    model.body.elasticity.linearise(nodes, system);
    physics::Inertia(model.body.mass_kg, nodes, usual_step_s).linearise(nodes, system);
    nodes += system.solve();
  }
  return nodes;
}

Transfer::Transfer(const Archive& archive, const Model& model, const Points& settled_vertices)
    : model_(&model), rest_(model.mesh) {
  rest_.vertices = settled_vertices;
  saved_ = rest_;
  serialise_mesh(archive / "rest", saved_);
  archive.require(!saved_.segments.empty() || !saved_.triangles.empty(), "rest");
  is_same_model_ = archive.agrees("built_nodes", model.body.rest.vertices) &&
                   archive.agrees("built_vertices", model.mesh.vertices);
  for (int vertex = 0; !is_same_model_ && vertex < rest_.vertices.cols(); ++vertex) {
    on_saved_.emplace_back(rest_.vertices.col(vertex), saved_);
  }
}

void Transfer::serialise_vertices(const Archive& archive, std::string_view name, Points& vertices) const {
  archive.serialise(name, vertices);
  archive.require(vertices.cols() == (is_same_model_ ? rest_ : saved_).vertices.cols(), name);
  if (is_same_model_) {
    return;
  }
  Mesh moved = saved_;
  moved.vertices = std::exchange(vertices, Points(3, on_saved_.size()));
  for (int vertex = 0; vertex < vertices.cols(); ++vertex) {
    shapes::MaterialPoint point = on_saved_[vertex];
    point.follow(moved);
    vertices.col(vertex) = point.anchor().of(moved.vertices) + point.offset();
  }
}

void Transfer::serialise_motion(const Archive& archive, physics::Motion& motion) const {
  const shapes::Mapping& mapping = *model_->mapping;
  Points now = mapping.vertices(motion.position);
  Points soon = mapping.vertices(motion.position + usual_step_s * motion.velocity);
  serialise_vertices(archive, "vertices", now);
  serialise_vertices(archive, "vertices_in_a_thirtieth_s", soon);
  if (is_same_model_) {
    archive.serialise("nodes", motion.position);
    archive.serialise("node_velocities", motion.velocity);
    const int count = model_->body.node_count();
    archive.require(motion.position.cols() == count && motion.velocity.cols() == count, "nodes");
    return;
  }
  const bool is_flat = (now.row(2).array() - now(2, 0)).abs().maxCoeff() < 1e-9;
  const Eigen::Affine3d roughly = shapes::similarity(mapping.vertices(motion.position), now, is_flat ? 2 : 3);
  motion.position = nodes_towards(now, *model_, mapping.moved(motion.position, roughly));
  motion.velocity = (nodes_towards(soon, *model_, motion.position) - motion.position) / usual_step_s;
}

std::vector<shapes::MaterialPoint::Description> Transfer::saved_vertices(const Archive& archive) const {
  const Points now = archive.kept("vertices", Points());
  std::vector<shapes::MaterialPoint::Description> descriptions(now.cols());
  for (int vertex = 0; vertex < now.cols(); ++vertex) {
    descriptions[vertex] << saved_.vertices.col(vertex), now.col(vertex), 0;
  }
  return descriptions;
}

}  // namespace limber::tracking
