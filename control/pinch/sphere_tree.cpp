#include "control/pinch/sphere_tree.hpp"

#include <numeric>

#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"

namespace limber::control {

using Eigen::Vector3d;

struct SphereTree::Search {
  Vector3d point;
  double distance_m = HUGE_VAL;
  int triangle = 0;
  Vector3d weights = Vector3d::UnitX();
};

SphereTree::SphereTree(Mesh surface)
    : surface_(std::move(surface)), normals_(shapes::vertex_normals(surface_)) {
  std::vector<int> order(surface_.triangles.size());
  std::iota(order.begin(), order.end(), 0);
  grow(order.begin(), order.end());
}

void SphereTree::grow(std::vector<int>::iterator first, std::vector<int>::iterator last) {
  std::vector<int> numbers;
  std::for_each(first, last, [&](int triangle) {
    std::ranges::copy(surface_.triangles[triangle], std::back_inserter(numbers));
  });
  const Points corners = surface_.vertices(Eigen::indexing::all, numbers);
  const Eigen::AlignedBox3d box(corners.rowwise().minCoeff(), corners.rowwise().maxCoeff());
  const Vector3d centre = box.center();
  const Sphere bound{centre, (corners.colwise() - centre).colwise().norm().maxCoeff()};
  const std::size_t place = branches_.size();
  branches_.push_back({bound, last - first == 1 ? *first : -1});
  if (last - first > 1) {
    int axis = 0;
    box.sizes().maxCoeff(&axis);
    const auto along = [&](int triangle) {
      return surface_.vertices(axis, surface_.triangles[triangle]).sum();
    };
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, [&](int a, int b) { return along(a) < along(b); });
    grow(first, middle);
    branches_[place].second_half = branches_.size();
    grow(middle, last);
  }
}

/// The nearer half goes first, so that the other can mostly be ruled out.
void SphereTree::search(std::size_t branch, Search& state) const {
  if (const int index = branches_[branch].triangle; index >= 0) {
    const Triangle& triangle = surface_.triangles[index];
    const Vector3d weights = shapes::closest_on_triangle(state.point, triangle, surface_.vertices);
    if (const double distance_m =
            (state.point - shapes::point_on(triangle, weights).of(surface_.vertices)).norm();
        distance_m < state.distance_m) {
      state = {state.point, distance_m, index, weights};
    }
    return;
  }
  const auto with_gap = [&](std::size_t half) {
    return std::pair((state.point - branches_[half].bound.centre).norm() - branches_[half].bound.radius_m,
                     half);
  };
  const auto [nearer, farther] = std::minmax({with_gap(branch + 1), with_gap(branches_[branch].second_half)});
  for (const auto& [gap_m, half] : {nearer, farther}) {
    if (gap_m < state.distance_m) {
      search(half, state);
    }
  }
}

SphereTree::Nearest SphereTree::nearest_to(const Vector3d& point) const {
  Search found{point};
  search(0, found);
  const Triangle& triangle = surface_.triangles[found.triangle];
  const auto [distance_m, normal] =
      shapes::gap_to(point, triangle, found.weights, surface_.vertices, normals_);
  return {point - distance_m * normal, normal, distance_m};
}

}  // namespace limber::control
