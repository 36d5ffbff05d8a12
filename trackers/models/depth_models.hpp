#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// An inextensible rod along the middle of the mask.
[[nodiscard]] Model rope(const Start& start);

/// A sheet of triangles that fills the mask.
[[nodiscard]] Model cloth(const Start& start);

/// A closed surface, completed from its visible side or the user's own, carried by a lattice of tetrahedra.
[[nodiscard]] Model solid(const Start& start);

/// Depth, silhouette, free space and texture.
void add_surface_cues(Model& model);
void add_tube_cues(Model& model, bool is_whole = true);

[[nodiscard]] Measure area_measure(const Mesh& sheet);
[[nodiscard]] Measure volume_measure(const Mesh& surface);

}  // namespace limber::tracking
