#include "trackers/cues/smoothness.hpp"

#include "trackers/cues/subsets.hpp"

namespace limber::tracking {

void SmoothStrainCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  constexpr double first_slack = 0.1;  // A change of strain, like the next two.
  constexpr double measuring_slack = 0.03;
  constexpr double last_slack = 2e-4;
  constexpr double overall_share = 0.5;
  const Points& vertices = view.mesh().vertices;
  Eigen::Array2Xd sums = Eigen::Array2Xd::Zero(2, vertices.cols());
  for (const physics::Hinge& hinge : hinges_) {
    const Eigen::Array2d own(hinge.turn.of(vertices).squaredNorm() / 2, 1);
    for (const shapes::Stencil::Term& term : hinge.turn) {
      sums.col(term.index) += own;
    }
  }
  const double share = round.progress / SubsetCue::measured_by;
  const double least = share < 1 ? first_slack * std::pow(measuring_slack / first_slack, share) : last_slack;
  // Where little is seen, little bending is found, so the whole surface has a say too.
  const double overall = overall_share * sums.row(0).sum() / std::max(sums.row(1).sum(), 1.0);
  for (const physics::Hinge& hinge : hinges_) {
    Eigen::Array2d nearby = Eigen::Array2d::Zero();
    for (const shapes::Stencil::Term& term : hinge.turn) {
      nearby += sums.col(term.index);
    }
    matches.push_back({hinge.turn, Eigen::Vector3d::Zero(),
                       physics::in_all_directions(1 / (square(least) + overall + nearby[0] / nearby[1])),
                       false});
  }
}

}  // namespace limber::tracking
