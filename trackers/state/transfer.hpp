#pragma once

#include "shapes/mapping/material_point.hpp"
#include "trackers/models/model.hpp"

namespace limber::tracking {

/// The nodes that bring the vertices closest to `targets`, sought from `nodes`.
[[nodiscard]] Points nodes_towards(const Points& targets, const Model& model, Points nodes);

/// Takes the shapes of a saved model over to the one that was rebuilt in its place. That is usually the very
/// same, but another release may mesh the first frame differently.
class Transfer {
 public:
  /// Keeps the rest shape: the model as it settled on its first frame.
  Transfer(const Archive& archive, const Model& model, const Points& settled_vertices);

  [[nodiscard]] const Mesh& rest() const { return rest_; }  ///< Of the model that is here now.
  [[nodiscard]] bool is_same_model() const { return is_same_model_; }

  /// Keeps positions of the model's vertices.
  void serialise_vertices(const Archive& archive, std::string_view name, Points& vertices) const;

  /// Keeps the motion of its nodes.
  void serialise_motion(const Archive& archive, physics::Motion& motion) const;

  /// The saved model's own vertices, as of the motion that `archive` has.
  [[nodiscard]] std::vector<shapes::MaterialPoint::Description> saved_vertices(const Archive& archive) const;

 private:
  const Model* model_;
  Mesh rest_;
  Mesh saved_;
  bool is_same_model_ = false;
  std::vector<shapes::MaterialPoint> on_saved_;  ///< Each vertex of another model.
};

}  // namespace limber::tracking
