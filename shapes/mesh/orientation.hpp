#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber::shapes {

/// Turns neighbouring triangles the same way: outward on a closed shell, and on an open sheet the way that
/// most of them already turn.
void orient_surface(Mesh& mesh);

/// Gives each tetrahedron a positive volume, and makes `triangles` their boundary.
void orient_volume(Mesh& mesh);

}  // namespace limber::shapes
