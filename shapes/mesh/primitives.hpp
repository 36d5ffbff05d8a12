#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber::shapes {

/// A curve of these vertices.
[[nodiscard]] Mesh rope_of(Points vertices);

/// A smooth curve through `points`, with pieces of about `spacing_m`. `places` gets the vertex of each point.
[[nodiscard]] Mesh rope_through(const Points& points, double spacing_m, std::vector<int>& places);

/// A parallelogram that faces `along` x `across`, with `counts` vertices each way and those across adjacent.
[[nodiscard]] Mesh sheet_of(const Eigen::Vector3d& corner, const Eigen::Vector3d& along,
                            const Eigen::Vector3d& across, const std::array<int, 2>& counts);

}  // namespace limber::shapes
