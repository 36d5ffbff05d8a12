#include "trackers/cues/traction.hpp"

#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {

void TractionCue::find_lying(const View& view) {
  const double height_m = view.mesh().radius_m + 2 * view.frame().depth_noise_m(view.distance_m());
  const std::vector<Segment>& segments = view.mesh().segments;
  lying_.clear();
  for (const shapes::Rod& rod : shapes::rods_of(segments)) {
    // A branch shares its first vertex, and a ring has it again as its last.
    for (int place = rod.first > 0 || rod.is_closed ? 1 : 0; place <= rod.count; ++place) {
      const Segment& before = segments[rod.segment(place - 1)];
      const int vertex = before[place > 0 ? 1 : 0];
      if (table_.height_of(last_.col(vertex)) < height_m &&
          view.visibility_of(view.mesh().vertices.col(vertex)) == Visibility::seen) {
        const Segment around{before[0], segments[rod.segment(place)][1]};
        lying_.push_back({vertex, rod, place, shapes::span_of(around, last_).normalized()});
      }
    }
  }
}

bool TractionCue::is_pushed(const Mesh& rope, const Lying& part) const {
  constexpr int segments_each_way = 3;
  double excess_m = 0;
  for (int place = part.place - segments_each_way; place < part.place + segments_each_way; ++place) {
    if (part.rod.is_closed || (place >= 0 && place < part.rod.count)) {
      const Segment& segment = rope.segments[part.rod.segment(place)];
      excess_m += shapes::span_of(segment, rope.vertices).norm() - shapes::span_of(segment, rest_).norm();
    }
  }
  return excess_m < 0;
}

void TractionCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  const double grip_per_m =
      500 / scale_;  // A slip of its inverse is as unlikely as one deviation of a measurement.
  const double creep_m = 1e-4 * scale_;
  // What moves sideways has no static friction left. Nor has any of it, if most of it does.
  constexpr double own_sliding_px = 0.15;
  constexpr double common_sliding_px = 0.7;
  if (last_.size() == 0) {  // The first frame has no slide.
    return;
  }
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
    if (const auto& [vertex, rod, place, axis] = part; is_pushed(view.in_loop(), part)) {
      const double grip = grip_per_m * calm * robust_weight(sideways_px(part), own_sliding_px);
      const double slip_m = std::abs(axis.dot(vertices.col(vertex) - last_.col(vertex))) + creep_m +
                            0.1 * (1 - round.progress) * round.reach_m;
      matches.push_back({{{vertex, 1}}, last_.col(vertex), physics::only_along(axis, grip / slip_m)});
    }
  }
}

}  // namespace limber::tracking
