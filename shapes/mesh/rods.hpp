#pragma once

#include <algorithm>
#include <limber/shapes/mesh.hpp>
#include <vector>

namespace limber::shapes {

/// A run of a mesh's segments, of which each starts where the one before it ends. A rope is one, and a
/// harness has one more for each branch, which starts at a vertex of an earlier one.
struct Rod {
  int first = 0;  ///< Of the mesh's segments.
  int count = 0;
  bool is_closed = false;

  /// The mesh's segment that is so many along it. A ring goes round and round; beyond an end, it is the last.
  [[nodiscard]] int segment(int place) const {
    return first + (is_closed ? (place % count + count) % count : std::clamp(place, 0, count - 1));
  }
};

[[nodiscard]] std::vector<Rod> rods_of(const std::vector<Segment>& segments);

/// Its vertices from end to end, with a ring's first repeated.
[[nodiscard]] Points path_of(const Rod& rod, const Mesh& mesh);

/// The last segment at each free end, towards that end.
[[nodiscard]] std::vector<Segment> tips_of(const Mesh& mesh);

/// The vertices at which branches start, each once.
[[nodiscard]] std::vector<int> junctions_of(const std::vector<Segment>& segments);

/// Whether it is one open rod, whose vertices are in order.
[[nodiscard]] bool is_chain(const Mesh& mesh);

}  // namespace limber::shapes
