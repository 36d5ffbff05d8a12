#pragma once

#include "trackers/estimation/search_range.hpp"
#include "trackers/observation/secondary_cameras.hpp"

namespace limber::tracking {

/// Why a registration ended.
enum class Stop {
  converged,      ///< The last round hardly moved the model.
  out_of_rounds,  ///< It was still moving.
  singular,       ///< The Hessian was not positive definite, or the gradient not finite.
};

/// The summary of a registration. What it points to holds until the next one.
struct Fit {
  Points nodes;
  Points pull;                     ///< The acceleration that the matches give each node.
  std::span<const Match> matches;  ///< The absolute ones of the last round,
  std::vector<double> residuals;   ///< and how far each is from being met, in its own deviations.
  const physics::NewtonSystem* factor =
      nullptr;  ///< Of the Hessian at the last step, unless that is singular.
  const physics::NewtonSystem* memory =
      nullptr;  ///< The part of that Hessian which holds the model to its past.
  Stop stop = Stop::converged;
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
