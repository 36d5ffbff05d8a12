#include "trackers/cues/threading.hpp"

#include <limits>
#include <numeric>

#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector3d;

constexpr double most_cost_hidden = 0.95;
constexpr double most_cost_contradicted = 0.8;
constexpr double worst_mean_cost = 0.85;  // A strand that fits no better is not the rope.
constexpr double homeless_cost = 1.5;
constexpr double joint_reward = 2;
constexpr std::size_t fewest_beads = 4;  // A shorter strand fits anywhere.

constexpr int stations_per_segment = 2;

/// The centre line of a strand in space. Depth is smoothed, and taken from the model where there is none.
std::vector<Vector3d> centre_line(const vision::Strand& strand, const View& view) {
  constexpr int window = 3;
  const auto count = static_cast<int>(strand.size());
  std::vector<Vector3d> line;
  for (int i = 0; i < count; ++i) {
    int nearest = 0;
    (view.pixels().colwise() - strand[i].pixel).colwise().squaredNorm().minCoeff(&nearest);
    double weight = 1e-6;
    double sum = weight * view.mesh().vertices(2, nearest);
    for (int j = std::max(i - window, 0); j <= std::min(i + window, count - 1); ++j) {
      const double share = strand[j].depth_m > 0 ? std::pow(0.3, std::abs(j - i)) : 0;
      sum += share * (strand[j].depth_m + view.mesh().radius_m);
      weight += share;
    }
    line.push_back(view.frame().camera.back_project(strand[i].pixel, sum / weight));
  }
  return line;
}

/// Cuts a strand where it passes from one part of the model onto a distant one: the trace took a wrong turn
/// where they touch.
void append_untangled(const vision::Strand& strand, const View& view, std::vector<vision::Strand>& pieces) {
  const Mesh& rope = view.mesh();
  const double spacing_m = shapes::mean_length(rope.segments, rope.vertices);
  const std::vector<Vector3d> line = centre_line(strand, view);
  std::optional<int> last_vertex;
  double travelled_m = 0;
  pieces.emplace_back();
  for (std::size_t i = 0; i < strand.size(); ++i) {
    travelled_m += i > 0 ? (line[i] - line[i - 1]).norm() : 0;
    int vertex = 0;
    const double distance_m =
        std::sqrt((rope.vertices.colwise() - line[i]).colwise().squaredNorm().minCoeff(&vertex));
    if (distance_m < spacing_m + rope.radius_m) {
      if (last_vertex && std::abs(vertex - *last_vertex) > 4 + 2 * travelled_m / spacing_m) {
        pieces.emplace_back();
      }
      last_vertex = vertex;
      travelled_m = 0;
    }
    pieces.back().push_back(strand[i]);
  }
}

/// Where there is more rope than the model has, the strands farthest from it belong to another.
void leave_out_strangers(std::vector<vision::Strand>& strands, const View& view) {
  constexpr double too_much = 1.1;
  constexpr double enough = 0.75;
  const double diameters = shapes::length_of(view.mesh()) / (2 * view.mesh().radius_m);
  const auto share_of = [&](const vision::Strand& strand) {
    return std::accumulate(strand.begin(), strand.end(), 0.0, [&](double sum, const vision::Bead& bead) {
      return sum + bead.length * bead.clarity / diameters;
    });
  };
  double share = 0;
  for (const vision::Strand& strand : strands) {
    share += share_of(strand);
  }
  if (share < too_much) {
    return;
  }
  std::vector<std::pair<double, vision::Strand*>> by_gap;
  for (vision::Strand& strand : strands) {
    Mean gap_m;
    for (const Vector3d& point : centre_line(strand, view)) {
      gap_m.add((view.mesh().vertices.colwise() - point).colwise().norm().minCoeff());
    }
    by_gap.emplace_back(gap_m.value(), &strand);
  }
  std::ranges::sort(by_gap, std::greater());
  const double near_m =
      shapes::mean_length(view.mesh().segments, view.mesh().vertices) + view.mesh().radius_m;
  for (const auto& [gap_m, strand] : by_gap) {
    if (gap_m < near_m || share - share_of(*strand) < enough) {
      return;
    }
    share -= share_of(*strand);
    strand->clear();
  }
}

/// One end of a strand that has been laid along the model.
struct End {
  int station;
  Vector3d point;
  Vector3d heading;  ///< Unit, away from the strand.
};

/// Evenly spaced places along the model, each of which one strand may take.
class Stations {
 public:
  Stations(const View& view, double reach_m)
      : points_(shapes::resample(view.mesh().vertices,
                                 static_cast<int>(view.mesh().segments.size()) * stations_per_segment + 1)),
        spacing_m_(shapes::length_of(view.mesh()) / static_cast<double>(points_.cols() - 1)),
        scale_m_(2 * view.mesh().radius_m + 0.8 * reach_m),
        taken_(points_.cols()) {
    for (const auto& point : points_.colwise()) {
      // A part that is not where it was expected is free to be anywhere.
      const Visibility visibility = view.visibility_of(point);
      most_cost_.push_back(visibility == Visibility::seen     ? 1
                           : visibility == Visibility::hidden ? most_cost_hidden
                                                              : most_cost_contradicted);
    }
  }

