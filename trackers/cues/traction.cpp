#include "trackers/cues/traction.hpp"

#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {

void TractionCue::find_lying(const View& view) {
  const double height_m = view.mesh().radius_m + 2 * view.frame().depth_noise_m(view.distance_m());
  const auto count = static_cast<int>(last_.cols());
  lying_.clear();
  for (int vertex = 0; vertex < count; ++vertex) {
    if (table_.height_of(last_.col(vertex)) < height_m &&
        view.visibility_of(view.mesh().vertices.col(vertex)) == Visibility::seen) {
      const Segment around{std::max(vertex - 1, 0), std::min(vertex + 1, count - 1)};
      lying_.push_back({vertex, shapes::span_of(around, last_).normalized()});
    }
  }
}

bool TractionCue::is_pushed(const Points& vertices, int vertex) const {
  constexpr int segments_each_way = 3;
  const int from = std::max(vertex - segments_each_way, 0);
  const int to = std::min(vertex + segments_each_way, static_cast<int>(vertices.cols()) - 1);
  double length_m = 0;
  for (int index = from; index < to; ++index) {
    length_m += shapes::span_of({index, index + 1}, vertices).norm();
  }
  return length_m < (to - from) * spacing_m_;
}

void TractionCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  const double grip_per_m =
      500 / scale_;  // A slip of its inverse is as unlikely as one deviation of a measurement.
  const double creep_m = 1e-4 * scale_;
  // What moves sideways has no static friction left. Nor has any of it, if most of it does.
  constexpr double own_sliding_px = 0.15;
  constexpr double common_sliding_px = 0.7;
  if (round.is_first()) {
    find_lying(view);
  }
  const Points& vertices = view.in_loop().vertices;
  const double pixel_m = view.frame().pixel_size_m(view.distance_m());
  const auto sideways_px = [&](const Lying& part) {
    const Eigen::Vector3d move = vertices.col(part.vertex) - last_.col(part.vertex);
    return std::abs(move.dot(part.axis.cross(table_.normal))) / pixel_m;
  };
  std::vector<double> all_px(lying_.size());
  std::ranges::transform(lying_, all_px.begin(), sideways_px);
  const double calm = robust_weight(quantile(all_px, 0.4), common_sliding_px);
  for (const Lying& part : lying_) {
    if (const auto& [vertex, axis] = part; is_pushed(vertices, vertex)) {
      const double grip = grip_per_m * calm * robust_weight(sideways_px(part), own_sliding_px);
      const double slip_m = std::abs(axis.dot(vertices.col(vertex) - last_.col(vertex))) + creep_m +
                            0.1 * (1 - round.progress) * round.reach_m;
      matches.push_back({{{vertex, 1}}, last_.col(vertex), physics::only_along(axis, grip / slip_m)});
    }
  }
}

}  // namespace limber::tracking
