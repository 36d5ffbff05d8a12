#pragma once

#include <limber/shapes/mesh.hpp>
#include <memory>
#include <span>

namespace limber::shapes {

/// Finds the nearest of a fixed set of points.
class PointIndex {
 public:
  static constexpr int most_neighbours = 16;

  explicit PointIndex(Points points);
  ~PointIndex();

  /// Fills `found`, of at most `most_neighbours`, nearest first. Returns the part of it that was filled.
  std::span<int> nearest(const Eigen::Vector3d& query, std::span<int> found) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace limber::shapes
