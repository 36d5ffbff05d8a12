#include "shapes/mapping/mapping.hpp"

#include "shapes/dense.hpp"

namespace limber::shapes {

Points Mapping::moved(const Points& nodes, const Eigen::Affine3d& move) const {
  return mapped(move, nodes);
}

Points skin_at(const std::vector<Stencil>& skin, const Points& nodes) {
  Points result(3, skin.size());
  for (int vertex = 0; vertex < result.cols(); ++vertex) {
    result.col(vertex) = skin[vertex].of(nodes);
  }
  return result;
}

Stencil through(const std::vector<Stencil>& skin, const Stencil& on_vertices) {
  Stencil result;
  for (const auto& [vertex, weight] : on_vertices) {
    result.add(skin[vertex], weight);
  }
  return result;
}

}  // namespace limber::shapes
