#include "physics/stepping/viscosity.hpp"

#include <algorithm>

namespace limber::physics {

using Eigen::Matrix3d;
using Eigen::Vector3d;

class Viscosity::Recorder final : public Linearisation {
 public:
  Recorder(Viscosity& into, double share) : Linearisation(into.start_.cols()), into_(into), share_(share) {}

  void add(const shapes::Stencil& at, const Vector3d& /*gradient*/, const Matrix3d& hessian) override {
    into_.uneven_.emplace_back(at, share_ * hessian);
  }

  void add(const shapes::Stencil& at, const Vector3d& /*gradient*/, double stiffness) override {
    into_.even_.emplace_back(at, share_ * stiffness);
  }

  void add_scalar(std::span<const Slope> slopes, double /*force*/, double stiffness) override {
    into_.scalars_.emplace_back(std::vector(slopes.begin(), slopes.end()), share_ * stiffness);
  }

  void add_block(int row, int column, const Matrix3d& block) override {
    if (row < column) {
      add_block(column, row, block.transpose());
      return;
    }
    into_.blocks_.resize(into_.start_.cols());
    auto& blocks = into_.blocks_[row];
    blocks.reserve(10);
    auto place = std::ranges::lower_bound(blocks, column, {}, &std::pair<int, Matrix3d>::first);
    if (place == blocks.end() || place->first != column) {
      place = blocks.emplace(place, column, Matrix3d::Zero());
    }
    place->second += share_ * block;
  }

  [[nodiscard]] bool takes_hessian() const override { return true; }

 private:
  Viscosity& into_;
  double share_;
};

Viscosity::Viscosity(const Energy& elasticity, const Points& start, double share) : start_(start) {
  if (share > 0) {
    Recorder recorder(*this, share);
    elasticity.linearise(start, recorder);
  }
}

double Viscosity::linearise(const Points& nodes, Linearisation& terms) const {
  const Points move = nodes - start_;
  double work = 0;
  const auto add_all = [&](const auto& list) {
    for (const auto& [at, stiffness] : list) {
      const Vector3d change = at.of(move);
      terms.add(at, stiffness * change, stiffness);
      work += change.dot(stiffness * change);
    }
  };
  add_all(even_);
  add_all(uneven_);
  for (const auto& [slopes, stiffness] : scalars_) {
    double change = 0;
    for (const auto& [node, direction] : slopes) {
      change += direction.dot(move.col(node));
    }
    terms.add_scalar(slopes, stiffness * change, stiffness);
    work += stiffness * change * change;
  }
  const bool takes_hessian = terms.takes_hessian();
  for (int row = 0; row < std::ssize(blocks_); ++row) {
    for (const auto& [column, block] : blocks_[row]) {
      const Vector3d force = block * move.col(column);
      terms.add_gradient(row, force);
      work += (column == row ? 1 : 2) * force.dot(move.col(row));
      if (column != row) {
        terms.add_gradient(column, block.transpose() * move.col(row));
      }
      if (takes_hessian) {
        terms.add_block(row, column, block);
      }
    }
  }
  return work / 2;
}

}  // namespace limber::physics
