#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// Whether a surface rests above the table, as on other layers, and is too low to hang;
[[nodiscard]] bool may_lie_in_layers(const Mesh& surface, const Start& start);
/// and whether it is also too low for a heap.
[[nodiscard]] bool lies_level(const Mesh& surface, const Start& start);

/// A surface without the triangles that join one layer to another. If the cloth may lie in layers, that
/// includes those without depth.
[[nodiscard]] Mesh cut_between_layers(const Mesh& surface, const Start& start);

/// Of the first frame's cloth, between such cuts.
[[nodiscard]] Mesh largest_piece_in(const Start& start);

/// The cloth that shows beside the model, in triangles whose sides are about `spacing_m`. A piece of another
/// layer stays apart until the cloth between them shows. Nothing if what shows may be a part of the model
/// that is misplaced.
[[nodiscard]] std::optional<Growth> cloth_beside_model(const Mesh& rest, const View& view, double spacing_m);

}  // namespace limber::tracking
