#include "trackers/estimation/registration.hpp"

#include "physics/energies/mapped_springs.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {
namespace {

constexpr double last_reach_px = 3;  // The model is this close by the last round.
constexpr double still_px = 0.6;

}  // namespace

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
  const double pixel_m = view.frame().pixel_size_m(view.distance_m());
  const double last_reach_m = last_reach_px * pixel_m;
  const double first_reach_m = std::max(search_range.reach_m, last_reach_m);

  Points nodes = prediction.position;
  Stop stop = Stop::converged;
  for (int index = 0; index < model.rounds; ++index) {
    const double progress = index / (model.rounds - 1.0);
    const double widening = std::pow(first_reach_m / last_reach_m, 1 - progress);
    const Round round{progress, widening * last_reach_m};
    matches_.clear();
    match_in_view(model.cues, view, round, matches_);
    secondaries.match(round, matches_);
    for (const auto& prior : model.priors) {
      prior->match(view, round, matches_);
    }
    for (int step = 0; step < model.steps_per_round; ++step) {
      system_.clear();
      physics::MappedSprings(*model.mapping, matches_).linearise(nodes, system_);
      pins.linearise(nodes, system_);
      model.body.elasticity.linearise(nodes, system_);
      system_.set_scale(search_range.trust);
      prediction.cost.linearise(nodes, system_);
      // Early matches are often wrong, so the model starts stiff.
      system_.set_scale(std::sqrt(search_range.trust) * widening);
      add_coherence(model.coherence, nodes - prediction.position, system_);
      stop = system_.factorise() ? Stop::converged : Stop::singular;
      if (stop != Stop::singular) {
        nodes -= system_.response_to(system_.gradient());
      }
    }
    Points vertices = model.mapping->vertices(nodes);
    const bool is_still = shapes::mean_distance(vertices, view.in_loop().vertices) < still_px * pixel_m;
    stop = stop == Stop::converged && !is_still ? Stop::out_of_rounds : stop;
    index += static_cast<int>(is_still && model.may_skip_rounds && index + 2 < model.rounds);
    view.move_to(std::move(vertices));
    secondaries.move_to(view.in_loop().vertices);
  }

  Points force = Points::Zero(3, nodes.cols());
  std::vector<double> residuals;
  residuals.reserve(matches_.size());
  for (const auto& [on_vertices, target, stiffness] : matches_) {
    const Eigen::Vector3d offset = target - on_vertices.of(view.in_loop().vertices);
    residuals.push_back(std::sqrt(std::max(offset.dot(stiffness * offset), 0.0)));
    const shapes::Stencil at = model.mapping->on_nodes(on_vertices);
    const Eigen::Vector3d pull = stiffness * (target - at.of(nodes));
    for (const auto& [node, weight] : at) {
      force.col(node) += weight * pull;
    }
  }
  return {nodes,
          force * (search_range.trust * model.body.mass_kg).cwiseInverse().asDiagonal(),
          matches_,
          std::move(residuals),
          stop == Stop::singular ? nullptr : &system_,
          stop};
}

}  // namespace limber::tracking
