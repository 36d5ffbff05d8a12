#include "trackers/cues/table.hpp"

namespace limber::tracking {

void TableCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  const double grip_per_m =
      500 / scale_;  // A slip of its inverse is as unlikely as one deviation of a measurement.
  const double creep_m = 1e-3 * scale_;
  const Mesh& mesh = view.in_loop();
  const double noise_m = view.frame().depth_noise_m(view.distance_m()) + creep_m;
  for (int vertex = 0; vertex < last_.cols(); ++vertex) {
    const Eigen::Vector3d now = mesh.vertices.col(vertex);
    if (const double sunk_m = -noise_m - table_.height_of(now); sunk_m > 0) {
      matches.push_back({{{vertex, 1}},
                         now + sunk_m * table_.normal,
                         physics::only_along(table_.normal, 1 / square(2 * noise_m))});
    }
    if (table_.height_of(last_.col(vertex)) < mesh.radius_m + 3 * noise_m) {
      const Eigen::Vector3d lying =
          last_.col(vertex) -
          std::max(table_.height_of(last_.col(vertex)) - mesh.radius_m - creep_m, 0.0) * table_.normal;
      const double slip_m = (now - lying).norm() + creep_m + 0.1 * (1 - round.progress) * round.reach_m;
      matches.push_back({{{vertex, 1}}, lying, physics::in_all_directions(grip_per_m / slip_m)});
    }
  }
}

}  // namespace limber::tracking
