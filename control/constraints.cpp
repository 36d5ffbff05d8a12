#include "control/constraints.hpp"

#include <queue>
#include <set>

#include "control/task.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::control {
namespace {

using Eigen::Vector3d;

/// Over a surface a way may skip two vertices, or it would zigzag along the edges.
std::vector<std::set<int>> within_a_stride(const Mesh& shape) {
  std::vector<std::set<int>> adjacent(shape.vertices.cols());
  for (const auto& [a, b] : shapes::links_of(shape)) {
    adjacent[a].insert(b);
    adjacent[b].insert(a);
  }
  std::vector<std::set<int>> near = adjacent;
  for (int skip = 0; skip < (shape.triangles.empty() ? 0 : 2); ++skip) {
    for (std::set<int>& reached : near) {
      for (const int vertex : std::vector(reached.begin(), reached.end())) {
        reached.insert(adjacent[vertex].begin(), adjacent[vertex].end());
      }
    }
  }
  return near;
}

/// From one vertex to all others, by Dijkstra's method.
struct ShortestWays {
  ShortestWays(const Points& vertices, const std::vector<std::set<int>>& near, int source)
      : lengths_m(Eigen::ArrayXd::Constant(vertices.cols(), HUGE_VAL)), before(vertices.cols(), -1) {
    lengths_m[source] = 0;
    std::priority_queue<std::pair<double, int>> nearest;
    for (nearest.emplace(0, source); !nearest.empty();) {
      const int from = nearest.top().second;
      nearest.pop();
      for (const int to : near[from]) {
        if (const double length_m = lengths_m[from] + shapes::span_of({from, to}, vertices).norm();
            length_m < lengths_m[to]) {
          lengths_m[to] = length_m;
          before[to] = from;
          nearest.emplace(-length_m, to);
        }
      }
    }
  }

  [[nodiscard]] std::vector<int> way_to(int vertex) const {
    std::vector<int> way;
    for (; vertex >= 0; vertex = before[vertex]) {
      way.push_back(vertex);
    }
    return way;
  }

  Eigen::ArrayXd lengths_m;
  std::vector<int> before;
};

int nearest_vertex(const Vector3d& point, const Mesh& shape) {
  return std::ranges::max(shapes::closest_on_mesh(point, shape).at, {}, &shapes::Stencil::Term::weight).index;
}

double length_along(const std::vector<int>& way, const Points& vertices) {
  double length_m = 0;
  for (std::size_t i = 1; i < way.size(); ++i) {
    length_m += shapes::span_of({way[i - 1], way[i]}, vertices).norm();
  }
  return length_m;
}

}  // namespace

Constraints::Constraints(const Task& task)
    : obstacles_(task.setup.world.obstacles.begin(), task.setup.world.obstacles.end()),
      clearance_m_(task.limits.clearance_m),
      size_m_(shapes::diagonal_of(task.setup.shape.vertices)),
      start_(positions_of(task.setup.handling.grippers)) {
  const std::vector<Gripper>& grippers = task.setup.handling.grippers;
  for (int i = 0; i < std::ssize(grippers); ++i) {
    if (const auto ball = task.limits.reach.find(grippers[i].id); ball != task.limits.reach.end()) {
      distance_limits_.push_back({Hindrance::reach, i, ball->second.centre, ball->second.radius_m});
    }
  }
  tie_up(task);
  for (const Margin& margin : margins_of(start_)) {
    allowances_m_.push_back(std::max(-margin.distance_m, 0.0));
  }
}

/// From each gripper a geodesic runs to each other, to each pinned region, and to the object's far end.
void Constraints::tie_up(const Task& task) {
  const Mesh& shape = task.setup.shape;
  const Mesh relaxed = relaxed_setup(task).shape;
  const auto near = within_a_stride(shape);
  const Points grippers = positions_of(task.setup.handling.grippers);
  for (int i = 0; i < grippers.cols(); ++i) {
    const int held = nearest_vertex(grippers.col(i), shape);
    const ShortestWays ways(relaxed.vertices, near, held);
    const auto add_geodesic = [&](int end) {
      const std::vector<int> way = ways.way_to(end);
      return geodesics_
          .emplace_back(GeodesicLimit{way, std::max((1 + task.limits.stretch) * ways.lengths_m[end],
                                                    length_along(way, shape.vertices))})
          .longest_m;
    };
    // A gripper is not right on its vertex: it may be farther along the geodesic, or less far.
    const auto beyond_m = [&](const Vector3d& gripper, const std::vector<int>& way) {
      return way.size() < 2 ? (gripper - shape.vertices.col(way[0])).norm()
                            : (gripper - shape.vertices.col(way[0]))
                                  .dot(shapes::span_of({way[1], way[0]}, shape.vertices).normalized());
    };
    const auto length_to = [&](int end) {
      std::vector<int> way = ways.way_to(end);
      std::ranges::reverse(way);
      return add_geodesic(end) + beyond_m(grippers.col(i), way);
    };
    for (int other = 0; other < i; ++other) {
      const int end = nearest_vertex(grippers.col(other), shape);
      distance_limits_.push_back(
          {Hindrance::stretch, i, other, length_to(end) + beyond_m(grippers.col(other), ways.way_to(end))});
    }
    int end = 0;
    for (const Volume& volume : task.setup.world.pinned) {
      const physics::Obstacle region(volume);
      Eigen::ArrayXd lengths_m = ways.lengths_m;
      for (int vertex = 0; vertex < lengths_m.size(); ++vertex) {
        lengths_m[vertex] =
            region.holds(relaxed.vertices.col(vertex), 1e-6 * size_m_) ? lengths_m[vertex] : HUGE_VAL;
      }
      if (std::isfinite(lengths_m.minCoeff(&end))) {
        distance_limits_.push_back(
            {Hindrance::stretch, i, Vector3d(relaxed.vertices.col(end)), length_to(end)});
      }
    }
    ways.lengths_m.isFinite().select(ways.lengths_m, 0).maxCoeff(&end);
    add_geodesic(end);
  }
}

