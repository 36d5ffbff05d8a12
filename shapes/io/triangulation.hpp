#pragma once

#include <limber/shapes/mesh.hpp>
#include <span>
#include <vector>

namespace limber::mesh_io {

/// Appends triangles that cover a polygon, convex or not, and turn the way it does.
void triangulate(const Points& vertices, std::span<const int> corners, std::vector<Triangle>& triangles);

}  // namespace limber::mesh_io
