#include "trackers/cells/event_costs.hpp"

#include "core/archive.hpp"
#include "core/numbers.hpp"

namespace limber::cells {
namespace {

/// Negative log odds, for one cell in one frame. Sizes and contrasts are logarithms too.
constexpr struct Priors {
  double division = 3.5;         ///< Of a grown cell that shows no sign: a cycle takes some tens of frames.
  double condensed = -4;         ///< For one that has shrunk or brightened by a factor of 3.
  double unusual = 4;            ///< For one that has not, in a culture whose mothers do.
  double unripe = 10;            ///< For each unit of size that it lacks,
  double most_unripe = 5;        ///< up to this.
  double cut = 3;                ///< At the frame's edge, two that come in together pass for daughters.
  double budding = 9;            ///< Into equal parts;
  double per_inequality = -4.5;  ///< and for each unit of size by which the bud is the smaller.
  double arrival = 8;
  double arrival_at_edge = 4;
  double death_rate = 0.005;
  double leaving_rate = 0.3;  ///< Of a cell whose centre is on the edge.
  double fast_change = 2.5;   ///< For a cell that has no reason to change fast;
  double expected_change = 0.5;
  double sudden_change = 7;  ///< Beyond recognition, as when a spread cell rounds up between two frames.
} priors;

/// Student's t with 4 degrees of freedom, against a flat density over `span`.
double student(double deviation, double sigma, double span, int dimensions = 1) {
  constexpr double freedom = 4;
  return (freedom + dimensions) / 2 * std::log1p(square(deviation / sigma) / freedom) +
         dimensions * std::log(sigma / span);
}

/// Over which the cells of a culture differ in size or contrast.
constexpr double variety = 0.5;

/// From 0 to 1: how far it has shrunk or brightened, as a nucleus that condenses and a cell that rounds up
/// do.
double condensation(const History& cell) {
  constexpr double by_chance = 0.2;
  const double shrinking = (cell.peak_size - cell.last.size) * (1 - cell.last.cut_share);
  return std::clamp(shrinking + std::max(cell.last.contrast - cell.peak_contrast, 0.0) - by_chance, 0.0, 1.0);
}

}  // namespace

void History::move_on(const Candidate& seen) {
  constexpr double support_of_a_frame = 3;
  constexpr double peak_gain = 0.6;  // One frame's size may be that of two cells.
  step_px = (seen.appearance.centre - last.centre) / std::max(missed, 1);
  last = seen.appearance;
  missed = 0;
  support = std::min(support + std::min(seen.weakest_border, support_of_a_frame) - EventCosts::of_shape(last),
                     most_support);
  doubling = seen.inner_border > 0 ? doubling + seen.inner_border : 0;
  if (last.size > peak_size) {
    peak_size = std::lerp(peak_size, last.size, peak_gain);
    peak_contrast = last.contrast;
  }
}

EventCosts::EventCosts(const Grid& grid, std::span<const Candidate> cells) : grid_(grid) {
  std::vector<double> radii_px;
  std::vector<double> sizes;
  for (const Candidate& cell : cells) {
    radii_px.push_back(cell.appearance.radius_px());
    sizes.push_back(cell.appearance.size);
  }
  radius_px_ = quantile(radii_px, 0.5);
  size_ = quantile(sizes, 0.5);
  usual_ = {0.5 * radius_px_, 0.1 * radius_px_, 0.15, 0.15};
}

Eigen::Vector3d EventCosts::expected(const History& cell) const {
  return cell.last.centre + persistence_ * cell.step_px;
}

double EventCosts::reach_px(const History& cell) const {
  return 2 * std::max(radius_px_, cell.last.radius_px()) + 4 * usual_[0];
}

EventCosts::Changes EventCosts::changes(const History& cell, const Appearance& next) const {
  // The difference of the axes is about the distance that the material moves (Dowson and Landau 1982).
  return {(next.centre - expected(cell)).norm(), (next.axes - cell.last.axes).norm(),
          std::abs(next.size - cell.last.size), std::abs(next.contrast - cell.last.contrast)};
}

double EventCosts::of_place(double away_px, double sigma_px) const {
  return student(away_px, sigma_px, radius_px_, 2);
}

double EventCosts::of_move(const History& cell, const Appearance& next) const {
  constexpr double newborn = 0.8;  // The size by which it is short of dividing.
  const Changes change = changes(cell, next);
  const auto cost_with = [&](const Changes& sigma) {
    return of_place(change[0], sigma[0] * std::sqrt(1 + cell.missed)) +
           student(change[1], sigma[1], 0.2 * radius_px_, 2) + student(change[2], sigma[2], variety) +
           student(change[3], sigma[3], variety);
  };
  // A cell changes fast just before and after a division, and seems to where the frame's edge cuts it.
  const double cut_share = std::max(cell.last.cut_share, next.cut_share);
  const bool is_changing =
      cut_share > 0 || cell.peak_size < cell.ripe_size - newborn || condensation(cell) > 0;
  const Changes fast = usual_.max(Changes(1.3 * usual_[0], 0.12 * radius_px_, 0.3 + 0.3 * cut_share, 0.25));
  return std::min({cost_with(usual_),
                   cost_with(fast) + (is_changing ? priors.expected_change : priors.fast_change),
                   of_place(change[0], fast[0]) + priors.sudden_change});
}

double EventCosts::of_division(const History& mother, const Appearance& one, const Appearance& other) const {
  constexpr double size_spread = 0.15;  // Of sisters, and of mothers.
  const double condensed = condensation(mother);
  const double unripe = std::max(mother.ripe_size - mother.peak_size - size_spread, 0.0);
  const double cut_share = std::max({mother.last.cut_share, one.cut_share, other.cut_share});
  const double prior = priors.division + priors.condensed * condensed + priors.cut * cut_share +
                       priors.unusual * std::max(usual_condensation_ - condensed, 0.0) +
                       std::min(priors.unripe * unripe, priors.most_unripe) * (1 - condensed);
  // Sisters are alike, add up to their mother, and lie on either side of where she was.
  const double apart_px = (one.centre - other.centre).norm();
  const double both = std::log(std::exp(one.size) + std::exp(other.size));
  const double size_sigma = std::hypot(usual_[2], size_spread);
  return prior +
         of_place(((one.centre + other.centre) / 2 - expected(mother)).norm(),
                  std::hypot(usual_[0], 0.1 * apart_px)) +
         square(apart_px / (2 * radius_px_ + 2 * usual_[0])) / 2 +
         student(both - mother.last.size, size_sigma, variety) +
         student(one.size - other.size, size_sigma + cut_share, variety) +
         student(one.contrast - other.contrast, std::hypot(usual_[3], 0.1), variety) +
         student((one.contrast + other.contrast) / 2 - mother.last.contrast, std::hypot(usual_[3], 0.2),
                 variety);
}

double EventCosts::of_budding(const History& cell, const Appearance& rest, const Appearance& bud) const {
  constexpr double most_inequality = 1.3;
  // Discs touch at 1. What is much nearer is a halo round the other.
  if (const double apart = (rest.centre - bud.centre).norm() / (rest.radius_px() + bud.radius_px());
      apart < 0.55 || apart > 1.2) {
    return HUGE_VAL;
  }
  return std::min(of_move(cell, rest), of_move(cell, joined(rest, bud))) + priors.budding +
         priors.per_inequality * std::min(std::max(rest.size - bud.size, bud.cut_share), most_inequality);
}

double EventCosts::of_end(const History& cell) const {
  const Eigen::Vector3d place = expected(cell);
  const double margin_px =
      std::min({place.x(), place.y(), grid_.size.width - 1 - place.x(), grid_.size.height - 1 - place.y()});
  const double leaving = square(robust_weight(std::max(margin_px, 0.0), 2 * usual_[0]));
  return cell.missed > 0 ? 0 : -std::log(priors.death_rate + priors.leaving_rate * leaving);
}

double EventCosts::of_arrival(const Appearance& cell) const {
  // What comes into view or into being is small at first.
  return (cell.cut_share > 0 ? priors.arrival_at_edge : priors.arrival) -
         std::clamp(size_ - cell.size, 0.0, 2.0) / 2;
}

double EventCosts::of_shape(const Appearance& cell) {
  constexpr double least_summit =
      0.57;  // The middle of a cell is deeper than this, and no piece of a halo is.
  constexpr double per_depth = 20;
  constexpr double per_presence = 25;  // As the odds fall, by `even_presence`.
  return per_depth * std::max(least_summit - cell.summit, 0.0) * (1 - cell.cut_share) +
         per_presence * std::max(even_presence - cell.presence, 0.0);
}

double EventCosts::of_debris(const Appearance& fragment) const {
  constexpr double speck = -3.4;  // The size, against a typical cell's, at which the odds are even.
  constexpr double per_size = 2.5;
  const double odds = std::log(std::clamp(fragment.presence, 0.01, 0.99) / (1.01 - fragment.presence));
  return std::max(
      per_size * (fragment.size + fragment.cut_share - size_ - speck) + odds - of_shape(fragment) / 2, -1.0);
}

History EventCosts::history_of(const Appearance& cell, const History* mother) const {
  constexpr double grown = 0.33;  // The size of a dividing cell against the median, which is half way.
  constexpr double benefit_of_doubt = 0.1;  // A small cell whose past is unknown may have condensed already.
  return {.last = cell,
          .peak_size = cell.size,
          .peak_contrast = cell.contrast,
          .ripe_size = mother != nullptr ? std::max(mother->peak_size, size_)
                                         : std::min(size_, cell.size + benefit_of_doubt) + grown};
}

void EventCosts::learn_division(const History& mother) {
  constexpr double memory = 3;  // In divisions.
  usual_condensation_ += (condensation(mother) - usual_condensation_) / memory;
}

void EventCosts::learn(std::span<const Move> moves) {
  constexpr double longest_memory = 300;  // In moves. The guess that it starts with counts as one.
  // A median of the distance in two dimensions, or of the size of one normal number, in standard deviations.
  const Changes medians(1.18, 1.18, 0.67, 0.67);
  const Changes least(0.05 * radius_px_, 0.03 * radius_px_, 0.04, 0.03);
  const auto count = static_cast<double>(moves.size());
  const double share = count / (count + moves_ + 1);
  moves_ = std::min(moves_ + count, longest_memory);
  double along = 0;
  double squares = 0;
  for (const auto& [cell, next] : moves) {
    const Eigen::Vector3d step_px = next->centre - cell->last.centre;
    const double weight = robust_weight(std::max(step_px.norm(), cell->step_px.norm()), 3 * usual_[0]);
    along += weight * step_px.dot(cell->step_px);
    squares += weight * cell->step_px.squaredNorm();
  }
  persistence_ = squares > 0
                     ? std::lerp(persistence_, std::clamp(along / squares, 0.0, 1.0), std::sqrt(share))
                     : persistence_;
  for (int kind = 0; kind < usual_.size() && !moves.empty(); ++kind) {
    std::vector<double> all;
    std::ranges::transform(moves, std::back_inserter(all),
                           [&](const Move& move) { return changes(*move.first, *move.second)[kind]; });
    usual_[kind] = std::max(std::lerp(usual_[kind], quantile(all, 0.5) / medians[kind], share), least[kind]);
  }
}

void EventCosts::serialise(const Archive& archive) {
  archive.serialise("usual", usual_);
  archive.require((usual_ > 0).all(), "usual");
  archive.serialise("usual_condensation", usual_condensation_);
  archive.serialise("persistence", persistence_);
  archive.serialise("moves", moves_);
  archive.require(moves_ >= 0, "moves");
}

}  // namespace limber::cells
