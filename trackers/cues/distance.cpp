#include "trackers/cues/distance.hpp"

#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {

void DistanceCue::match(const View& view, const Round& /*round*/, std::vector<Match>& matches) {
  constexpr double share_of_size = 0.005;
  if (last_.size() == 0 || !view.lacks_depth()) {
    return;
  }
  const double slack_m = share_of_size * shapes::diagonal_of(last_);
  for (int vertex = 0; vertex < last_.cols(); ++vertex) {
    const Eigen::Vector3d before = view.frame().to_camera * Eigen::Vector3d(last_.col(vertex));
    matches.push_back(
        {{{vertex, 1}}, before, physics::only_along(before.normalized(), 1 / square(slack_m)), false});
  }
}

}  // namespace limber::tracking
