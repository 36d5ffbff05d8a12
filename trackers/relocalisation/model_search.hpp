#pragma once

#include <functional>

#include "trackers/relocalisation/relocaliser.hpp"
#include "trackers/relocalisation/rival.hpp"
#include "trackers/status/appraiser.hpp"

namespace limber::tracking {

/// The search for a model with nodes. It spoils the view.
class ModelSearch final : public Search {
 public:
  /// Fits the model to the frame from the given nodes, which it changes. The view then shows that fit.
  using Trial = std::function<FitQuality(Points& nodes, const SearchRange& search_range)>;

  /// The view shows the model at `nodes`, with that quality.
  ModelSearch(const Appraiser& appraiser, const Model& model, const View& view, const Points& nodes,
              FitQuality quality, Trial trial);

  double sweep() override { return appraiser_->detector().sweep(*view_); }
  [[nodiscard]] double present_cost() const override;
  std::vector<double> propose() override;
  std::optional<double> refine(std::size_t hypothesis) override;

  /// The nodes of the best, unless that is the present fit.
  [[nodiscard]] std::optional<Points> winner(const std::vector<Relocaliser::Candidate>& ranking);

  /// The next best that is somewhere else, unless that is beaten.
  [[nodiscard]] std::optional<Rival> rival(const std::vector<Relocaliser::Candidate>& ranking) const;

 private:
  [[nodiscard]] double total_cost(const FitQuality& quality) const;
  [[nodiscard]] const Configuration& fit_of(const Relocaliser::Candidate& candidate) const;
  [[nodiscard]] Points nodes_for(const Hypothesis& hypothesis) const;
  [[nodiscard]] Hypothesis with_hidden_parts_kept(const Configuration& found) const;

  const Appraiser* appraiser_;
  const Model* model_;
  const View* view_;
  FitQuality quality_;
  Trial trial_;
  double size_m_;
  Configuration present_;
  std::vector<Configuration> fits_;  ///< Of each hypothesis.
};

/// Whether two fits of an object are one, by the vertices that the first shows.
[[nodiscard]] bool is_same_place(const Configuration& one, const Points& other_vertices);

}  // namespace limber::tracking
