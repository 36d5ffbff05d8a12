#include "vision/features/arc_links.hpp"

#include <Eigen/Geometry>
#include <bitset>
#include <limits>

#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::vision {
namespace {

using Eigen::Vector2d;

// In units of a link's cost, of which a right angle within a crossing has about six.
constexpr double loose_end_cost = 9;
constexpr double ring_cost = 6;  // One rope is likelier than a rope and a ring.

int other_end(int end) {
  return end + 1 - 2 * (end % 2);
}

/// A cubic Bezier curve between two ends, bowed to one side in its middle.
struct Bow {
  double leaving = 1;  ///< The lengths of its tangents, relative to those that follow a circle's arc.
  double coming = 1;
  double bulge_px = 0;

  /// Without the ends, about `step_px` apart.
  [[nodiscard]] PixelPath between(const ArcEnd& from, const ArcEnd& to, double step_px) const {
    const Vector2d chord = to.pixel - from.pixel;
    const double reach =
        2 * chord.norm() / (1 + std::sqrt(std::max(1 - from.heading.dot(to.heading), 0.0) / 2));
    const Vector2d side = bulge_px * Vector2d(-chord.y(), chord.x()).normalized();
    PixelPath pixels;
    for (int step = 1, steps = nearest_int((reach + std::abs(bulge_px)) / step_px); step < steps; ++step) {
      const double t = 1.0 * step / steps;
      const double s = 1 - t;
      pixels.emplace_back(s * s * (s + 3 * t) * from.pixel + t * t * (t + 3 * s) * to.pixel +
                          s * t * reach * (s * leaving * from.heading + t * coming * to.heading) +
                          square(4 * s * t) * side);
    }
    return pixels;
  }
};

/// Samples of the mask that no arc accounts for, of which a link may cover some.
using Cover = std::bitset<1024>;

struct Link {
  double cost = 0;
  int partner = 0;
  Bow bow{};
  Cover cover{};
};

/// The places where strands meet, and what it costs to pass through them.
class Tangle {
 public:
  explicit Tangle(const Skeleton& skeleton) : radius_px_(skeleton.radius_px) {
    cv::distanceTransform(skeleton.mask, to_outside_, cv::DIST_L2, cv::DIST_MASK_PRECISE);
    cv::Mat1b left = to_outside_ > radius_px_ / 3;
    for (const Arc& arc : skeleton.arcs) {
      for (const Vector2d& pixel : arc.pixels) {
        cv::circle(left, nearest_pixel(pixel), nearest_int(1.2 * radius_px_), 0, cv::FILLED);
      }
    }
    std::vector<cv::Point> pixels;
    cv::findNonZero(left, pixels);
    const std::size_t stride = pixels.size() / Cover().size() + 1;
    for (std::size_t index = 0; index < pixels.size(); index += stride) {
      samples_.emplace_back(pixels[index].x, pixels[index].y);
    }
    constexpr double per_square_diameter = 12;
    sample_cost_ = per_square_diameter * static_cast<double>(stride) / square(2 * radius_px_);
  }

  /// Of the mask that the links leave unexplained.
  [[nodiscard]] double cost_beside(const Cover& cover) const {
    return sample_cost_ * static_cast<double>(samples_.size() - cover.count());
  }

