#include "vision/features/strands.hpp"

#include <cstring>
#include <opencv2/imgproc.hpp>

#include "vision/features/search_line.hpp"

namespace limber::vision {
namespace {

using Eigen::Vector2d;

constexpr double most_jump_radii = 7;  // In depth, from one bead to the next.
constexpr double least_crest_share = 0.35;
constexpr double crest_quantile = 0.4;

Vector2d across(const Vector2d& direction) {
  return {-direction.y(), direction.x()};
}

/// The mean and covariance of the object's pixels in a disc, measured from its centre.
struct Spread {
  int count = 0;
  Vector2d mean;
  Eigen::Matrix2d covariance;
};

Spread spread_near(const Observation& frame, cv::Point centre, double radius) {
  const cv::Rect box = grown({centre, cv::Size(1, 1)}, static_cast<int>(radius)) & frame.bounds();
  Eigen::Matrix3i sums = Eigen::Matrix3i::Zero();
  for (int v = box.y; v < box.br().y; ++v) {
    const int y = v - centre.y;
    const auto half = static_cast<int>(std::sqrt(square(radius) - y * y));
    const std::uint8_t* object = frame.object[v] + centre.x;
    int count = 0;
    int sum = 0;
    int squares = 0;
    for (int x = std::max(-half, box.x - centre.x); x <= std::min(half, box.br().x - 1 - centre.x); ++x) {
      const int is_object = static_cast<int>(object[x] >= Observation::likely);
      count += is_object;
      sum += is_object * x;
      squares += is_object * x * x;
    }
    sums += Eigen::Matrix3i{{squares, sum * y, sum}, {sum * y, count * y * y, count * y}, {0, 0, count}};
  }
  const Eigen::Matrix3d moments = sums.cast<double>() / std::max(sums(2, 2), 1);
  const Vector2d mean = moments.col(2).head<2>();
  return {sums(2, 2), mean, moments.topLeftCorner<2, 2>() - mean * mean.transpose()};
}

class Tracer {
 public:
  Tracer(const Observation& frame, double radius_m, double typical_depth_m)
      : frame_(&frame), radius_m_(radius_m), typical_depth_m_(typical_depth_m), claimed_(frame.size(), 0) {}

  [[nodiscard]] double radius_px(double depth_m) const {
    return std::clamp(radius_m_ / frame_->pixel_size_m(depth_m > 0 ? depth_m : typical_depth_m_), 1.0, 40.0);
  }

  [[nodiscard]] bool is_claimed(const Vector2d& pixel) const {
    return !frame_->bounds().contains(nearest_pixel(pixel)) || claimed_(nearest_pixel(pixel)) != 0;
  }

  /// Slides a seed sideways to the middle of the rope, which is at about `depth_m`.
  Bead bead_near(const Vector2d& seed, double depth_m) {
    const double radius = radius_px(depth_m);
    Bead bead{.pixel = seed, .tangent = Vector2d::UnitX(), .length = 1};
    for (int pass = 0; pass < 2; ++pass) {
      const cv::Point centre = nearest_pixel(bead.pixel);
      const auto [count, mean, covariance] = spread_near(*frame_, centre, 2 * radius + 2);
      const double angle = std::atan2(2 * covariance(0, 1), covariance(0, 0) - covariance(1, 1)) / 2;
      bead.tangent = {std::cos(angle), std::sin(angle)};
      const Vector2d side = across(bead.tangent);
      const double width = std::sqrt(12 * std::max(side.dot(covariance * side), 0.0));
      const double length = std::sqrt(12 * std::max(bead.tangent.dot(covariance * bead.tangent), 1e-9));
      const double excess = std::max(width / length - 0.7, 0.5 * (width / (2 * radius + 1) - 1.25));
      bead.clarity = count < 2 * square(radius) ? 0 : std::clamp(1 - excess / 0.2, 0.0, 1.0);
      const double shift = side.dot(mean + Vector2d(centre.x, centre.y) - bead.pixel);
      bead.pixel += shift * side;
      if (std::abs(shift) < 0.3 * radius) {
        break;
      }
    }
    sound(bead, radius, depth_m);
    return bead;
  }

