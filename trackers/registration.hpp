#pragma once

#include "trackers/model.hpp"

namespace limber {

/// How far to believe a prediction.
struct Doubt {
  double trust = 1;    ///< Scales the cost of leaving it.
  double reach_m = 0;  ///< How far from it the object may be.
};

struct Fit {
  Points nodes;
  Points pull;  ///< The force of the matches on each node.
};

/// Fits a model to a frame: matches and solves in turn, with a reach that narrows from round to round.
class Registration {
 public:
  explicit Registration(const Body& body) : system_(body.node_count(), body.couplings) {}

  /// The view shows the prediction before, and the fit afterwards.
  [[nodiscard]] Fit run(Model& model, View& view, const Prediction& prediction, const Energy& pins,
                        const Doubt& doubt);

 private:
  NewtonSystem system_;
};

}  // namespace limber
