#include "trackers/relocalisation/hypotheses.hpp"

#include <numbers>
#include <set>

#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {
namespace {

/// For each of `points`, the nearest of `others`.
Points partners_among(const Points& points, const Points& others) {
  return others(Eigen::indexing::all, shapes::nearest_columns(others, points));
}

/// The vertex from which most of the rope still lies at `places`, one after the other, if much of it does.
std::optional<int> unmoved_start(const Points& rope, const Points& places, double spacing_m) {
  constexpr double least_share = 0.2;
  double most = least_share * static_cast<double>(places.cols());
  std::optional<int> best;
  for (int first = 0; first + places.cols() <= rope.cols(); ++first) {
    double unmoved = 0;
    for (int index = 0; index < places.cols(); ++index) {
      unmoved += robust_weight((rope.col(first + index) - places.col(index)).norm(), spacing_m);
    }
    if (unmoved > most) {
      most = unmoved;
      best = first;
    }
  }
  return best;
}

/// The rigid motion that takes points nearest to their partners.
Eigen::Affine3d rigid_motion(const Points& from, const Points& to) {
  const Eigen::Vector3d start = from.rowwise().mean();
  const Eigen::Vector3d end = to.rowwise().mean();
  const Eigen::Matrix3d moments = (to.colwise() - end).lazyProduct((from.colwise() - start).transpose());
  // Of the turns that a line or a flat world leaves open, this takes the least.
  const Eigen::Matrix3d turn =
      shapes::nearest_rotation(moments + (1e-3 * moments.norm() + 1e-30) * Eigen::Matrix3d::Identity());
  return Eigen::Translation3d(end) * turn * Eigen::Translation3d(-start);
}

}  // namespace

std::vector<Hypothesis> rigid_hypotheses(const Configuration& configuration, const Points& cloud,
                                         const Eigen::Vector3d& axis, std::size_t count) {
  constexpr int turns = 12;
  constexpr int rounds = 8;
  constexpr std::size_t most_points = 120;
  constexpr double reluctance = 0.012;  // A half turn must fit better by this share of the size.
  constexpr double alike = 0.1;
  std::vector<Eigen::Vector3d> some;
  for (std::size_t index = 0; index < configuration.seen.size();
       index += configuration.seen.size() / most_points + 1) {
    some.emplace_back(configuration.vertices.col(configuration.seen[index]));
  }
  if (some.empty() || cloud.cols() == 0) {
    return {};
  }
  const Points side = shapes::to_points(some);
  const double size_m = shapes::diagonal_of(side);
  std::vector<std::pair<double, Eigen::Affine3d>> fits;
  for (int turn = 0; turn < turns; ++turn) {
    Eigen::Affine3d move = Eigen::Translation3d(cloud.rowwise().mean()) *
                           Eigen::AngleAxisd(2 * std::numbers::pi * turn / turns, axis) *
                           Eigen::Translation3d(-side.rowwise().mean());
    double gap_m = 0;
    for (int round = 0; round < rounds; ++round) {
      // The cloud may be a part only, so it is what looks for partners.
      const Points moved = shapes::mapped(move, side);
      const Points partners = partners_among(cloud, moved);
      gap_m = shapes::mean_distance(cloud, partners);
      move = rigid_motion(partners, cloud) * move;
    }
    const Points moved = shapes::mapped(move, side);
    gap_m += 0.3 * shapes::mean_distance(moved, partners_among(moved, cloud));
    fits.emplace_back(gap_m + reluctance * size_m * std::sqrt(std::abs(3 - move.linear().trace())) / 2, move);
  }
  std::ranges::stable_sort(fits, {}, [](const auto& fit) { return fit.first; });
  std::vector<Hypothesis> hypotheses;
  for (const auto& fit : fits) {
    const auto is_alike = [&](const Hypothesis& hypothesis) {
      return shapes::mean_distance(shapes::mapped(hypothesis.move, side), shapes::mapped(fit.second, side)) <
             alike * size_m;
    };
    if (hypotheses.size() < count && std::ranges::none_of(hypotheses, is_alike)) {
      hypotheses.push_back({&configuration, fit.second});
    }
  }
  return hypotheses;
}

std::vector<Hypothesis> hypotheses_along(const Configuration& rope, const Points& line, double slack_m) {
  constexpr double nearly_all = 0.92;
  const auto count = static_cast<int>(rope.vertices.cols());
  const auto length_m = [](const Points& points) {
    return shapes::mean_distance(points.leftCols(points.cols() - 1), points.rightCols(points.cols() - 1)) *
           static_cast<double>(points.cols() - 1);
  };
  const double share = length_m(line) / length_m(rope.vertices);
  const int covered = std::clamp(nearest_int(share * (count - 1)) + 1, 2, count);
  const int spare = count - covered;
  Points places = shapes::resample(line, covered);
  std::vector<Hypothesis> hypotheses;
  for (int way = 0; way < 2; ++way, places.rowwise().reverseInPlace()) {
    std::set<int> starts = share > nearly_all ? std::set{spare / 2} : std::set{0, spare / 2, spare};
    const std::optional<int> unmoved =
        unmoved_start(rope.vertices, places, length_m(rope.vertices) / (count - 1));
    if (unmoved) {
      starts.insert(*unmoved);
    }
    for (const int first : starts) {
      std::vector<Match> anchors(covered);
      for (int index = 0; index < covered; ++index) {
        anchors[index] = {
            {{first + index, 1}}, places.col(index), physics::in_all_directions(1 / square(slack_m))};
      }
      hypotheses.push_back(first == unmoved
                               ? Hypothesis{&rope, Eigen::Affine3d::Identity(), std::move(anchors)}
                               : anchored_hypothesis(rope, std::move(anchors)));
    }
  }
  return hypotheses;
}

Hypothesis anchored_hypothesis(const Configuration& configuration, std::vector<Match> anchors) {
  Points from(3, anchors.size());
  Points to(3, anchors.size());
  for (int index = 0; index < from.cols(); ++index) {
    from.col(index) = anchors[index].at.of(configuration.vertices);
    to.col(index) = anchors[index].target;
  }
  return {&configuration, rigid_motion(from, to), std::move(anchors)};
}

}  // namespace limber::tracking
