#include "trackers/cells/association.hpp"

#include <map>

#include "core/numbers.hpp"
#include "trackers/cells/set_packing.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::cells {
namespace {

constexpr double hopeless = 16;  // A cost above those of an end and an arrival together.

/// Events as hypotheses, whose items are the cells and then the fragments.
class Assignment {
 public:
  /// It starts with an arrival for each candidate.
  Assignment(std::span<const History> cells, std::span<const Candidate> candidates, const EventCosts& costs,
             bool are_sure)
      : cells_(cells), candidates_(candidates), costs_(&costs) {
    std::ranges::transform(cells, std::back_inserter(costs_if_left_),
                           [&](const History& cell) { return costs.of_end(cell); });
    for (int index = 0; const Candidate& candidate : candidates) {
      if (candidate.fragments.size() == 1) {
        costs_if_left_.push_back(are_sure ? hopeless : costs.of_debris(candidate.appearance));
      }
      add({.candidates = {index}}, costs.of_arrival(candidate.appearance));
      by_u_.emplace(candidate.appearance.centre.x(), index++);
    }
  }

  /// The nearest candidates within a cell's reach, the largest first.
  [[nodiscard]] std::vector<int> near(const History& cell) const {
    constexpr std::size_t most = 40;
    const Eigen::Vector3d place = costs_->expected(cell);
    const double reach_px = costs_->reach_px(cell);
    const auto away_px = [&](int index) { return (candidates_[index].appearance.centre - place).norm(); };
    std::vector<int> found;
    std::for_each(by_u_.lower_bound(place.x() - reach_px), by_u_.upper_bound(place.x() + reach_px),
                  [&](const auto& entry) {
                    found.insert(found.end(), away_px(entry.second) < reach_px ? 1 : 0, entry.second);
                  });
    std::ranges::stable_sort(found, {}, away_px);
    found.resize(std::min(found.size(), most));
    std::ranges::stable_sort(found, std::greater(),
                             [&](int index) { return candidates_[index].appearance.size; });
    return found;
  }

  /// The events of a cell come after those of the cells before it.
  void add(Event event, double cost) {
    Hypothesis hypothesis{std::vector(event.cell < 0 ? 0 : 1, event.cell), cost};
    for (const int index : event.candidates) {
      hypothesis.cost += candidates_[index].cost + EventCosts::of_shape(candidates_[index].appearance);
      for (const int fragment : candidates_[index].fragments) {
        hypothesis.items.push_back(static_cast<int>(cells_.size()) + fragment);
      }
    }
    hypotheses_.push_back(std::move(hypothesis));
    events_.push_back(std::move(event));
  }

  [[nodiscard]] std::vector<Event> solve() const {
    const Packing packing = pack(hypotheses_, costs_if_left_);
    std::vector<Event> chosen;
    for (const int index : packing.chosen) {
      Event& event = chosen.emplace_back(events_[index]);
      const auto first = std::ranges::lower_bound(events_, event.cell, {}, &Event::cell);
      const auto end = std::ranges::upper_bound(events_, event.cell, {}, &Event::cell);
      event.probability = 0;
      for (auto other = first; other != end; ++other) {
        event.probability += agree(event, *other) ? packing.probabilities[other - events_.begin()] : 0;
      }
    }
    std::ranges::sort(chosen, {},
                      [](const Event& event) { return std::pair(event.cell, event.candidates[0]); });
    return chosen;
  }

 private:
  /// That a cell has gone to about the same place, whatever becomes of small fragments and buds.
  [[nodiscard]] bool agree(const Event& one, const Event& other) const {
    const auto heirs = [](const Event& event) {
      return std::span(event.candidates).first(event.is_budding ? 1 : event.candidates.size());
    };
    return std::ranges::is_permutation(heirs(one), heirs(other), [&](int own, int rival) {
      const Appearance& cell = candidates_[own].appearance;
      return (candidates_[rival].appearance.centre - cell.centre).norm() < cell.radius_px() / 3;
    });
  }

