#include "trackers/registration.hpp"

#include "core/tune.hpp"

namespace limber {
namespace {

/// Makes neighbours depart from the prediction alike, so that hidden parts follow the seen ones.
Springs coherence_about(const Points& prediction, const std::vector<Coherence>& coherence) {
  std::vector<Spring> springs;
  springs.reserve(coherence.size());
  for (const auto& [difference, slack] : coherence) {
    springs.push_back({difference, difference.of(prediction), in_all_directions(1 / square(slack))});
  }
  return Springs(std::move(springs));
}

Springs gather_matches(Model& model, const View& view, const Round& round) {
  std::vector<Match> matches;
  for (const auto& cue : model.cues) {
    cue->match(view, round, matches);
  }
  for (Match& match : matches) {
    match.at = model.mapping->on_nodes(match.at);
  }
  return Springs(std::move(matches));
}

}  // namespace

Fit Registration::run(Model& model, View& view, const Prediction& prediction, const Energy& pins,
                      const Doubt& doubt) {
  
  const Springs coherence = coherence_about(prediction.position, model.coherence);
  const double last_reach_m =
      TUNE(lastreach, 3) * view.frame().pixel_size_m(std::max(prediction.position.row(2).mean(), 1e-3));
  const double first_reach_m = std::max(doubt.reach_m, last_reach_m);

  Fit fit{prediction.position, {}};
  Springs matches;
  for (int index = 0; index < model.rounds; ++index) {
    const double progress = index / (model.rounds - 1.0);
    const double widening = std::pow(first_reach_m / last_reach_m, 1 - progress);
    matches = gather_matches(model, view, {progress, widening * last_reach_m});
    for (int step = 0; step < model.steps_per_round; ++step) {
      system_.clear();
      matches.linearise(fit.nodes, system_);
      pins.linearise(fit.nodes, system_);
      model.body.elasticity.linearise(fit.nodes, system_);
      system_.set_scale(doubt.trust);
      prediction.cost.linearise(fit.nodes, system_);
      system_.set_scale(
          std::pow(doubt.trust, TUNE(cohtrust, 0.5)) *
          std::pow(widening, TUNE(anneal, 1)));  // Early matches are often wrong, so the model starts stiff.
      coherence.linearise(fit.nodes, system_);
      fit.nodes += system_.solve();
    }
    view.move_to(model.mapping->vertices(fit.nodes));
  }
  system_.clear();
  matches.linearise(fit.nodes, system_);
  fit.pull = -system_.gradient();
  return fit;
}

}  // namespace limber
