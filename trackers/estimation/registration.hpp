#pragma once

#include "trackers/estimation/search_range.hpp"
#include "trackers/observation/secondary_cameras.hpp"

namespace limber::tracking {

/// The summary of a registration. What it points to holds until the next one.
struct Fit {
  Points nodes;
  Points pull;                    ///< The acceleration that the matches give each node.
  std::vector<double> residuals;  ///< Of the last round's absolute matches, each in its own deviations.
  const physics::NewtonSystem* factor =
      nullptr;  ///< Of the Hessian at the last step, unless that is singular.
  const physics::NewtonSystem* memory =
      nullptr;               ///< The part of that Hessian which holds the model to its past.
  bool is_singular = false;  ///< The Hessian was not positive definite, or the gradient not finite.
};

/// Makes neighbours depart from the prediction alike, so that hidden parts follow the seen ones.
void add_coherence(const std::vector<Coherence>& coherence, const Points& departure,
                   physics::NewtonSystem& system);

/// Fits a model to a frame: matches and solves in turn, with a reach that narrows from round to round.
class Registration {
 public:
  explicit Registration(const physics::Body& body)
      : system_(body.node_count(), body.couplings), memory_(system_) {}

  /// The views show the prediction before, and the fit afterwards.
  [[nodiscard]] Fit run(Model& model, View& view, SecondaryCameras& secondaries,
                        const physics::Prediction& prediction, const physics::Energy& pins,
                        const SearchRange& search_range);

 private:
  physics::NewtonSystem system_;
  physics::NewtonSystem memory_;
  std::vector<Match> matches_;  ///< Of the latest round.
};

}  // namespace limber::tracking
