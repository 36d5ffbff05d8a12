#include "trackers/cues/circulation.hpp"

#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {

void CirculationCue::match(const View& view, const Round& /*round*/, std::vector<Match>& matches) {
  constexpr int iterations = 8;
  const double slip_m = 3e-4 * scale_;   // By which the rule is off in a frame.
  const double creep_m = 2e-5 * scale_;  // A move that counts as rest.
  if (last_.size() == 0) {
    return;
  }
  const Points& now = view.in_loop().vertices;
  const auto count = static_cast<int>(now.cols());
  const Points moves = now - last_;
  const Points midway = (now + last_) / 2;
  Points axes(3, count);
  for (int vertex = 0; vertex < count; ++vertex) {
    axes.col(vertex) =
        shapes::span_of({(vertex + count - 1) % count, (vertex + 1) % count}, midway).normalized();
  }
  const Eigen::ArrayXd along = moves.cwiseProduct(axes).colwise().sum();
  // Depth is too noisy to tell a small move.
  const Eigen::ArrayXd across = axes.colwise().cross(normal_).cwiseProduct(moves).colwise().sum();
  double run_m = along.mean();
  for (int iteration = 0; iteration < iterations; ++iteration) {  // Weiszfeld's, for a geometric median.
    const Eigen::ArrayXd weights = ((along - run_m).square() + across.square() + square(creep_m)).rsqrt();
    run_m = (weights * along).sum() / weights.sum();
  }
  for (int vertex = 0; vertex < count; ++vertex) {
    matches.push_back({{{vertex, 1}},
                       now.col(vertex) - run_m * axes.col(vertex),
                       physics::only_along(axes.col(vertex), 1 / (square(slip_m) * count))});
  }
}

}  // namespace limber::tracking
