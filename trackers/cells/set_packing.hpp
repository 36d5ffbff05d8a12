#pragma once

#include <span>
#include <vector>

namespace limber::cells {

/// Something that may have happened. No two that did can share an item.
struct Hypothesis {
  std::vector<int> items;
  double cost = 0;  ///< The negative log of its odds.
};

struct Packing {
  std::vector<int> chosen;
  std::vector<double> probabilities;  ///< Of each hypothesis, roughly.
};

/// Finds the hypotheses of least cost in all, where an item that none takes has a cost of its own. The linear
/// programme is solved by iterative scaling, with an entropy that falls to nothing (Cuturi 2013), and
/// rounded. Its time is in proportion to the hypotheses.
[[nodiscard]] Packing pack(std::span<const Hypothesis> hypotheses, std::span<const double> costs_if_left);

}  // namespace limber::cells