  /// Follows the rope both ways from a clear bead, and claims what it passes.
  Strand strand_through(const Bead& seed) {
    Strand strand{seed};
    extend(strand, seed.tangent);
    std::ranges::reverse(strand);
    extend(strand, -seed.tangent);
    for (const Bead& bead : strand) {
      cv::circle(claimed_, nearest_pixel(bead.pixel), nearest_int(1.5 * radius_px(bead.depth_m)) + 1, 1,
                 cv::FILLED);
    }
    return strand;
  }

 private:
  /// The middle of the rope where a line across `heading` cuts it. Nothing if that is too wide for one
  /// strand.
  [[nodiscard]] std::optional<Vector2d> middle_at(const Vector2d& pixel, const Vector2d& heading,
                                                  double radius) const {
    const auto on_rope = [&](const Vector2d& at) { return frame_->object_at(at); };
    const Vector2d side = across(heading);
    const double widest = 1.4 * 2 * radius + 2;
    double sum = 0;
    int count = 0;
    for (const double ahead : {-0.6, 0.0, 0.6}) {
      const Vector2d line = pixel + ahead * radius * heading;
      const std::array tries{0.0, 0.8 * radius, -0.8 * radius, 1.6 * radius, -1.6 * radius};
      const auto* const inside =
          std::ranges::find_if(tries, [&](double shift) { return on_rope(line + shift * side) > 0.5; });
      if (inside == tries.end()) {
        continue;
      }
      const auto edge = [&](double way) {
        return SearchLine{line + *inside * side, way * side, 0, nearest_int(widest)}
            .crossing(on_rope)
            .value_or(widest);
      };
      const double right = edge(1);
      const double left = edge(-1);
      if (right + left > 1.2 * radius && right + left < widest) {
        sum += *inside + (right - left) / 2;
        ++count;
      }
    }
    return count < 2 ? std::nullopt : std::optional<Vector2d>(pixel + sum / count * side);
  }

  void extend(Strand& strand, Vector2d heading) {
    double depth_m = strand.back().depth_m;
    for (int blind_steps = 0;; ++blind_steps) {
      const Bead last = strand.back();
      const double radius = radius_px(depth_m);
      const double step_px = std::max(2 * radius, 4.0);
      auto middle = middle_at(last.pixel + step_px * heading, heading, radius);
      if (middle) {
        const Vector2d turned = (*middle - last.pixel).normalized();
        middle =
            turned.dot(heading) > 0.98 ? middle : middle_at(last.pixel + step_px * turned, turned, radius);
      }
      const auto is_here = [&](const Bead& bead) { return (bead.pixel - *middle).norm() < 0.7 * step_px; };
      if (!middle || is_claimed(*middle) || std::ranges::any_of(strand, is_here)) {
        return;
      }
      heading = (*middle - last.pixel).normalized();
      Bead next{.pixel = *middle, .tangent = heading, .length = 1, .clarity = 1};
      sound(next, radius, depth_m);
      const double most_jump_m =
          (most_jump_radii + 1.5 * blind_steps) * radius_m_ + 4 * frame_->depth_noise_m(depth_m);
      if (next.depth_m > 0 && depth_m > 0 && std::abs(next.depth_m - depth_m) > most_jump_m) {
        return;
      }
      if (strand.size() > 1) {
        strand.back().tangent = (next.pixel - strand[strand.size() - 2].pixel).normalized();
      }
      if (next.depth_m > 0) {
        depth_m = next.depth_m;
        blind_steps = -1;
      }
      strand.push_back(next);
    }
  }

  /// Only the crest of a thin thing has good depth. What is smeared lies too far, so a low quantile is taken.
  double crest_depth(const Bead& bead, double radius) {
    depths_.clear();
    const int half_length = nearest_int(radius) + 1;
    const int half_width = std::max(nearest_int(0.3 * radius), 1);
    for (int along = -half_length; along <= half_length; ++along) {
      for (int side = -half_width; side <= half_width; ++side) {
        const cv::Point pixel =
            nearest_pixel(bead.pixel + along * bead.tangent + 0.7 * side * across(bead.tangent));
        if (frame_->is_object(pixel) && frame_->depth(pixel) > 0) {
          depths_.push_back(frame_->depth(pixel));
        }
      }
    }
    if (static_cast<double>(depths_.size()) <
        least_crest_share * (2 * half_length + 1) * (2 * half_width + 1)) {
      return 0;
    }
    return quantile(depths_, crest_quantile);
  }

