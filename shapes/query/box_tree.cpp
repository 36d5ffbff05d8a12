#include "shapes/query/box_tree.hpp"

#include <algorithm>
#include <numeric>

namespace limber::shapes {

BoxTree::BoxTree(const std::vector<Eigen::AlignedBox3d>& boxes) {
  std::vector<int> order(boxes.size());
  std::iota(order.begin(), order.end(), 0);
  branches_.reserve(2 * boxes.size());
  if (!order.empty()) {
    grow(boxes, order.begin(), order.end());
  }
}

void BoxTree::grow(const std::vector<Eigen::AlignedBox3d>& boxes, std::vector<int>::iterator first,
                   std::vector<int>::iterator last) {
  Eigen::AlignedBox3d all;
  std::for_each(first, last, [&](int leaf) { all.extend(boxes[leaf]); });
  const std::size_t place = branches_.size();
  branches_.push_back({all, last - first == 1 ? *first : -1});
  if (last - first > 1) {
    int axis = 0;
    all.sizes().maxCoeff(&axis);
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last,
                     [&](int a, int b) { return boxes[a].min()[axis] < boxes[b].min()[axis]; });
    grow(boxes, first, middle);
    grow(boxes, middle, last);
  }
  branches_[place].next = branches_.size();
}

}  // namespace limber::shapes
