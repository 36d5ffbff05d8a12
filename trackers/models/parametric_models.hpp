#pragma once

#include "shapes/parametric/basics.hpp"
#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// A model that has all but its cues and its rounds. Unknown forces change the velocity of each vertex by
/// about `surprise_m_per_s` from frame to frame. `to_loop` takes the figure's space to the loop's.
[[nodiscard]] Model model_of(const shapes::ShapeInstance& figure, const Eigen::Affine3d& to_loop,
                             double surprise_m_per_s);

/// Describes what the first frame shows, in the user's units, with parameters.
using Describe = shapes::ShapeInstance (*)(const Mesh& seen);

// Each tracks a kind of object as `describe` has it, or with none as the options' shape has it.
[[nodiscard]] MakeModel outline_as(Describe describe = nullptr);
[[nodiscard]] MakeModel curve_as(Describe describe = nullptr);
[[nodiscard]] MakeModel rope_as(Describe describe = nullptr);
[[nodiscard]] MakeModel cloth_as(Describe describe = nullptr);
[[nodiscard]] MakeModel solid_as(Describe describe = nullptr);

}  // namespace limber::tracking
