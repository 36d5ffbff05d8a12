#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber::shapes {

/// The mean of the corners of each segment, triangle or tetrahedron.
template <std::size_t corners>
[[nodiscard]] Points centres_of(const std::vector<std::array<int, corners>>& elements,
                                const Points& vertices) {
  Points centres = Points::Zero(3, std::ssize(elements));
  for (Eigen::Index i = 0; i < centres.cols(); ++i) {
    for (const int corner : elements[i]) {
      centres.col(i) += 1.0 / corners * vertices.col(corner);
    }
  }
  return centres;
}

}  // namespace limber::shapes
