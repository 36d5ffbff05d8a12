#include "shapes/mapping.hpp"

#include "shapes/parametric/dense.hpp"

namespace limber {

Points Mapping::moved(const Points& nodes, const Eigen::Affine3d& move) const {
  return mapped(move, nodes);
}

Points BarycentricMapping::vertices(const Points& nodes) const {
  Points result(3, embedding_.size());
  for (int vertex = 0; vertex < result.cols(); ++vertex) {
    result.col(vertex) = embedding_[vertex].of(nodes);
  }
  return result;
}

Stencil BarycentricMapping::on_nodes(const Stencil& on_vertices) const {
  Stencil result;
  for (const auto& [vertex, weight] : on_vertices) {
    result.add(embedding_[vertex], weight);
  }
  return result;
}

}  // namespace limber
