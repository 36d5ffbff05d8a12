#pragma once

#include <limber/shapes/mesh.hpp>

#include "shapes/level_set/field.hpp"

namespace limber::shapes {

// Both functions give the border of the cells with negative values, placed between cells by linear
// interpolation. Where these cells reach a side of the grid, it closes half a cell beyond them.

/// The outlines in an image, with vertices (x, y, 0). The vertices and segments of each closed loop follow
/// one another. Outer loops have a positive shoelace area, and holes a negative one.
[[nodiscard]] Mesh contours(const Field& picture);

/// The closed surfaces in a volume, facing outwards.
[[nodiscard]] Mesh isosurface(const Field& volume);

}  // namespace limber::shapes
