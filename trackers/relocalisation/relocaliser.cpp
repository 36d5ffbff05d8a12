#include "trackers/relocalisation/relocaliser.hpp"

#include <numeric>

#include "core/archive.hpp"
#include "trackers/estimation/parameters.hpp"

namespace limber::tracking {

using parameters::relocalisation;

/// A search takes as long as many frames, so it is repeated at once only if there is something new to see.
bool Relocaliser::is_due(double amount, bool is_on_probation) {
  constexpr double noticed_change = 0.2;
  const int longest_pause = relocalisation.longest_pause / (is_on_probation ? 4 : 1);
  const bool is_new = std::abs(amount - amount_) > noticed_change * std::max(amount_, 0.5);
  if (amount < relocalisation.least_amount || (!is_new && waited_ < std::min(pause_, longest_pause))) {
    amount_ = amount < relocalisation.least_amount ? amount : amount_;
    return false;
  }
  pause_ = is_new ? 1 : std::min(2 * pause_ + 1, 2 * longest_pause);
  waited_ = 0;
  amount_ = amount;
  return true;
}

std::vector<Relocaliser::Candidate> Relocaliser::rank(Search& search, bool is_on_probation) {
  constexpr std::size_t most_finalists = 2;
  if (!is_due(search.sweep(), is_on_probation)) {
    return {{}};
  }
  std::vector<Candidate> ranking{{search.present_cost() - relocalisation.margin, {}}};
  const std::vector<double> costs = search.propose();
  std::vector<std::size_t> finalists(costs.size());
  std::iota(finalists.begin(), finalists.end(), 0);
  std::ranges::stable_sort(finalists, {}, [&](std::size_t hypothesis) { return costs[hypothesis]; });
  finalists.resize(std::min(finalists.size(), most_finalists));
  for (const std::size_t hypothesis : finalists) {
    if (const std::optional<double> cost = search.refine(hypothesis)) {
      ranking.push_back({*cost, hypothesis});
    }
  }
  std::ranges::stable_sort(ranking, {}, &Candidate::cost);
  pause_ = ranking.front().hypothesis ? 1 : pause_;
  return ranking;
}

void Relocaliser::advance() {
  waited_ = std::min(waited_, pause_) + 1;
}

void Relocaliser::serialise(const Archive& archive) {
  archive.hint("pause", pause_);
  archive.hint("waited", waited_);
  archive.hint("amount", amount_);
}

}  // namespace limber::tracking
