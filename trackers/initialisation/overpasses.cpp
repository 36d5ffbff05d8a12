#include "trackers/initialisation/overpasses.hpp"

#include <Eigen/LU>

#include "core/numbers.hpp"
#include "shapes/mesh/rods.hpp"
#include "shapes/query/crossings.hpp"

namespace limber::tracking {
namespace {

/// One strand on its way through a crossing.
struct Passage {
  RodSamples* rod;
  int middle;

  /// Calls `visit(sample, steps)` for those up to `reach` steps before and after the middle.
  template <typename Visit>
  void for_each_within(int reach, Visit visit) const {
    const shapes::Rod run{0, static_cast<int>(rod->samples.cols()) - static_cast<int>(rod->is_closed),
                          rod->is_closed};
    for (int steps = -reach; steps <= reach; ++steps) {
      if (run.is_closed || run.segment(middle + steps) == middle + steps) {
        visit(rod->samples.col(run.segment(middle + steps)), steps);
      }
    }
  }

  /// At the middle, on a straight line through the depths round it.
  [[nodiscard]] double depth_m(double width_steps) const {
    Eigen::Matrix2d moments = 1e-9 * Eigen::Matrix2d::Identity();
    Eigen::Vector2d sums = Eigen::Vector2d::Zero();
    for_each_within(nearest_int(2.5 * width_steps), [&](const auto& sample, int steps) {
      const Eigen::Vector2d terms(1, steps);
      const double weight = sample.z() > 0 ? std::exp(-square(steps / width_steps) / 2) : 0;
      moments += weight * terms * terms.transpose();
      sums += weight * sample.z() * terms;
    });
    return (moments.inverse() * sums)[0];
  }
};

}  // namespace

Overpasses order_crossings(std::vector<RodSamples>& rods, double radius_px, double radius_m) {
  Mesh all;
  std::vector<Passage> passages;
  for (RodSamples& rod : rods) {
    const auto first = static_cast<int>(all.vertices.cols());
    const auto count = static_cast<int>(rod.samples.cols());
    all.vertices.conservativeResize(3, first + count);
    all.vertices.rightCols(count) = rod.samples;
    // A branch starts on its stem, and does not cross it there.
    for (int index = first > 0 ? 2 : 0; index + 1 < count; ++index) {
      all.segments.push_back({first + index, first + (rod.is_closed && index + 2 == count ? 0 : index + 1)});
      passages.push_back({&rod, index});
    }
  }
  const double radius_steps = radius_px / (all.vertices.col(1) - all.vertices.col(0)).head<2>().norm();
  std::vector<std::array<Passage, 2>> ordered;  // The upper, and then the lower.
  for (const shapes::SegmentCrossing& crossing :
       shapes::crossings_of(all.segments, all.vertices.topRows<2>())) {
    const auto& [one, other] = std::array{passages[crossing.segments[0]], passages[crossing.segments[1]]};
    const bool is_over = one.depth_m(3 * radius_steps) < other.depth_m(3 * radius_steps);
    ordered.push_back({is_over ? one : other, is_over ? other : one});
  }
  double covered = 0;
  for (const auto& [upper, lower] : ordered) {
    const int reach = nearest_int(6 * radius_steps);
    const double top_m = upper.depth_m(radius_steps);
    lower.for_each_within(reach, [&, &over = upper](auto sample, int steps) {
      double gap_px = std::numeric_limits<double>::infinity();
      over.for_each_within(reach, [&](const auto& other, int /*steps*/) {
        gap_px = std::min(gap_px, (other - sample).template head<2>().norm());
      });
      covered += static_cast<int>(gap_px < radius_px);
      if (gap_px < 1.5 * radius_px + 1) {  // Depth is smeared beyond the upper's outline.
        sample.z() = top_m > 0 && std::abs(steps) < radius_steps ? top_m + 2 * radius_m : 0;
      }
    });
  }
  return {static_cast<int>(ordered.size()), covered / static_cast<double>(all.vertices.cols())};
}

}  // namespace limber::tracking
