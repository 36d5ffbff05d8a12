#include "vision/features/arc_links.hpp"

#include <limits>

#include "vision/observation.hpp"

namespace limber::vision {
namespace {

using Eigen::Vector2d;

// In units of a link's cost, of which a right angle within a crossing has about ten.
constexpr double loose_end_cost = 9;
constexpr double ring_cost = 6;  // One rope is likelier than a rope and a ring.
constexpr int unlinked = -1;

/// The pixels between two ends on a cubic Hermite curve, without the ends.
PixelPath curve_between(const ArcEnd& from, const ArcEnd& to) {
  const double chord = (to.pixel - from.pixel).norm();
  // With this length of the tangents, the curve follows a circle's arc.
  const double reach = 2 * chord / (1 + std::sqrt(std::max(1 - from.heading.dot(to.heading), 0.0) / 2));
  PixelPath pixels;
  for (int step = 1, steps = nearest_int(reach); step < steps; ++step) {
    const double t = 1.0 * step / steps;
    const double s = 1 - t;
    pixels.emplace_back(s * s * (s + 3 * t) * from.pixel + t * t * (t + 3 * s) * to.pixel +
                        s * t * reach * (s * from.heading + t * to.heading));
  }
  return pixels;
}

/// The bending energy of that curve, and its length on the mask and off it.
double link_cost(const ArcEnd& from, const ArcEnd& to, const Skeleton& skeleton) {
  constexpr double rigidity = 12;
  constexpr double per_diameter = 0.5;
  constexpr double per_bare_diameter = 5;
  const double diameter_px = 2 * skeleton.radius_px;
  const Vector2d chord = to.pixel - from.pixel;
  const double diameters = chord.norm() / diameter_px;
  if (per_diameter * diameters > 2 * loose_end_cost) {
    return per_diameter * diameters;
  }
  const Vector2d ahead = chord + skeleton.radius_px * (from.heading - to.heading) / 2;  // Ends may touch.
  const auto angle_of = [&](const Vector2d& heading) {
    return std::atan2(ahead.x() * heading.y() - ahead.y() * heading.x(), ahead.dot(heading));
  };
  const double first = angle_of(from.heading);
  const double last = angle_of(-to.heading);
  const auto bare_px = std::ranges::count_if(curve_between(from, to), [&](const Vector2d& pixel) {
    return !cv::Rect({}, skeleton.mask.size()).contains(nearest_pixel(pixel)) ||
           skeleton.mask(nearest_pixel(pixel)) == 0;
  });
  // Each heading is a mean over more than a diameter, in which the strand has turned too.
  return rigidity * 4 * (square(first) + first * last + square(last)) / (diameters + 1.5) +
         per_diameter * diameters + per_bare_diameter * static_cast<double>(bare_px) / diameter_px;
}

/// The cheapest pairing of the ends, by branch and bound. Arc i has the ends 2 i and 2 i + 1.
class EndPairing {
 public:
  EndPairing(const Skeleton& skeleton, const std::vector<ArcEnd>& ends)
      : choices_(ends.size()), partners_(ends.size(), unlinked), far_ends_(ends.size()), best_(partners_) {
    const auto is_cut = [&](int end) { return skeleton.arcs[end / 2].is_cut.at(end % 2); };
    double bound = 0;
    for (int end = 0; end < std::ssize(ends); ++end) {
      far_ends_[end] = end + 1 - 2 * (end % 2);
      choices_[end] = {{is_cut(end) ? loose_end_cost : 0, end}};
      for (int other = 0; is_cut(end) && other < std::ssize(ends); ++other) {
        if (other != end && is_cut(other)) {
          const double half = link_cost(ends[std::min(end, other)], ends[std::max(end, other)], skeleton) / 2;
          if (half < loose_end_cost) {
            choices_[end].emplace_back(half, other);
          }
        }
      }
      std::ranges::sort(choices_[end]);
      bound += least_of(end);
    }
    search(0, bound);
  }

