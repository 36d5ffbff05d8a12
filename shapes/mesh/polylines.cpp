#include "shapes/mesh/polylines.hpp"

#include <utility>

namespace limber::shapes {

std::vector<Polyline> polylines_of(const Mesh& mesh) {
  constexpr int none = -1;
  std::vector<int> next(mesh.vertices.cols(), none);
  std::vector<bool> is_led_to(next.size());
  for (const auto& [from, to] : mesh.segments) {
    next[from] = to;
    is_led_to[to] = true;
  }
  std::vector<Polyline> polylines;
  // Chains go first, so that none is entered in its middle.
  for (const bool loops : {false, true}) {
    for (const Segment& segment : mesh.segments) {
      const int start = segment[0];
      if (next[start] == none || is_led_to[start] != loops) {
        continue;
      }
      Polyline& polyline = polylines.emplace_back(Polyline{{}, loops});
      int at = start;
      do {
        polyline.vertices.push_back(at);
        at = std::exchange(next[at], none);
      } while (at != none && at != start);
    }
  }
  return polylines;
}

Points path_of(const Polyline& polyline, const Points& vertices) {
  std::vector<int> order = polyline.vertices;
  if (polyline.is_closed) {
    order.push_back(order.front());
  }
  return vertices(Eigen::indexing::all, order);
}

}  // namespace limber::shapes