std::vector<Margin> Constraints::margins_of(const Points& grippers) const {
  std::vector<Margin> margins;
  const auto add = [&](Hindrance cause, double distance_m, double forfeit_m = 0) -> Eigen::VectorXd& {
    const double allowance_m =
        allowances_m_.empty() ? 0 : std::max(allowances_m_[margins.size()] - forfeit_m, 0.0);
    return margins
        .emplace_back(Margin{cause, distance_m + allowance_m, Eigen::VectorXd::Zero(grippers.size())})
        .slope;
  };
  for (const auto& [cause, gripper, end, length_m] : distance_limits_) {
    const int* const other = std::get_if<int>(&end);
    const Vector3d back =
        (other != nullptr ? grippers.col(*other) : std::get<Vector3d>(end)) - grippers.col(gripper);
    Eigen::VectorXd& slope = add(cause, length_m - back.norm());
    slope.segment<3>(3 * gripper) = back.normalized();
    if (other != nullptr) {
      slope.segment<3>(3 * *other) = -back.normalized();
    }
  }
  // A height that was safe at the start is less sure farther along, since the table is known to about this
  // slope.
  constexpr double most_tilt = 0.01;
  const double sight_m = size_m_ + clearance_m_;
  for (const physics::Obstacle& obstacle : obstacles_) {
    for (int gripper = 0; gripper < grippers.cols(); ++gripper) {
      const auto [distance_m, normal] =
          obstacle.gap(grippers.col(gripper), sight_m).value_or(shapes::Gap{sight_m, Vector3d::Zero()});
      const Vector3d way = grippers.col(gripper) - start_.col(gripper);
      add(Hindrance::obstacle, distance_m - clearance_m_, most_tilt * way.cross(normal).norm())
          .segment<3>(3 * gripper) = normal;
    }
  }
  return margins;
}

Points Constraints::kept_within(Points grippers, double caution_m) const {
  constexpr int rounds = 8;
  for (int round = 0; round < rounds && !allowances_m_.empty(); ++round) {
    const Margin worst = std::ranges::min(margins_of(grippers), {}, &Margin::distance_m);
    if (worst.distance_m >= caution_m) {
      break;
    }
    grippers.reshaped() +=
        (caution_m - worst.distance_m) / std::max(worst.slope.squaredNorm(), 1.0) * worst.slope;
  }
  return grippers;
}

Points Constraints::safe_velocities(const Points& grippers, Points velocities, double interval_s,
                                    double fastest_m_per_s) const {
  constexpr int most_halvings = 8;
  constexpr double rounding_m = 1e-10;
  const auto capped = [&](const Points& wanted) -> Points {
    return wanted * std::min(fastest_m_per_s / wanted.colwise().norm().maxCoeff(), 1.0);
  };
  const std::vector<Margin> before = margins_of(grippers);
  const auto is_kept = [](const Margin& next, const Margin& now) {
    return next.distance_m >= std::min(now.distance_m, 0.0) - rounding_m;
  };
  velocities = capped(velocities);
  for (int halving = 0; halving < most_halvings; ++halving, velocities /= 2) {
    Points kept = capped((kept_within(grippers + interval_s * velocities, 0) - grippers) / interval_s);
    if (std::ranges::equal(margins_of(grippers + interval_s * kept), before, is_kept)) {
      return kept;
    }
  }
  return 0 * velocities;
}

Eigen::VectorXd Constraints::slack_of(const Points& vertices) const {
  Eigen::VectorXd slack_m(geodesics_.size());
  std::ranges::transform(geodesics_, slack_m.begin(), [&](const GeodesicLimit& geodesic) {
    return std::min(geodesic.longest_m - length_along(geodesic.vertices, vertices), size_m_);
  });
  return slack_m;
}

}  // namespace limber::control
