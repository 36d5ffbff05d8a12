#include "trackers/estimation/registration.hpp"

#include "physics/contact/self_collision.hpp"
#include "physics/energies/mapped_springs.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/estimation/parameters.hpp"

namespace limber::tracking {

void add_coherence(const std::vector<Coherence>& coherence, const Points& departure,
                   physics::NewtonSystem& system) {
  for (const auto& [difference, slack_m] : coherence) {
    const double stiffness = 1 / square(slack_m);
    system.add(difference, stiffness * difference.of(departure), stiffness);
  }
}

Fit Registration::run(Model& model, View& view, SecondaryCameras& secondaries,
                      const physics::Prediction& prediction, const physics::Energy& pins,
                      const SearchRange& search_range) {
  const auto [last_reach_px, still_px, most_steps, most_refits] = parameters::registration;
  const double pixel_m = view.frame().pixel_size_m(view.distance_m());
  const double last_reach_m = last_reach_px * pixel_m;
  const double first_reach_m = std::max(search_range.reach_m, last_reach_m);

  physics::StrandContacts strands(model.body.rest, model.body.thickness_m);
  Points nodes = prediction.position;
  bool is_singular = false;
  std::size_t measured = 0;  // So many matches are absolute, and come first.
  // A longer step has farther to go, and bends the object more.
  const double steps = std::clamp(search_range.steps, 1.0, most_steps);
  const int rounds = nearest_int(model.rounds * std::sqrt(steps));
  for (int index = 0; index < rounds; ++index) {
    const double progress = index / (rounds - 1.0);
    const double widening = std::pow(first_reach_m / last_reach_m, 1 - progress);
    const Round round{progress, widening * last_reach_m};
    const bool is_last = index + 1 == rounds;
    matches_.clear();
    match_in_view(model.cues, view, round, matches_);
    secondaries.match(round, matches_);
    for (const auto& cue : model.plugged_cues) {
      cue->match(view, round, matches_);
    }
    const auto relative =
        is_last ? std::stable_partition(matches_.begin(), matches_.end(), std::mem_fn(&Match::is_absolute))
                : matches_.end();
    measured = relative - matches_.begin();
    for (const auto& prior : model.priors) {
      prior->match(view, round, matches_);
    }
    for (int step = 0; step < model.steps_per_round; ++step) {
      system_.clear();
      system_.set_scale(search_range.trust);
      prediction.cost.linearise(nodes, system_);
      // Early matches are often wrong, so the model starts stiff.
      system_.set_scale(std::sqrt(search_range.trust) * widening / square(steps));
      add_coherence(model.coherence, nodes - prediction.position, system_);
      system_.set_scale(1);
      std::span<const Match> springs = matches_;
      if (is_last && step + 1 == model.steps_per_round) {
        physics::MappedSprings(*model.mapping, springs.subspan(measured)).linearise(nodes, system_);
        memory_ = system_;
        springs = springs.first(measured);
      }
      physics::MappedSprings(*model.mapping, springs).linearise(nodes, system_);
      pins.linearise(nodes, system_);
      model.body.elasticity.linearise(nodes, system_);
      strands.linearise(nodes, system_);
      is_singular = !system_.factorise();
      if (!is_singular) {
        nodes = strands.step(nodes, nodes - system_.response_to(system_.gradient()));
      }
    }
    Points vertices = model.mapping->vertices(nodes);
    const bool is_still = shapes::mean_distance(vertices, view.in_loop().vertices) < still_px * pixel_m;
    index += static_cast<int>(is_still && model.may_skip_rounds && index + 2 < rounds);
    view.move_to(std::move(vertices));
    secondaries.move_to(view.in_loop().vertices);
  }

  Points force = Points::Zero(3, nodes.cols());
  std::vector<double> residuals;
  residuals.reserve(matches_.size());
  for (const auto& [on_vertices, target, stiffness, is_absolute] : matches_) {
    const Eigen::Vector3d offset = target - on_vertices.of(view.in_loop().vertices);
    residuals.push_back(std::sqrt(std::max(offset.dot(stiffness * offset), 0.0)));
    const shapes::Stencil at = model.mapping->on_nodes(on_vertices);
    const Eigen::Vector3d pull = stiffness * (target - at.of(nodes));
    for (const auto& [node, weight] : at) {
      force.col(node) += weight * pull;
    }
  }
  residuals.resize(measured);
  return {nodes,
          force * (search_range.trust * model.body.mass_kg).cwiseInverse().asDiagonal(),
          std::move(residuals),
          &system_,
          &memory_,
          is_singular};
}

}  // namespace limber::tracking
