#include "trackers/cells/set_packing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace limber::cells {

Packing pack(std::span<const Hypothesis> hypotheses, std::span<const double> costs_if_left) {
  constexpr int hottest = 3;  // Temperatures, as powers of 2. At 0 the shares are probabilities.
  constexpr int coldest = -4;
  constexpr int sweeps = 25;
  constexpr double tiny = 1e-100;  // Keeps a share from vanishing for good.
  std::vector<std::vector<int>> takers(costs_if_left.size());
  std::vector<double> shares;
  std::vector<int> order;
  for (const auto& [items, cost] : hypotheses) {
    double gain = -cost;
    std::ranges::for_each(items, [&](int item) { gain += costs_if_left[item]; });
    if (gain > 0) {
      order.push_back(static_cast<int>(shares.size()));
      std::ranges::for_each(items, [&](int item) { takers[item].push_back(order.back()); });
    }
    shares.push_back(gain > 0 ? std::exp(std::min(gain, 1000.0) / (1 << hottest)) : 0);
  }
  std::vector<double> left(costs_if_left.size(), 1);
  Packing packing;
  for (int temperature = hottest; temperature >= coldest; --temperature) {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (std::size_t item = 0; item < takers.size(); ++item) {
        double sum = left[item];
        std::ranges::for_each(takers[item], [&](int taker) { sum += shares[taker]; });
        left[item] /= sum;
        std::ranges::for_each(takers[item], [&, factor = 1 / sum](int taker) { shares[taker] *= factor; });
      }
    }
    if (temperature == 0) {
      packing.probabilities = shares;
    }
    for (std::vector<double>* const values : {&shares, &left}) {
      std::ranges::for_each(*values, [&](double& value) { value = value * value + tiny; });
    }
  }
  std::ranges::stable_sort(order, std::greater(), [&](int index) { return shares[index]; });
  std::vector<bool> is_taken(costs_if_left.size());
  for (const int index : order) {
    if (std::ranges::none_of(hypotheses[index].items, [&](int item) { return is_taken[item]; })) {
      std::ranges::for_each(hypotheses[index].items, [&](int item) { is_taken[item] = true; });
      packing.chosen.push_back(index);
    }
  }
  return packing;
}

}  // namespace limber::cells
