#pragma once

#include <Eigen/Geometry>
#include <limber/shapes/mesh.hpp>
#include <random>

namespace limber::test {

/// Seeded samples that are the same with every standard library.
class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_()) / std::mt19937::max();
  }

  int below(int count) { return static_cast<int>(engine_() % count); }

  /// Each coordinate is within `reach` of zero.
  Points points(Eigen::Index count, double reach = 1) {
    Points result(3, count);
    for (Eigen::Index i = 0; i < result.size(); ++i) {
      result(i) = between(-reach, reach);
    }
    return result;
  }

  Eigen::Vector3d point(double reach = 1) { return points(1, reach); }

  Eigen::Matrix3d rotation() {
    const Eigen::Vector3d axis = point().normalized();
    return Eigen::AngleAxisd(between(0.5, 3), axis).matrix();
  }

 private:
  std::mt19937 engine_;
};

}  // namespace limber::test
