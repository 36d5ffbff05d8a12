#pragma once

#include "trackers/doubt.hpp"
#include "trackers/model.hpp"

namespace limber {

struct Fit {
  Points nodes;
  Points pull;  ///< The acceleration that the matches give each node.
};

/// Fits a model to a frame: matches and solves in turn, with a reach that narrows from round to round.
class Registration {
 public:
  explicit Registration(const Body& body) : system_(body.node_count(), body.couplings) {}

  /// The view shows the prediction before, and the fit afterwards.
  [[nodiscard]] Fit run(Model& model, View& view, const Prediction& prediction, const Energy& pins,
                        const Doubt& doubt);

 private:
  void match(Model& model, const View& view, const Round& round);

  NewtonSystem system_;
  std::vector<Match> matches_;  ///< Of the latest round.
};

}  // namespace limber