  /// Something nearer that is beside the rope may cover part of its width, and smears its own depth over it.
  [[nodiscard]] bool is_overshadowed(const Bead& bead, double radius, double depth_m) const {
    for (const Vector2d& direction : {bead.tangent, across(bead.tangent)}) {
      for (const double way : {-1.0, 1.0}) {
        const cv::Point pixel = nearest_pixel(bead.pixel + way * (radius + 3) * direction);
        if (!frame_->bounds().contains(pixel) || frame_->is_object(pixel)) {
          continue;
        }
        const double beside_m = frame_->depth(pixel);
        if (beside_m > 0 && beside_m < depth_m - 3 * radius_m_ - 4 * frame_->depth_noise_m(depth_m)) {
          return true;
        }
      }
    }
    return false;
  }

  void sound(Bead& bead, double radius, double expected_depth_m) {
    if (frame_->depth.empty()) {
      return;
    }
    bead.depth_m = crest_depth(bead, radius);
    if (is_overshadowed(bead, radius, std::max(bead.depth_m, expected_depth_m))) {
      bead.depth_m = 0;
      bead.clarity = 0;
    }
  }

  const Observation* frame_;
  double radius_m_;
  double typical_depth_m_;
  cv::Mat1b claimed_;
  std::vector<float> depths_;
};

/// The object's pixels in one cell of a grid.
struct Cell {
  int count = 0;
  cv::Point sum;

  [[nodiscard]] Vector2d centre() const { return Vector2d(sum.x, sum.y) / count; }
};

std::vector<Cell> occupied_cells(const Observation& frame, int side) {
  if (frame.region.empty()) {
    return {};
  }
  const int columns = frame.region.width / side + 1;
  std::vector<Cell> cells(static_cast<std::size_t>(columns) * (frame.region.height / side + 1));
  constexpr int word = sizeof(std::uint64_t);
  static_assert(Observation::likely == 0x80);
  constexpr std::uint64_t likely_bits = 0x8080'8080'8080'8080;
  const cv::Rect& region = frame.region;
  for (int y = 0; y < region.height; ++y) {
    const std::uint8_t* const row = &frame.object(region.y + y, region.x);
    for (int start = 0; start < region.width; start += word) {
      // A rope leaves most of its box empty, and eight pixels are passed over at once.
      std::uint64_t bits = likely_bits;
      if (start + word <= region.width) {
        std::memcpy(&bits, row + start, word);
      }
      for (int x = start; (bits & likely_bits) != 0 && x < std::min(start + word, region.width); ++x) {
        if (row[x] >= Observation::likely) {
          Cell& cell = cells[y / side * columns + x / side];
          cell = {cell.count + 1, cell.sum + region.tl() + cv::Point(x, y)};
        }
      }
    }
  }
  std::erase_if(cells, [&](const Cell& cell) { return cell.count < 0.15 * square(side); });
  return cells;
}

}  // namespace

std::vector<Strand> find_strands(const Observation& frame, double radius_m, double typical_depth_m) {
  Tracer tracer(frame, radius_m, typical_depth_m);
  const double diameter_px = 2 * tracer.radius_px(typical_depth_m);
  std::vector<Strand> strands;
  std::vector<std::pair<Vector2d, Bead>> unclear;
  for (const Cell& cell : occupied_cells(frame, std::max(nearest_int(diameter_px), 4))) {
    if (tracer.is_claimed(cell.centre())) {
      continue;
    }
    const cv::Point pixel = nearest_pixel(cell.centre());
    Bead bead = tracer.bead_near(cell.centre(), frame.is_object(pixel) ? frame.depth_at(pixel) : 0);
    if (bead.clarity > 0.9 && !tracer.is_claimed(bead.pixel)) {
      strands.push_back(tracer.strand_through(bead));
    } else {
      bead.length = cell.count / square(diameter_px);
      bead.pixel = cell.centre() + bead.clarity * (bead.pixel - cell.centre());
      unclear.emplace_back(cell.centre(), bead);
    }
  }
  for (const auto& [seed, bead] : unclear) {
    if (!tracer.is_claimed(seed) && bead.length > 0.25) {
      strands.push_back({bead});
    }
  }
  return strands;
}

}  // namespace limber::vision
