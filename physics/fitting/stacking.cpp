#include "physics/fitting/stacking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limber/error.hpp>
#include <set>

namespace limber::physics {
namespace {

/// Where `from`, which rises, has that value, the value of `to`. It is infinite past the end.
double interpolated(const Eigen::VectorXd& from, const Eigen::VectorXd& to, double value) {
  const auto next = std::lower_bound(from.begin() + 1, from.end(), value * (1 - 1e-9)) - from.begin();
  return next == from.size() || std::isinf(from[next])
             ? HUGE_VAL
             : std::lerp(to[next - 1], to[next], (value - from[next - 1]) / (from[next] - from[next - 1]));
}

class StackSearch {
 public:
  StackSearch(const std::vector<LoadCurve>& materials, int layers, const LoadCurve& wanted)
      : wanted_(wanted.rightCols(wanted.cols() - 1)), layers_(materials.size()) {
    std::set<double> bends;
    for (const LoadCurve& curve : materials) {
      bends.insert(curve.row(1).begin(), curve.row(1).end());
    }
    stresses_.resize(std::ssize(bends));
    std::ranges::copy(bends, stresses_.begin());
    for (const LoadCurve& curve : materials) {
      const Eigen::VectorXd strains = curve.row(0) / layers;
      const Eigen::VectorXd stresses = curve.row(1);
      layer_strains_.emplace_back(
          stresses_.unaryExpr([&](double stress) { return interpolated(stresses, strains, stress); }));
    }
    add_layers(0, layers, Eigen::VectorXd::Zero(stresses_.size()));
  }

  [[nodiscard]] const Stack& best() const { return best_; }

 private:
  /// Tries every way to share out what is `left` among the materials from this one on.
  void add_layers(std::size_t material, int left, const Eigen::VectorXd& strains) {
    if (material == layers_.size()) {
      const Eigen::VectorXd stresses = wanted_.row(0).transpose().unaryExpr(
          [&](double strain) { return interpolated(strains, stresses_, strain); });
      const double error = (stresses.array() / wanted_.row(1).transpose().array() - 1).abs().maxCoeff();
      if (error < best_.error) {
        best_ = {layers_, stresses, error};
      }
      return;
    }
    for (int count = material + 1 == layers_.size() ? left : 0; count <= left; ++count) {
      layers_[material] = count;
      add_layers(material + 1, left - count,
                 count == 0 ? strains : strains + count * layer_strains_[material]);
    }
  }

  LoadCurve wanted_;
  std::vector<int> layers_;
  Eigen::VectorXd stresses_;  ///< At which any material's curve bends,
  std::vector<Eigen::VectorXd>
      layer_strains_;  ///< and what one layer of each adds to the stack's strain there.
  Stack best_{{}, {}, HUGE_VAL};
};

}  // namespace

Stack best_stack(const std::vector<LoadCurve>& materials, int layers, const LoadCurve& wanted) {
  constexpr double most_work = 1e9;  // Stacks times points, which takes a few seconds.
  double stacks = 1;
  auto points = static_cast<double>(wanted.cols());
  for (int count = 0; count < std::ssize(materials); ++count) {
    stacks *= count == 0 ? 1 : (layers + count) / static_cast<double>(count);
    points += static_cast<double>(materials[count].cols());
  }
  if (stacks * points > most_work) {
    throw InputError(fmt::format(
        "{:.3g} stacks times {} points are over the limit of {:g}: give fewer layers, materials or points",
        stacks, points, most_work));
  }
  return StackSearch(materials, layers, wanted).best();
}

}  // namespace limber::physics
