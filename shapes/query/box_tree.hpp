#pragma once

#include <Eigen/Geometry>
#include <limber/shapes/mesh.hpp>
#include <vector>

namespace limber::shapes {

/// A hierarchy of boxes, which finds those that a given box meets.
class BoxTree {
 public:
  explicit BoxTree(const std::vector<Eigen::AlignedBox3d>& boxes);

  /// Calls `visit` with the place in `boxes` of each.
  template <typename Visit>
  void for_each_meeting(const Eigen::AlignedBox3d& box, Visit visit) const {
    for (std::size_t at = 0; at < branches_.size();) {
      const Branch& branch = branches_[at];
      const bool meets = branch.box.intersects(box);
      if (meets && branch.leaf >= 0) {
        visit(branch.leaf);
      }
      at = meets ? at + 1 : branch.next;
    }
  }

 private:
  struct Branch {
    Eigen::AlignedBox3d box;
    int leaf = -1;
    std::size_t next = 0;  ///< The first branch that is not within this one.
  };

  void grow(const std::vector<Eigen::AlignedBox3d>& boxes, std::vector<int>::iterator first,
            std::vector<int>::iterator last);

  std::vector<Branch> branches_;  ///< Depth first.
};

/// The box that each element sweeps on its way from `start` to `end`.
template <typename Element>
[[nodiscard]] std::vector<Eigen::AlignedBox3d> swept_boxes(const std::vector<Element>& elements,
                                                           const Points& start, const Points& end) {
  std::vector<Eigen::AlignedBox3d> boxes(elements.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    for (const int corner : elements[i]) {
      boxes[i].extend(Eigen::Vector3d(start.col(corner))).extend(Eigen::Vector3d(end.col(corner)));
    }
  }
  return boxes;
}

[[nodiscard]] inline Eigen::AlignedBox3d widened(const Eigen::AlignedBox3d& box, double margin) {
  return {Eigen::Vector3d(box.min().array() - margin), Eigen::Vector3d(box.max().array() + margin)};
}

}  // namespace limber::shapes