  /// The cheapest way between two ends, and on each side of it the one that explains the mask best.
  [[nodiscard]] std::vector<Link> links_between(const ArcEnd& from, const ArcEnd& to) const {
    constexpr double longest_diameters = 16;
    constexpr double most_cost = 5 * loose_end_cost;
    const double diameters = (to.pixel - from.pixel).norm() / (2 * radius_px_);
    std::vector<Link> tried;
    const auto attempt = [&](const Bow& bow) {
      if (const double cost = cost_of(bow, from, to); cost < most_cost) {
        tried.push_back({cost, 0, bow, cover_of(bow.between(from, to, radius_px_ / 2))});
      }
    };
    if (diameters < 3) {
      attempt({});
    }
    for (int shape = 0; diameters >= 3 && diameters < longest_diameters && shape < 9; ++shape) {
      constexpr std::array lengths{0.55, 1.0, 1.6};
      for (int bulge = -4; bulge <= 4; ++bulge) {
        attempt({lengths.at(shape % 3), lengths.at(shape / 3), 0.7 * bulge * radius_px_});
      }
    }
    if (tried.empty()) {
      return {};
    }
    std::vector<Link> links{std::ranges::min(tried, {}, &Link::cost)};
    const double middle_px = links[0].bow.bulge_px;
    for (const int side : {1, -1}) {
      // What the cheapest covers, another strand may cover as well.
      const auto net_cost = [&](const Link& link) {
        return side * (link.bow.bulge_px - middle_px) < 0
                   ? most_cost * 1e3
                   : link.cost + cost_beside(link.cover | links[0].cover);
      };
      if (const Link best = std::ranges::min(tried, {}, net_cost); net_cost(best) < net_cost(links[0]) - 1) {
        links.push_back(best);
      }
    }
    return links;
  }

 private:
  /// Its bending energy, its length, and how far it strays from the mask.
  [[nodiscard]] double cost_of(const Bow& bow, const ArcEnd& from, const ArcEnd& to) const {
    constexpr double rigidity = 8;
    constexpr double per_diameter = 0.5;
    constexpr double per_bare_diameter = 8;
    const double diameter_px = 2 * radius_px_;
    // Each heading is a mean over about a diameter, and holds for the middle of that.
    PixelPath path = bow.between(from, to, radius_px_);
    path.insert(path.begin(),
                {from.pixel - 2 * diameter_px * from.heading, from.pixel - radius_px_ * from.heading});
    path.insert(path.end(), {to.pixel - radius_px_ * to.heading, to.pixel - 2 * diameter_px * to.heading});
    double cost = 0;
    for (std::size_t index = 1; index + 1 < path.size(); ++index) {
      const Vector2d before = (path[index] - path[index - 1]) / diameter_px;
      const Vector2d after = (path[index + 1] - path[index]) / diameter_px;
      const double turn = std::atan2(before.x() * after.y() - before.y() * after.x(), before.dot(after));
      const double length = (before.norm() + after.norm()) / 2;
      const cv::Point pixel = nearest_pixel(path[index]);
      const double inside_px = cv::Rect({}, to_outside_.size()).contains(pixel) ? to_outside_(pixel) : 0;
      const bool is_own = index > 1 && index + 2 < path.size();
      const double bare = is_own ? std::max(1 - (inside_px + 0.5) / radius_px_, 0.0) : 0;
      cost += rigidity * square(turn) / std::max(length, 0.25) +
              (per_diameter + per_bare_diameter * bare) * after.norm() *
                  static_cast<int>(index + 2 < path.size());
    }
    return cost;
  }

  [[nodiscard]] Cover cover_of(const PixelPath& path) const {
    Eigen::AlignedBox2d box;
    std::ranges::for_each(path, [&](const Vector2d& pixel) { box.extend(pixel); });
    Cover cover;
    for (std::size_t index = 0; !path.empty() && index < samples_.size(); ++index) {
      const auto is_near = [&](const Vector2d& pixel) {
        return (pixel - samples_[index]).squaredNorm() < square(radius_px_);
      };
      cover[index] = box.squaredExteriorDistance(samples_[index]) < square(radius_px_) &&
                     std::ranges::any_of(path, is_near);
    }
    return cover;
  }

