#pragma once

#include <limber/shapes/mesh.hpp>
#include <vector>

namespace limber::shapes {

/// A run of segments. A closed one does not repeat its first vertex.
struct Polyline {
  std::vector<int> vertices;
  bool is_closed = false;
};

/// The chains and loops that a mesh's segments form, each in the direction of its segments.
[[nodiscard]] std::vector<Polyline> polylines_of(const Mesh& mesh);

/// The vertices of a polyline from end to end, with a closed one's first repeated.
[[nodiscard]] Points path_of(const Polyline& polyline, const Points& vertices);

}  // namespace limber::shapes
