#pragma once

#include <array>
#include <cassert>
#include <initializer_list>
#include <limber/shapes/mesh.hpp>

namespace limber::shapes {

/// A weighted sum of a few points. With weights that add up to one it names a material point; with weights
/// that add up to zero it is a difference, such as a curvature or the gap between two parts.
class Stencil {
 public:
  static constexpr int capacity = 12;  // A point of a triangle whose corners lie in three tetrahedra.

  struct Term {
    int index;
    double weight;
  };

  Stencil() = default;
  Stencil(std::initializer_list<Term> terms) {
    for (const Term& term : terms) {
      add(term.index, term.weight);
    }
  }

  void add(int index, double weight) {
    for (int i = 0; i < size_; ++i) {
      if (terms_[i].index == index) {
        terms_[i].weight += weight;
        return;
      }
    }
    assert(size_ < capacity);
    terms_[size_++] = {index, weight};
  }

  void add(const Stencil& other, double scale) {
    for (const auto& [index, weight] : other) {
      add(index, scale * weight);
    }
  }

  [[nodiscard]] Eigen::Vector3d of(const Points& points) const {
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (const auto& [index, weight] : *this) {
      sum += weight * points.col(index);
    }
    return sum;
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const Term* begin() const { return terms_.data(); }
  [[nodiscard]] const Term* end() const { return terms_.data() + size_; }

 private:
  std::array<Term, capacity> terms_{};
  int size_ = 0;
};

/// The point a share `along` of the way through a segment.
inline Stencil point_on(const Segment& segment, double along) {
  return {{segment[0], 1 - along}, {segment[1], along}};
}

inline Stencil point_on(const Triangle& triangle, const Eigen::Vector3d& barycentric) {
  return {{triangle[0], barycentric[0]}, {triangle[1], barycentric[1]}, {triangle[2], barycentric[2]}};
}

inline Stencil centre_of(const Triangle& triangle) {
  return point_on(triangle, Eigen::Vector3d::Constant(1.0 / 3));
}

}  // namespace limber::shapes
