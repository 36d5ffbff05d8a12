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
constexpr double unseen_cost = 0.5;  // Of a point on the part that the first frame did not show.
constexpr double joint_reward = 2;
constexpr std::size_t fewest_beads = 4;  // A shorter strand fits anywhere.

constexpr int stations_per_segment = 2;

/// The centre line of a strand in space. Depth is smoothed, and taken from the model where there is none.
std::vector<Vector3d> centre_line(const vision::Strand& strand, const View& view) {
  constexpr int window = 3;
  const auto count = static_cast<int>(strand.size());
  std::vector<Vector3d> line;
  for (int i = 0; i < count; ++i) {
    const int nearest = shapes::nearest_column(view.pixels(), strand[i].pixel);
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

/// Cuts a strand where it passes from one part of the model onto a distant one, or onto another rod: the
/// trace took a wrong turn where they touch.
void append_untangled(const vision::Strand& strand, const std::vector<shapes::Rod>& rods, const View& view,
                      std::vector<vision::Strand>& pieces) {
  const Mesh& rope = view.mesh();
  const double spacing_m = shapes::mean_length(rope.segments, rope.vertices);
  const auto steps_between = [&](int one, int other) {
    // Each rod has the vertices at which its segments end.
    const auto rod_of = [&](int vertex) {
      return std::ranges::find_if(rods, [&](const shapes::Rod& rod) {
        return vertex < rope.segments[rod.first][1] + rod.count - static_cast<int>(rod.is_closed);
      });
    };
    const auto rod = rod_of(one);
    const int steps = std::abs(one - other);
    return rod != rod_of(other) ? std::numeric_limits<int>::max()
           : rod->is_closed     ? std::min(steps, rod->count - steps)
                                : steps;
  };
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
      if (last_vertex && steps_between(vertex, *last_vertex) > 4 + 2 * travelled_m / spacing_m) {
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
  int station = 0;
  Vector3d point;
  Vector3d heading;  ///< Unit, away from the strand.
};

/// Where a strand may lie along a rod.
struct Placement {
  double cost = 0;
  std::vector<double> stations{};  ///< Of each of its points. Empty if it fits nowhere.
  std::array<End, 2> ends{};
};

/// Evenly spaced places along a rod, each of which one strand may take.
class Stations {
 public:
  Stations(const shapes::Rod& rod, const View& view, double reach_m, bool is_whole)
      : rod_(rod),
        is_whole_(is_whole),
        points_(shapes::resample(shapes::path_of(rod, view.mesh()), rod.count * stations_per_segment + 1)),
        last_(rod.count * stations_per_segment),
        spacing_m_(shapes::distances_along(shapes::path_of(rod, view.mesh()))[rod.count] / last_),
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

  [[nodiscard]] const shapes::Rod& rod() const { return rod_; }

  /// The stretch that a centre line fits best, if that is better than `rival`.
  [[nodiscard]] Placement best_for(const std::vector<Vector3d>& line, double rival) const {
    std::vector<double> along{0};
    for (std::size_t i = 1; i < line.size(); ++i) {
      along.push_back(along.back() + (line[i] - line[i - 1]).norm() / spacing_m_);
    }
    const int span = nearest_int(along.back());
    const int overhang = std::max(span - last_, 0) + span / 4;
    Placement best{rival};
    End front{0, line.front(), (line.front() - line[2]).normalized()};
    End back{0, line.back(), (line.back() - line[line.size() - 3]).normalized()};
    for (const int way : {1, -1}) {
      for (int first = rod_.is_closed ? 0 : -overhang;
           rod_.is_closed ? first < last_ : first + span <= last_ + (is_whole_ ? overhang : span * 3 / 4);
           ++first) {
        const int start = way > 0 ? first : first + span;
        front.station = start;
        back.station = start + way * span;
        double cost = joint_cost(front, -way) + joint_cost(back, way);
        for (std::size_t i = 0; i < line.size() && cost < best.cost; ++i) {
          cost += point_cost(line[i], wrapped(start + way * nearest_int(along[i])));
        }
        if (cost < best.cost) {
          best.cost = cost;
          best.ends = {front, back};
          best.stations.resize(line.size());
          std::ranges::transform(along, best.stations.begin(),
                                 [&](double distance) { return start + way * distance; });
        }
      }
    }
    return best;
  }

  void take(const Placement& placement) {
    const auto [from, to] = std::minmax(placement.ends[0].station, placement.ends[1].station);
    for (int station = from + 1; station < to; ++station) {
      if (const int own = wrapped(station); own >= 0 && own <= last_) {
        taken_[own] = true;
      }
    }
    for (End end : placement.ends) {
      for (int lap = rod_.is_closed ? -1 : 0, first = end.station; lap <= (rod_.is_closed ? 1 : 0); ++lap) {
        end.station = first + lap * last_;
        ends_.push_back(end);
      }
    }
  }

 private:
  [[nodiscard]] int wrapped(int station) const {
    return rod_.is_closed ? (station + last_) % last_ : station;
  }

  /// Up to 1 for a point that is far from its station, and more for one that has none.
  [[nodiscard]] double point_cost(const Vector3d& point, int station) const {
    if (station > last_ && !is_whole_) {
      return unseen_cost;
    }
    if (station < 0 || station > last_ || taken_[station]) {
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

  shapes::Rod rod_;
  bool is_whole_;
  Points points_;
  int last_;
  double spacing_m_;
  double scale_m_;
  std::vector<double> most_cost_;
  std::vector<bool> taken_;
  std::vector<End> ends_;  ///< Of the strands laid so far.
};

}  // namespace

std::vector<ThreadedBead> thread_strands(const std::vector<vision::Strand>& traced, const View& view,
                                         double reach_m, bool is_whole) {
  const std::vector<shapes::Rod> rods = shapes::rods_of(view.mesh().segments);
  std::vector<vision::Strand> strands;
  for (const vision::Strand& strand : traced) {
    append_untangled(strand, rods, view, strands);
  }
  leave_out_strangers(strands, view);
  std::ranges::stable_sort(strands, std::greater(), &vision::Strand::size);
  std::vector<Stations> all_stations;
  all_stations.reserve(rods.size());
  for (const shapes::Rod& rod : rods) {
    all_stations.emplace_back(rod, view, reach_m, is_whole);
  }
  std::vector<ThreadedBead> beads;
  for (const vision::Strand& strand : strands) {
    Placement best;
    Stations* chosen = nullptr;
    if (strand.size() >= fewest_beads) {
      const std::vector<Vector3d> line = centre_line(strand, view);
      // A strand that is much of the rope can only be the rope, however far away it is.
      const bool is_much =
          2 * shapes::distances_along(shapes::to_points(line)).maxCoeff() > shapes::length_of(view.mesh());
      best.cost = static_cast<double>(line.size()) * (is_much ? homeless_cost : worst_mean_cost);
      for (Stations& stations : all_stations) {
        if (Placement placement = stations.best_for(line, best.cost); !placement.stations.empty()) {
          best = std::move(placement);
          chosen = &stations;
        }
      }
    }
    for (std::size_t i = 0; i < strand.size(); ++i) {
      beads.push_back({strand[i]});
      if (chosen != nullptr) {
        const shapes::Rod& rod = chosen->rod();
        if (const double place = best.stations[i] / stations_per_segment;
            rod.is_closed || (place >= 0 && place < rod.count)) {
          beads.back() = {strand[i], rod, place};
        }
      }
    }
    if (chosen != nullptr) {
      chosen->take(best);
    }
  }
  return beads;
}

}  // namespace limber::tracking
