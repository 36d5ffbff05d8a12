#pragma once

#include <limber/physics/simulator.hpp>

namespace limber::control {

/// A hierarchy of bounding spheres around the triangles of a closed surface. Unlike boxes, they need no
/// refitting as it turns.
class SphereTree {
 public:
  struct Nearest {
    Eigen::Vector3d point;
    Eigen::Vector3d normal;  ///< Outwards, and along the line to the point asked about.
    double distance_m = 0;   ///< Negative inside.
  };

  explicit SphereTree(Mesh surface);

  [[nodiscard]] Nearest nearest_to(const Eigen::Vector3d& point) const;

 private:
  /// Its first half follows it.
  struct Branch {
    Sphere bound;
    int triangle = -1;
    std::size_t second_half = 0;
  };

  struct Search;

  void grow(std::vector<int>::iterator first, std::vector<int>::iterator last);
  void search(std::size_t branch, Search& state) const;

  Mesh surface_;
  Points normals_;
  std::vector<Branch> branches_;
};

}  // namespace limber::control
