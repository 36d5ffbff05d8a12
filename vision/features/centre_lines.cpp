#include "vision/features/centre_lines.hpp"

#include <limits>

#include "vision/features/arc_links.hpp"
#include "vision/observation.hpp"

namespace limber::vision {
namespace {

using Eigen::Vector2d;

double heading_reach_px(double radius_px) {
  return 4 * radius_px + 4;
}

void turn_round(Arc& arc) {
  std::ranges::reverse(arc.pixels);
  std::ranges::reverse(arc.is_cut);
}

void run_straight_to(const Vector2d& end, PixelPath& pixels) {
  const Vector2d from = pixels.back();
  for (int step = 1, steps = nearest_int((end - from).norm()); step < steps; ++step) {
    pixels.emplace_back(from + (end - from) * step / steps);
  }
}

/// The length of the bridge between two ends, plus a charge for the turns onto it and off it.
double bridge_cost(const ArcEnd& from, const ArcEnd& to, double radius_px) {
  const Vector2d gap = to.pixel - from.pixel;
  const auto angle = [](const Vector2d& a, const Vector2d& b) {
    return std::acos(std::clamp(a.dot(b), -1.0, 1.0));
  };
  const double turn = gap.norm() < 2 * radius_px
                          ? angle(from.heading, -to.heading)
                          : angle(from.heading, gap.normalized()) + angle(gap.normalized(), -to.heading);
  return gap.norm() + (8 * radius_px + gap.norm() / 2) * square(turn);
}

/// The two ends of different arcs with the cheapest bridge that is worth the shorter arc. Arc i has the ends
/// 2 i and 2 i + 1.
std::optional<std::pair<std::size_t, std::size_t>> cheapest_gap(const std::vector<Arc>& arcs,
                                                                double radius_px) {
  constexpr double branch_radii = 24;  // Beyond this cost, an end that meets a strand rather grows from it.
  std::vector<ArcEnd> ends;
  std::vector<double> worths;
  for (const auto& [pixels, is_cut] : arcs) {
    for (const int end : {0, 1}) {
      ends.push_back(end_of(pixels, end == 1, heading_reach_px(radius_px)));
      const double worth = 12 * radius_px + 4 * static_cast<double>(pixels.size());
      worths.push_back(pixels.front() == pixels.back() ? 0
                       : is_cut.at(end)                ? std::min(worth, branch_radii * radius_px)
                                                       : worth);
    }
  }
  std::optional<std::pair<std::size_t, std::size_t>> best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t a = 0; a < ends.size(); ++a) {
    for (std::size_t b = a / 2 * 2 + 2; b < ends.size(); ++b) {
      if (const double cost = bridge_cost(ends[a], ends[b], radius_px);
          cost < std::min({least, worths[a], worths[b]})) {
        least = cost;
        best = {a, b};
      }
    }
  }
  return best;
}

void bridge_gaps(std::vector<Arc>& arcs, double radius_px) {
  while (const auto gap = cheapest_gap(arcs, radius_px)) {
    Arc& head = arcs[gap->first / 2];
    Arc& tail = arcs[gap->second / 2];
    if (gap->first % 2 == 0) {
      turn_round(head);
    }
    if (gap->second % 2 == 1) {
      turn_round(tail);
    }
    run_straight_to(tail.pixels.front(), head.pixels);
    head.pixels.insert(head.pixels.end(), tail.pixels.begin(), tail.pixels.end());
    head.is_cut[1] = tail.is_cut[1];
    arcs.erase(arcs.begin() + static_cast<std::ptrdiff_t>(gap->second / 2));
  }
}

/// Thinning stops short of a tip and curls there, so the last bit is replaced by a straight run to the edge.
void run_to_tip(PixelPath& line, const Skeleton& skeleton) {
  line.resize(line.size() - std::min(line.size() / 4, static_cast<std::size_t>(skeleton.radius_px)));
  const ArcEnd end = end_of(line, true, heading_reach_px(skeleton.radius_px));
  const cv::Rect bounds({}, skeleton.mask.size());
  for (Vector2d at = end.pixel + end.heading;
       !end.heading.isZero() && bounds.contains(nearest_pixel(at)) && skeleton.mask(nearest_pixel(at)) != 0;
       at += end.heading) {
    line.push_back(at);
  }
}

/// The arc as a branch, if one of its ends runs into one of the lines.
std::optional<CentreLine> as_branch(Arc arc, const std::vector<CentreLine>& lines, const Skeleton& skeleton) {
  constexpr double least_radii = 10;  // Less is a flaw of the mask, or the finger that holds the rope.
  constexpr double farthest_radii = 14;
  const double radius_px = skeleton.radius_px;
  if (static_cast<double>(arc.pixels.size()) < least_radii * radius_px) {
    return std::nullopt;
  }
  for (int side = 0; side < 2; ++side, turn_round(arc)) {
    const ArcEnd end = end_of(arc.pixels, true, heading_reach_px(radius_px));
    CentreLine branch{arc.pixels};
    Vector2d root = end.pixel;
    double least = farthest_radii * radius_px;
    for (int index = 0; arc.is_cut[1] && index < std::ssize(lines); ++index) {
      for (const Vector2d& pixel : lines[index].pixels) {
        const Vector2d gap = pixel - end.pixel;
        if (const double cost = gap.norm() + 3 * (gap - gap.norm() * end.heading).norm(); cost < least) {
          least = cost;
          root = pixel;
          branch.stem = index;
        }
      }
    }
    if (branch.stem) {
      run_straight_to(root, branch.pixels);
      branch.pixels.push_back(root);
      std::ranges::reverse(branch.pixels);
      run_to_tip(branch.pixels, skeleton);
      return branch;
    }
  }
  return std::nullopt;
}

}  // namespace

CentreLines trace_centre_lines(const cv::Mat1b& mask) {
  if (cv::countNonZero(mask) == 0) {
    return {};
  }
  const Skeleton skeleton(mask);
  std::vector<Arc> arcs = linked_arcs(skeleton);
  bridge_gaps(arcs, skeleton.radius_px);
  if (arcs.empty()) {
    return {};
  }
  // A branch may be longer than its trunk, but it has an end that is cut.
  std::ranges::stable_sort(arcs, std::greater(), [](const Arc& arc) {
    return arc.pixels.size() * (arc.is_cut[0] || arc.is_cut[1] ? 1 : 2);
  });
  std::vector<CentreLine> lines{{arcs.front().pixels}};
  for (int end = 0; end < 2 && !lines[0].is_closed(); ++end) {
    run_to_tip(lines[0].pixels, skeleton);
    std::ranges::reverse(lines[0].pixels);
  }
  arcs.erase(arcs.begin());
  for (auto arc = arcs.begin(); arc != arcs.end();) {
    if (std::optional<CentreLine> branch = as_branch(*arc, lines, skeleton)) {
      lines.push_back(std::move(*branch));
      arcs.erase(arc);
      arc = arcs.begin();  // One that was passed over may grow from it.
    } else {
      ++arc;
    }
  }
  for (CentreLine& line : lines) {
    for (Vector2d& pixel : line.pixels) {
      pixel += Vector2d(skeleton.corner.x, skeleton.corner.y);
    }
  }
  return {lines, skeleton.radius_px};
}

}  // namespace limber::vision