  /// For each end the one that it is linked to, or itself.
  [[nodiscard]] const std::vector<int>& partners() const { return best_; }

 private:
  [[nodiscard]] double least_of(int end) const { return choices_[end].front().first; }

  // NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than there are ends.
  void search(int end, double bound) {
    if (bound >= least_ || (--steps_left_ < 0 && std::isfinite(least_))) {
      return;
    }
    if (end == std::ssize(partners_)) {
      least_ = bound;
      best_ = partners_;
      return;
    }
    if (partners_[end] != unlinked) {
      search(end + 1, bound);
      return;
    }
    for (const auto& [half, other] : choices_[end]) {
      if (partners_[other] != unlinked) {
        continue;
      }
      const int own_far = far_ends_[end];
      const int others_far = far_ends_[other];
      double excess = half - least_of(end);
      if (other != end) {
        excess += half - least_of(other) + (own_far == other ? ring_cost : 0);
        far_ends_[own_far] = others_far;
        far_ends_[others_far] = own_far;
      }
      partners_[end] = other;
      partners_[other] = end;
      search(end + 1, bound + excess);
      partners_[end] = partners_[other] = unlinked;
      far_ends_[own_far] = end;
      far_ends_[others_far] = other;
    }
  }

  std::vector<std::vector<std::pair<double, int>>>
      choices_;  ///< Each end's share of a cost, and the partner.
  std::vector<int> partners_;
  std::vector<int> far_ends_;  ///< For an end of a chain of arcs, the other.
  std::vector<int> best_;
  double least_ = std::numeric_limits<double>::infinity();
  int steps_left_ = 100'000;  // A knot takes hundreds. A tangle that takes more gets the best so far.
};

}  // namespace

ArcEnd end_of(const PixelPath& pixels, bool is_back, double reach_px) {
  const std::size_t inwards = std::min(pixels.size() - 1, static_cast<std::size_t>(reach_px));
  const Vector2d& end = is_back ? pixels.back() : pixels.front();
  return {end, (end - pixels[is_back ? pixels.size() - 1 - inwards : inwards]).normalized()};
}

std::vector<Arc> linked_arcs(const Skeleton& skeleton) {
  const std::vector<Arc>& arcs = skeleton.arcs;
  std::vector<ArcEnd> ends;
  for (const Arc& arc : arcs) {
    for (const bool is_back : {false, true}) {
      ends.push_back(end_of(arc.pixels, is_back, 2 * skeleton.radius_px + 3));
    }
  }
  const std::vector<int> partners = EndPairing(skeleton, ends).partners();
  std::vector<Arc> chains;
  std::vector<bool> is_used(arcs.size());
  // Open chains go first, so that none is entered in its middle.
  for (const bool rings : {false, true}) {
    for (int start = 0; start < std::ssize(ends); ++start) {
      if (is_used[start / 2] || (partners[start] != start) != rings) {
        continue;
      }
      Arc& chain = chains.emplace_back(Arc{{}, {!rings && arcs[start / 2].is_cut.at(start % 2), false}});
      for (int entry = start; !is_used[entry / 2];) {
        is_used[entry / 2] = true;
        const PixelPath& own = arcs[entry / 2].pixels;
        entry % 2 == 0 ? chain.pixels.insert(chain.pixels.end(), own.begin(), own.end())
                       : chain.pixels.insert(chain.pixels.end(), own.rbegin(), own.rend());
        const int exit = entry + 1 - 2 * (entry % 2);
        entry = partners[exit];
        chain.is_cut[1] = entry == exit && arcs[exit / 2].is_cut.at(exit % 2);
        const PixelPath link = curve_between(ends[exit], ends[entry]);
        chain.pixels.insert(chain.pixels.end(), link.begin(), link.end());
      }
      if (rings) {
        chain.pixels.push_back(chain.pixels.front());
      }
    }
  }
  return chains;
}

}  // namespace limber::vision
