#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// An inextensible rod along the middle of the mask.
[[nodiscard]] Model rope(const Start& start);

/// A closed surface, completed from its visible side or the user's own, carried by a lattice of tetrahedra.
[[nodiscard]] Model solid(const Start& start);

/// Depth, silhouette, free space and texture.
void add_surface_cues(Model& model, bool has_layers = false);
void add_tube_cues(Model& model, bool is_whole = true);

/// Not with a material or plug-ins, which keep what they know by the vertex.
[[nodiscard]] bool may_grow(const TrackerOptions& options);

[[nodiscard]] Measure area_measure(const Mesh& sheet);
[[nodiscard]] Measure volume_measure(const Mesh& surface);

}  // namespace limber::tracking
