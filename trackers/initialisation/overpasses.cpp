#include "trackers/initialisation/overpasses.hpp"

#include <Eigen/LU>

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"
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

  /// The mean square of the change in brightness from sample to sample.
  [[nodiscard]] double roughness(const cv::Mat3b& color, int reach) const {
    Mean change;
    std::optional<double> last;
    for_each_within(reach, [&](const auto& sample, int /*steps*/) {
      if (const cv::Point pixel = vision::nearest_pixel(sample.template head<2>());
          cv::Rect({}, color.size()).contains(pixel)) {
        const double brightness = cv::sum(color(pixel))[0];
        change.add(square(brightness - last.value_or(brightness)));
        last = brightness;
      }
    });
    return change.value();
  }
};

/// The log odds that `one` is on top, by depth. It is then nearer by about half a radius, over the three
/// radii on either side, and its own bends hide half of that.
double odds_by_depth(const Passage& one, const Passage& other, double radius_steps, double radius_m,
                     double noise_m) {
  const double one_m = one.depth_m(3 * radius_steps);
  const double other_m = other.depth_m(3 * radius_steps);
  return radius_m > 0 && one_m > 0 && other_m > 0
             ? radius_m * (other_m - one_m) / (square(noise_m) / 2 + square(radius_m / 4))
             : 0;
}

/// The same by shading: the upper's two outlines cut across the lower. A rope's own stripes count against
/// that, and since a stain may mislead, it never says more than 7 to 1.
double odds_by_shading(const Passage& one, const Passage& other, double radius_steps,
                       const cv::Mat3b& color) {
  const int reach = nearest_int(2 * radius_steps);
  const double usual = one.roughness(color, static_cast<int>(one.rod->samples.cols())) + 1;
  return std::clamp((other.roughness(color, reach) - one.roughness(color, reach)) / (4 * usual), -2.0, 2.0);
}

}  // namespace

Overpasses order_crossings(std::vector<RodSamples>& rods, const vision::Observation& frame, double radius_px,
                           double distance_m) {
  // Without depth the strands lie in one plane, and pass through each other.
  const double radius_m = frame.depth.empty() ? 0 : radius_px * frame.pixel_size_m(distance_m);
  double least_odds = 1;  // Under about 3 to 1, the other way is worth following too.
  std::optional<Eigen::Vector2d> undecided;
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
    const double odds = odds_by_depth(one, other, radius_steps, radius_m, frame.depth_noise_m(distance_m)) +
                        odds_by_shading(one, other, radius_steps, frame.color);
    if (std::abs(odds) < least_odds) {
      least_odds = std::abs(odds);
      undecided = one.rod->samples.col(one.middle).head<2>();
    }
    const bool is_over = odds > 0;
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
  return {static_cast<int>(ordered.size()), covered / static_cast<double>(all.vertices.cols()), undecided};
}

Points with_crossing_changed(const Mesh& rope, const Camera& camera, const Eigen::Vector2d& pixel) {
  const auto place_of = [&](const shapes::SegmentCrossing& crossing, int strand) {
    return shapes::point_on(rope.segments[crossing.segments.at(strand)], crossing.along.at(strand))
        .of(rope.vertices);
  };
  const auto crossings = shapes::crossings_of(rope.segments, rope.vertices.colwise().hnormalized());
  const auto nearest = std::ranges::min_element(crossings, {}, [&](const auto& crossing) {
    return (camera.project(place_of(crossing, 0)) - pixel).norm();
  });
  Points changed = rope.vertices;
  const double reach_m = 4 * rope.radius_m;  // A rope takes about two diameters to climb over another.
  const double spacing_m = shapes::mean_length(rope.segments, rope.vertices);
  for (int strand = 0; strand < (nearest == crossings.end() ? 0 : 2); ++strand) {
    const double ratio = place_of(*nearest, 1 - strand).z() / place_of(*nearest, strand).z();
    for (int segment = 0; segment < std::ssize(rope.segments); ++segment) {
      const double away_m = spacing_m * (segment - nearest->segments.at(strand) - nearest->along.at(strand));
      changed.col(rope.segments[segment][0]) *= std::lerp(1, ratio, std::exp(-square(away_m / reach_m) / 2));
    }
  }
  return changed;
}

}  // namespace limber::tracking
