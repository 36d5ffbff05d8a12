#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber::io {

/// The faces of the convex hull, which look outwards. None if the points lie in a plane.
[[nodiscard]] std::vector<Triangle> convex_hull(const Points& points);

/// Delaunay's triangles of points near a plane, less the slivers along the border. None if they lie on a
/// line.
[[nodiscard]] std::vector<Triangle> sheet_through(const Points& points);

}  // namespace limber::io