  std::span<const History> cells_;
  std::span<const Candidate> candidates_;
  const EventCosts* costs_;
  std::vector<double> costs_if_left_;
  std::multimap<double, int> by_u_;
  std::vector<Event> events_;
  std::vector<Hypothesis> hypotheses_;
};

}  // namespace

std::vector<Event> associate(std::span<const History> cells, std::span<const Candidate> candidates,
                             const EventCosts& costs, bool are_sure) {
  Assignment assignment(cells, candidates, costs, are_sure);
  for (int index = 0; const History& cell : cells) {
    const double doubt = std::max(-cell.support, 0.0);
    const std::vector<int> near = assignment.near(cell);
    for (auto one = near.begin(); one != near.end(); ++one) {
      const Candidate& large = candidates[*one];
      if (const double cost =
              costs.of_move(cell, large.appearance) + doubt + (large.inner_border > 0 ? cell.doubling : 0);
          cost < hopeless) {
        assignment.add({index, {*one}}, cost);
      }
      for (auto other = one + 1; other != near.end(); ++other) {
        const Candidate& small = candidates[*other];
        if (std::ranges::find_first_of(large.fragments, small.fragments) != large.fragments.end()) {
          continue;
        }
        const double dividing = costs.of_division(cell, large.appearance, small.appearance);
        const double budding = costs.of_budding(cell, large.appearance, small.appearance);
        if (const double cost = std::min(dividing, budding) + doubt; cost < hopeless) {
          assignment.add({index, {*one, *other}, budding < dividing}, cost);
        }
      }
    }
    ++index;
  }
  return assignment.solve();
}

std::vector<Event> pair_daughters(std::span<const History> cells, std::span<const Candidate> candidates,
                                  const EventCosts& costs) {
  Assignment assignment(cells, candidates, costs, true);
  for (int index = 0; const History& cell : cells) {
    const std::vector<int> near = assignment.near(cell);
    for (auto one = near.begin(); one != near.end(); ++one) {
      for (auto other = one + 1; other != near.end(); ++other) {
        // However unlike a division it looks, it is one. The cost only chooses among them.
        assignment.add(
            {index, {*one, *other}},
            costs.of_division(cell, candidates[*one].appearance, candidates[*other].appearance) / 4);
      }
    }
    ++index;
  }
  return assignment.solve();
}

Eigen::Vector3d stage_jump(const Grid& grid, std::span<const Eigen::Vector3d> expected,
                           std::span<const Eigen::Vector3d> found, double radius_px) {
  constexpr std::size_t most_voters = 100;
  constexpr double fewest_votes = 3;
  const double farthest_px = std::min(grid.size.width, grid.size.height) / 3.0;
  const double bin_px = std::max(radius_px / 3, farthest_px / 100);
  const int half = cvCeil(farthest_px / bin_px);
  cv::Mat1f votes(2 * half + 1, 2 * half + 1, 0.0F);
  double voters = 0;
  for (std::size_t voter = 0; voter < expected.size(); voter += 1 + expected.size() / most_voters, ++voters) {
    for (const Eigen::Vector3d& place : found) {
      if (const Eigen::Vector3d bins = (place - expected[voter]) / bin_px; bins.head<2>().norm() < half) {
        ++votes(half + nearest_int(bins.y()), half + nearest_int(bins.x()));
      }
    }
  }
  const cv::Matx13f kernel(0.7, 1, 0.7);
  cv::sepFilter2D(votes, votes, -1, kernel, kernel);
  double most = 0;
  cv::Point best;
  cv::minMaxLoc(votes, nullptr, &most, nullptr, &best);
  const cv::Scalar chance = cv::mean(votes);
  const bool is_sure = most > 1.5 * votes(half, half) + fewest_votes && most > chance[0] + voters / 3;
  return is_sure ? Eigen::Vector3d(bin_px * (best.x - half), bin_px * (best.y - half), 0)
                 : Eigen::Vector3d::Zero();
}

}  // namespace limber::cells
