#include "vision/beads.hpp"

#include <optional>

#include "core/tune.hpp"

namespace limber {
namespace {

using Eigen::Vector2d;

/// Calls `visit(pixel, offset)` for the object's pixels in a disc.
template <typename Visit>
void for_object_near(const Observation& frame, const Vector2d& centre, double radius, Visit visit) {
  const cv::Rect box = grown({nearest_pixel(centre), cv::Size(1, 1)}, nearest_int(radius)) & frame.bounds();
  for (int v = box.y; v < box.br().y; ++v) {
    const std::uint8_t* object = frame.object[v];
    for (int u = box.x; u < box.br().x; ++u) {
      if (object[u] >= Observation::likely && (Vector2d(u, v) - centre).squaredNorm() <= square(radius)) {
        visit(cv::Point(u, v), Vector2d(u, v) - centre);
      }
    }
  }
}

/// Slides a seed sideways to the middle of the strand that it is on.
Bead centre_bead(const Observation& frame, const Vector2d& seed, double radius_px) {
  Bead bead{.pixel = seed, .tangent = Vector2d::UnitX()};
  for (int pass = 0; pass < 2; ++pass) {
    double count = 1e-9;
    Vector2d sum = Vector2d::Zero();
    Eigen::Matrix2d squares = Eigen::Matrix2d::Zero();
    for_object_near(frame, bead.pixel, 2 * radius_px + 2, [&](cv::Point, const Vector2d& offset) {
      count += 1;
      sum += offset;
      squares += offset * offset.transpose();
    });
    const Vector2d mean = sum / count;
    const Eigen::Matrix2d spread = squares / count - mean * mean.transpose();
    const double angle = std::atan2(2 * spread(0, 1), spread(0, 0) - spread(1, 1)) / 2;
    bead.tangent = {std::cos(angle), std::sin(angle)};
    const Vector2d across(-bead.tangent.y(), bead.tangent.x());
    const double along_variance = bead.tangent.dot(spread * bead.tangent);
    const double elongation = 1 - across.dot(spread * across) / std::max(along_variance, 1e-9);
    bead.clarity = std::clamp((elongation - 0.2) / 0.4, 0.0, 1.0);
    bead.pixel += (pass == 0 ? 1 : bead.clarity) * across.dot(mean) * across;
  }
  return bead;
}

/// Only the crest of a thin thing has good depth; what is smeared lies too far, so a low quantile is taken.
double crest_depth(const Observation& frame, const Bead& bead, double radius_px, std::vector<float>& depths) {
  depths.clear();
  const Vector2d across(-bead.tangent.y(), bead.tangent.x());
  for_object_near(frame, bead.pixel, radius_px + 1, [&](cv::Point pixel, const Vector2d& offset) {
    if (frame.depth(pixel) > 0 && std::abs(across.dot(offset)) < std::max(0.4 * radius_px, 0.8)) {
      depths.push_back(frame.depth(pixel));
    }
  });
  return depths.size() < 3 ? 0 : quantile(depths, TUNE(crestq, 0.4));
}

std::optional<Tip> tip_ahead(const Observation& frame, const Bead& bead, const Vector2d& heading,
                             double radius_px) {
  const Vector2d side = 0.5 * radius_px * Vector2d(-heading.y(), heading.x());
  const auto object_at = [&](double distance) {
    const Vector2d at = bead.pixel + distance * heading;
    return std::max({frame.object_at(at), frame.object_at(at + side), frame.object_at(at - side)});
  };
  double before = object_at(0);
  for (int step = 1; step < 3.5 * radius_px + 3 && before >= 0.5; ++step) {
    const double here = object_at(step);
    if (here < 0.5) {
      const Vector2d pixel = bead.pixel + (step - (0.5 - here) / (before - here)) * heading;
      // A rope that only bends away, or has a small gap, still has pixels ahead.
      int ahead = 0;
      for_object_near(
          frame, pixel + 2 * heading, 1.5 * radius_px + 2,
          [&](cv::Point, const Vector2d& offset) { ahead += static_cast<int>(offset.dot(heading) > 0); });
      return ahead > 0.3 * square(radius_px) ? std::nullopt
                                             : std::optional(Tip{pixel, heading, bead.depth_m});
    }
    before = here;
  }
  return std::nullopt;
}

}  // namespace

Beads find_beads(const Observation& frame, double radius_px) {
  struct Cell {
    int count = 0;
    cv::Point sum;
  };
  const int side = std::max(nearest_int(2 * radius_px), 4);
  const cv::Rect& region = frame.region;
  const int columns = region.width / side + 1;
  std::vector<Cell> cells(static_cast<std::size_t>(columns) * (region.height / side + 1));
  for (int v = 0; v < region.height; ++v) {
    const std::uint8_t* object = frame.object[region.y + v] + region.x;
    for (int u = 0; u < region.width; ++u) {
      if (object[u] >= Observation::likely) {
        Cell& cell = cells[v / side * columns + u / side];
        cell = {cell.count + 1, cell.sum + region.tl() + cv::Point(u, v)};
      }
    }
  }

  Beads found;
  std::vector<float> depths;
  for (const auto& [count, sum] : cells) {
    const double length = count / square(2 * radius_px);
    if (length < 0.15 || count < 2) {
      continue;
    }
    Bead bead = centre_bead(frame, Vector2d(sum.x, sum.y) / count, radius_px);
    bead.length = length;
    bead.depth_m = crest_depth(frame, bead, radius_px, depths);
    found.beads.push_back(bead);
    for (const double way : {-1.0, 1.0}) {
      if (const auto tip =
              bead.clarity > 0.5 ? tip_ahead(frame, bead, way * bead.tangent, radius_px) : std::nullopt) {
        found.tips.push_back(*tip);
      }
    }
  }
  return found;
}

}  // namespace limber