  double radius_px_;
  cv::Mat1f to_outside_;
  std::vector<Vector2d> samples_;
  double sample_cost_ = 0;
};

/// The cheapest pairing of the ends, by branch and bound. Arc i has the ends 2 i and 2 i + 1.
class EndPairing {
 public:
  EndPairing(const Skeleton& skeleton, const std::vector<ArcEnd>& ends)
      : tangle_(skeleton),
        choices_(ends.size()),
        chosen_(ends.size()),
        far_ends_(ends.size()),
        within_reach_(ends.size() + 1) {
    const auto is_cut = [&](int end) { return skeleton.arcs[end / 2].is_cut.at(end % 2); };
    const auto count = static_cast<int>(ends.size());
    for (int end = 0; end < count; ++end) {
      far_ends_[end] = other_end(end);
      choices_[end].push_back({is_cut(end) ? loose_end_cost : 0, end});
      for (int other = end + 1; is_cut(end) && other < count; ++other) {
        for (Link link :
             is_cut(other) ? tangle_.links_between(ends[end], ends[other]) : std::vector<Link>()) {
          link.cost /= 2;  // Each end bears half.
          link.partner = end;
          choices_[other].push_back(link);
          link.partner = other;
          choices_[end].push_back(link);
        }
      }
    }
    double bound = 0;
    for (int end = count - 1; end >= 0; --end) {
      std::ranges::stable_sort(choices_[end], {}, &Link::cost);
      bound += least_of(end);
      within_reach_[end] = within_reach_[end + 1];
      for (const Link& link : choices_[end]) {
        within_reach_[end] |= link.partner > end ? link.cover : Cover();
      }
    }
    search(0, bound, {});
  }

  /// That of an end which is loose leads to itself. Its bow runs from the earlier end to the later.
  [[nodiscard]] const Link& link_of(int end) const { return *best_[end]; }

 private:
  [[nodiscard]] double least_of(int end) const { return choices_[end].front().cost; }

  // NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than there are ends.
  void search(int end, double bound, const Cover& cover) {
    const double cost = bound + tangle_.cost_beside(cover | within_reach_[end]);
    if (cost >= least_ || (--steps_left_ < 0 && std::isfinite(least_))) {
      return;
    }
    if (end == std::ssize(chosen_)) {
      least_ = cost;
      best_ = chosen_;
      return;
    }
    if (chosen_[end] != nullptr) {
      search(end + 1, bound, cover);
      return;
    }
    for (const Link& link : choices_[end]) {
      const int other = link.partner;
      if (chosen_[other] != nullptr) {
        continue;
      }
      const int own_far = far_ends_[end];
      const int others_far = far_ends_[other];
      double excess = link.cost - least_of(end);
      if (other != end) {
        excess += link.cost - least_of(other) + (own_far == other ? ring_cost : 0);
        far_ends_[own_far] = others_far;
        far_ends_[others_far] = own_far;
      }
      chosen_[other] = &*std::ranges::find(choices_[other], end, &Link::partner);
      chosen_[end] = &link;
      search(end + 1, bound + excess, cover | link.cover);
      chosen_[end] = chosen_[other] = nullptr;
      far_ends_[own_far] = end;
      far_ends_[others_far] = other;
    }
  }

  Tangle tangle_;
  std::vector<std::vector<Link>> choices_;
  std::vector<const Link*> chosen_;
  std::vector<int> far_ends_;        ///< For an end of a chain of arcs, the other.
  std::vector<Cover> within_reach_;  ///< Of the links that start at each end or a later one.
  std::vector<const Link*> best_;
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
  const EndPairing pairing(skeleton, ends);
  std::vector<Arc> chains;
  std::vector<bool> is_used(arcs.size());
  // Open chains go first, so that none is entered in its middle.
  for (const bool rings : {false, true}) {
    for (int start = 0; start < std::ssize(ends); ++start) {
      if (is_used[start / 2] || (pairing.link_of(start).partner != start) != rings) {
        continue;
      }
      Arc& chain = chains.emplace_back(Arc{{}, {!rings && arcs[start / 2].is_cut.at(start % 2), false}});
      for (int entry = start; !is_used[entry / 2];) {
        is_used[entry / 2] = true;
        const PixelPath& own = arcs[entry / 2].pixels;
        entry % 2 == 0 ? chain.pixels.insert(chain.pixels.end(), own.begin(), own.end())
                       : chain.pixels.insert(chain.pixels.end(), own.rbegin(), own.rend());
        const int exit = other_end(entry);
        entry = pairing.link_of(exit).partner;
        chain.is_cut[1] = entry == exit && arcs[exit / 2].is_cut.at(exit % 2);
        const auto [earlier, later] = std::minmax(exit, entry);
        PixelPath link = pairing.link_of(earlier).bow.between(ends[earlier], ends[later], 1);
        if (entry < exit) {
          std::ranges::reverse(link);
        }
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