  /// Takes the stretch that a centre line fits best, and returns each point's station; nothing if none fits.
  std::vector<double> take(const std::vector<Vector3d>& line) {
    std::vector<double> along{0};
    for (std::size_t i = 1; i < line.size(); ++i) {
      along.push_back(along.back() + (line[i] - line[i - 1]).norm() / spacing_m_);
    }
    const int span = nearest_int(along.back());
    const auto last = static_cast<int>(points_.cols()) - 1;
    const int overhang = std::max(span - last, 0) + span / 4;
    // A strand that is much of the rope can only be the rope, however far away it is.
    double least = static_cast<double>(line.size()) * (span > last / 2 ? 1.5 : worst_mean_cost);
    End front{0, line.front(), (line.front() - line[2]).normalized()};
    End back{0, line.back(), (line.back() - line[line.size() - 3]).normalized()};
    std::vector<double> best;
    for (const int way : {1, -1}) {
      for (int first = -overhang; first + span <= last + overhang; ++first) {
        const int start = way > 0 ? first : first + span;
        front.station = start;
        back.station = start + way * span;
        double cost = joint_cost(front, -way) + joint_cost(back, way);
        for (std::size_t i = 0; i < line.size() && cost < least; ++i) {
          cost += point_cost(line[i], start + way * nearest_int(along[i]));
        }
        if (cost < least) {
          least = cost;
          best.resize(line.size());
          std::ranges::transform(along, best.begin(),
                                 [&](double distance) { return start + way * distance; });
        }
      }
    }
    if (!best.empty()) {
      const auto [from, to] = std::minmax(best.front(), best.back());
      for (int station = std::max(nearest_int(from) + 1, 0); station < std::min(nearest_int(to), last + 1);
           ++station) {
        taken_[station] = true;
      }
      ends_.push_back({nearest_int(best.front()), front.point, front.heading});
      ends_.push_back({nearest_int(best.back()), back.point, back.heading});
    }
    return best;
  }

 private:
  /// Up to 1 for a point that is far from its station, and more for one that has none.
  [[nodiscard]] double point_cost(const Vector3d& point, int station) const {
    if (station < 0 || station >= points_.cols() || taken_[station]) {
      return homeless_cost;
    }
    const double distance = (points_.col(station) - point).norm();
    return most_cost_[station] * distance / (distance + scale_m_);
  }

  /// The next strand, going `way`, must be within reach of the rope between; and if it is close, it joins on
  /// straight.
  [[nodiscard]] double joint_cost(const End& end, int way) const {
    const End* next = nullptr;
    for (const End& other : ends_) {
      if (way * (other.station - end.station) > -stations_per_segment &&
          (next == nullptr || way * other.station < way * next->station)) {
        next = &other;
      }
    }
    if (next == nullptr) {
      return 0;
    }
    const double gap_m = (next->point - end.point).norm();
    const double slack_m = way * (next->station - end.station) * spacing_m_ - gap_m;
    const double tolerance_m = 4 * spacing_m_ + 0.1 * gap_m;
    const double straightness = 2 * (-end.heading.dot(next->heading) - 1) + 1;
    return std::max(-slack_m / tolerance_m - 1, 0.0) * 4 - joint_reward * std::max(straightness, -0.5) *
                                                               robust_weight(slack_m, tolerance_m) *
                                                               robust_weight(gap_m, 8 * spacing_m_);
  }

  Points points_;
  double spacing_m_;
  double scale_m_;
  std::vector<double> most_cost_;
  std::vector<bool> taken_;
  std::vector<End> ends_;  ///< Of the strands laid so far.
};

}  // namespace

std::vector<ThreadedBead> thread_strands(const std::vector<vision::Strand>& traced, const View& view,
                                         double reach_m) {
  std::vector<vision::Strand> strands;
  for (const vision::Strand& strand : traced) {
    append_untangled(strand, view, strands);
  }
  leave_out_strangers(strands, view);
  std::ranges::stable_sort(strands, std::greater(), &vision::Strand::size);
  Stations stations(view, reach_m);
  std::vector<ThreadedBead> beads;
  for (const vision::Strand& strand : strands) {
    const auto places =
        strand.size() < fewest_beads ? std::vector<double>() : stations.take(centre_line(strand, view));
    for (std::size_t i = 0; i < strand.size(); ++i) {
      beads.push_back({strand[i]});
      const double place = places.empty() ? -1 : places[i] / stations_per_segment;
      if (place >= 0 && place < static_cast<double>(view.mesh().segments.size())) {
        beads.back().place = place;
      }
    }
  }
  return beads;
}

}  // namespace limber::tracking
