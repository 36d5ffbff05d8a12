#include "trackers/cues/continuity.hpp"

#include "trackers/models/priors.hpp"

namespace limber::tracking {

void ContinuityCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  const Points& vertices = view.in_loop().vertices;
  if (round.is_first()) {
    predicted_ = vertices;
  }
  const double early_stiffening = 4 - 3 * round.progress;
  for (const auto& [difference, slack_m] : coherence_) {
    matches.push_back({difference, difference.of(predicted_),
                       physics::in_all_directions(early_stiffening / square(slack_m))});
  }
  for (const Segment& link : links_) {
    const double length_m = shapes::span_of(link, rest_).norm();
    const Eigen::Vector3d along = shapes::span_of(link, vertices).normalized();
    matches.push_back({{{link[0], -1}, {link[1], 1}},
                       length_m * along,
                       physics::only_along(along, 1 / square(strain_ * length_m))});
  }
}

void ContinuityCue::learn(const View& view) {
  if (rest_.size() > 0) {
    return;
  }
  rest_ = view.in_loop().vertices;
  links_ = shapes::links_of(view.in_loop());
  // Vertices may crowd, as at the pole of a sphere, and such links would be stiff beyond reason.
  const double shortest_m = 0.1 * shapes::mean_length(links_, rest_);
  std::erase_if(links_,
                [&](const Segment& link) { return shapes::span_of(link, rest_).norm() <= shortest_m; });
  coherence_ = coherence_of(view.in_loop(), links_, turn_rad_, bend_rad_);
  std::erase_if(coherence_, [&](const Coherence& each) {
    return !std::ranges::all_of(each.difference, [&](const shapes::Stencil::Term& term) {
      return std::abs(term.weight) * shortest_m < 2;
    });
  });
}

}  // namespace limber::tracking
