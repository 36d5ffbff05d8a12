#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "physics/solvers/linearisation.hpp"

namespace limber::physics {

/// A function of the nodes' positions that motion tends to lower. It holds no state of the run.
class Energy {
 public:
  virtual ~Energy() = default;

  /// Adds its gradient at `nodes`, and a positive semi-definite stand-in for its Hessian. Returns its value.
  virtual double linearise(const Points& nodes, Linearisation& terms) const = 0;
};

class EnergySum final : public Energy {
 public:
  template <typename Term>
  void add(Term term) {
    terms_.push_back(std::make_shared<const Term>(std::move(term)));
  }

  double linearise(const Points& nodes, Linearisation& terms) const override {
    double sum = 0;
    for (const auto& term : terms_) {
      sum += term->linearise(nodes, terms);
    }
    return sum;
  }

 private:
  std::vector<std::shared_ptr<const Energy>> terms_;
};

}  // namespace limber::physics
