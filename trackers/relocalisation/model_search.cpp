#include "trackers/relocalisation/model_search.hpp"

#include "physics/energies/inertia.hpp"
#include "physics/energies/mapped_springs.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/estimation/registration.hpp"

namespace limber::tracking {

using parameters::relocalisation;

bool is_same_place(const Configuration& one, const Points& other_vertices) {
  Mean gap_m;
  for (const int vertex : one.seen) {
    gap_m.add((one.vertices.col(vertex) - other_vertices.col(vertex)).norm());
  }
  return gap_m.value() < relocalisation.same_place_sizes * shapes::diagonal_of(one.vertices);
}

ModelSearch::ModelSearch(const Appraiser& appraiser, const Model& model, const View& view,
                         const Points& nodes, FitQuality quality, Trial trial)
    : appraiser_(&appraiser),
      model_(&model),
      view_(&view),
      quality_(std::move(quality)),
      trial_(std::move(trial)),
      size_m_(shapes::diagonal_of(appraiser.first().vertices)),
      present_{nodes, view.in_loop().vertices, quality_.trusted_vertices()} {}

double ModelSearch::total_cost(const FitQuality& quality) const {
  return appraiser_->cost(quality) + appraiser_->surprise();
}

double ModelSearch::present_cost() const {
  return total_cost(appraiser_->appraised(quality_));  // The sweep may have shown more that it leaves out.
}

std::vector<double> ModelSearch::propose() {
  std::vector<Hypothesis> hypotheses =
      appraiser_->detector().hypotheses(appraiser_->first(), appraiser_->last());
  hypotheses.push_back({&appraiser_->last()});
  std::vector<double> costs;
  for (const Hypothesis& hypothesis : hypotheses) {
    Points& nodes = fits_.emplace_back().nodes = nodes_for(hypothesis);
    costs.push_back(total_cost(
        trial_(nodes, {.trust = 0.05, .reach_m = (hypothesis.anchors.empty() ? 0.07 : 0.03) * size_m_})));
  }
  return costs;
}

std::optional<double> ModelSearch::refine(std::size_t hypothesis) {
  constexpr double least_visible_share = 0.25;
  auto& [nodes, vertices, seen] = fits_[hypothesis];
  static_cast<void>(trial_(nodes, {.trust = 0.1, .reach_m = 0.04 * size_m_}));
  const FitQuality tried = trial_(nodes, {.trust = 0.3, .reach_m = 0.02 * size_m_});
  if (tried.status != Status::tracked || tried.evidence.visible_share <= least_visible_share ||
      tried.evidence.flaws >= parameters::appraisal.worst_flaws) {
    return std::nullopt;
  }
  vertices = view_->in_loop().vertices;
  seen = tried.trusted_vertices();
  const bool comes_free = appraiser_->is_caught(quality_) && !appraiser_->is_contradicted(tried) &&
                          tried.evidence.visible_share > 0.9 * quality_.evidence.visible_share;
  const bool is_open = appraiser_->is_unsettled(quality_) || comes_free;
  return total_cost(tried) + (is_open ? 0 : relocalisation.settled_margin - relocalisation.margin);
}

const Configuration& ModelSearch::fit_of(const Relocaliser::Candidate& candidate) const {
  return candidate.hypothesis ? fits_[*candidate.hypothesis] : present_;
}

std::optional<Points> ModelSearch::winner(const std::vector<Relocaliser::Candidate>& ranking) {
  if (!ranking.front().hypothesis) {
    return std::nullopt;
  }
  const Configuration& best = fit_of(ranking.front());
  if (!appraiser_->is_unsettled(quality_) && std::ssize(best.seen) < best.vertices.cols()) {
    constexpr double about_as_good = 0.1;
    const double cost = ranking.front().cost;
    Configuration& spliced =
        fits_.emplace_back(Configuration{nodes_for(with_hidden_parts_kept(best)), {}, {}});
    if (refine(fits_.size() - 1).value_or(cost + about_as_good) < cost + about_as_good) {
      return spliced.nodes;
    }
  }
  return fit_of(ranking.front()).nodes;
}

std::optional<Rival> ModelSearch::rival(const std::vector<Relocaliser::Candidate>& ranking) const {
  for (const Relocaliser::Candidate& candidate : ranking) {
    const double deficit = candidate.cost - ranking.front().cost;
    if (const Configuration& fit = fit_of(candidate); !Rival::is_decisive(deficit) && !fit.seen.empty() &&
                                                      !is_same_place(fit_of(ranking.front()), fit.vertices)) {
      return Rival{fit.nodes, deficit};
    }
  }
  return std::nullopt;
}

Points ModelSearch::nodes_for(const Hypothesis& hypothesis) const {
  constexpr int steps = 12;
  constexpr double freedom_s = 1;
  constexpr double smoothing = 0.02;
  const physics::Body& body = model_->body;
  const Points start = model_->mapping->moved(hypothesis.configuration->nodes, hypothesis.move);
  Points nodes = start;
  physics::NewtonSystem system(body.node_count(), body.couplings);
  std::vector<Match> anchors = hypothesis.anchors;
  for (int step = 0; step < steps && !anchors.empty(); ++step) {
    system.clear();
    physics::MappedSprings(*model_->mapping, anchors).linearise(nodes, system);
    physics::Inertia(body.mass_kg, nodes, freedom_s).linearise(nodes, system);
    // The body is soft at first, so that a fold or a loop can pass through shapes that it could not take.
    system.set_scale(std::min(1e-3 * std::pow(3, step), 1.0));
    body.elasticity.linearise(nodes, system);
    system.set_scale(smoothing);
    add_coherence(model_->coherence, step == 0 ? Points(nodes - start) : Points::Zero(3, nodes.cols()),
                  system);
    nodes += system.solve();

    const Points vertices = model_->mapping->vertices(nodes);
    for (std::size_t index = 0; index < anchors.size() && 2 * step >= steps; ++index) {
      const auto& [at, target, stiffness, is_absolute] = hypothesis.anchors[index];
      anchors[index].stiffness =
          robust_weight((at.of(vertices) - target).norm(), 2 / std::sqrt(stiffness(0, 0))) * stiffness;
    }
  }
  return nodes;
}

/// A hypothesis lays what is hidden anywhere. Where the nearest seen part has not changed, the present fit
/// knows better.
Hypothesis ModelSearch::with_hidden_parts_kept(const Configuration& found) const {
  constexpr double unchanged_sizes = 0.02;
  const double slack_m = unchanged_sizes * size_m_;
  const Points& present = present_.vertices;
  const Points& first = appraiser_->first().vertices;
  const Points seen = first(Eigen::indexing::all, found.seen);
  Hypothesis spliced{&found};
  for (int vertex = 0; vertex < present.cols() && !found.seen.empty(); ++vertex) {
    const int place = shapes::nearest_column(seen, first.col(vertex));
    const int nearest = found.seen[place];
    const Eigen::Vector3d change = found.vertices.col(nearest) - present.col(nearest);
    spliced.anchors.push_back(
        {{{vertex, 1}},
         change.norm() < slack_m ? Eigen::Vector3d(present.col(vertex) + change) : found.vertices.col(vertex),
         physics::in_all_directions(1 / square(slack_m / 4))});
  }
  return spliced;
}

}  // namespace limber::tracking
