#include "shapes/query/point_index.hpp"

#include <cassert>
#include <nanoflann.hpp>
#include <utility>

namespace limber::shapes {
namespace {

struct Cloud {
  Points points;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.cols(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t index, std::size_t axis) const {
    return points(static_cast<int>(axis), static_cast<int>(index));
  }
  template <typename Box>
  bool kdtree_get_bbox(Box& /*unknown*/) const {
    return false;
  }
};

}  // namespace

struct PointIndex::Tree {
  explicit Tree(Points points) : cloud{std::move(points)}, index(3, cloud) {}

  Cloud cloud;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 3, unsigned> index;
};

PointIndex::PointIndex(Points points) : tree_(std::make_unique<Tree>(std::move(points))) {}
PointIndex::~PointIndex() = default;

std::span<int> PointIndex::nearest(const Eigen::Vector3d& query, std::span<int> found) const {
  assert(found.size() <= most_neighbours);
  std::array<unsigned, most_neighbours> indices{};
  std::array<double, most_neighbours> distances{};
  const std::size_t count =
      tree_->index.knnSearch(query.data(), found.size(), indices.data(), distances.data());
  std::copy_n(indices.begin(), count, found.begin());
  return found.first(count);
}

}  // namespace limber::shapes
