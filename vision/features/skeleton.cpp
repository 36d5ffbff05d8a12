#include "vision/features/skeleton.hpp"

#include <numeric>
#include <optional>

#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::vision {
namespace {

using Eigen::Vector2d;

/// The eight neighbours, clockwise from above.
constexpr std::array<std::array<int, 2>, 8> ring{
    {{0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}}};

cv::Point neighbour(cv::Point pixel, int k) {
  return pixel + cv::Point(ring[k % 8][0], ring[k % 8][1]);
}

/// How many separate runs of set pixels surround a pixel: 1 at a tip, 2 along a line, more at a junction.
int branches_at(const cv::Mat1b& image, cv::Point pixel) {
  int count = 0;
  for (int k = 0; k < 8; ++k) {
    count += static_cast<int>(image(neighbour(pixel, k)) == 0 && image(neighbour(pixel, k + 1)) != 0);
  }
  return count;
}

std::vector<cv::Point> set_pixels(const cv::Mat1b& image) {
  std::vector<cv::Point> pixels;
  cv::findNonZero(image, pixels);
  return pixels;
}

/// Zhang and Suen's thinning, with Lü and Wang's bound that spares diagonals. The image has an empty border.
cv::Mat1b thinned(const cv::Mat1b& mask) {
  cv::Mat1b image = mask.clone();
  std::vector<cv::Point> pixels = set_pixels(image);
  for (int pass = 0, idle = 0; idle < 2; ++pass) {
    const auto is_kept = [&](cv::Point pixel) {
      const auto has = [&](int k) { return image(neighbour(pixel, k + pass % 2 * 4)) != 0; };
      int count = 0;
      for (int k = 0; k < 8; ++k) {
        count += static_cast<int>(has(k));
      }
      return count < 3 || count > 6 || branches_at(image, pixel) != 1 ||
             (has(2) && has(4) && (has(0) || has(6)));
    };
    const auto removed = std::partition(pixels.begin(), pixels.end(), is_kept);
    idle = removed == pixels.end() ? idle + 1 : 0;
    std::for_each(removed, pixels.end(), [&](cv::Point pixel) { image(pixel) = 0; });
    pixels.erase(removed, pixels.end());
  }
  return image;
}

/// A set neighbour, if there is one: to the side before across a corner.
std::optional<cv::Point> next_to(const cv::Mat1b& skeleton, cv::Point pixel) {
  for (const int k : {0, 2, 4, 6, 1, 3, 5, 7}) {
    if (skeleton(neighbour(pixel, k)) != 0) {
      return neighbour(pixel, k);
    }
  }
  return std::nullopt;
}

/// Walks from `start` to the end of its line, erasing it.
PixelPath walk(cv::Mat1b& skeleton, cv::Point start) {
  PixelPath line;
  for (std::optional<cv::Point> at = start; at; at = next_to(skeleton, *at)) {
    skeleton(*at) = 0;
    line.emplace_back(at->x, at->y);
  }
  return line;
}

/// Erases the short dead ends that a rough outline causes, which would each cut the rope at a false junction.
void prune(cv::Mat1b& skeleton, double radius_px) {
  for (const cv::Point tip : set_pixels(skeleton)) {
    if (skeleton(tip) == 0 || branches_at(skeleton, tip) != 1) {
      continue;
    }
    std::vector<cv::Point> spur;
    std::optional<cv::Point> at = tip;
    const auto is_short = [&] { return static_cast<double>(spur.size()) < 2 * radius_px; };
    for (; at && is_short() && branches_at(skeleton, *at) < 2; at = next_to(skeleton, *at)) {
      spur.push_back(*at);
      skeleton(*at) = 0;
    }
    for (const cv::Point pixel : spur) {
      skeleton(pixel) = is_short() ? 0 : 255;
    }
  }
}

/// The stretches of the skeleton between its junctions.
std::vector<PixelPath> strands_of(cv::Mat1b skeleton, double radius_px) {
  prune(skeleton, radius_px);
  cv::Mat1b cut = skeleton.clone();
  for (const cv::Point pixel : set_pixels(skeleton)) {
    const bool is_crowded = cv::countNonZero(skeleton(cv::Rect(pixel, cv::Size(2, 2)))) == 4;
    if (is_crowded || branches_at(skeleton, pixel) > 2) {
      cv::circle(cut, pixel, nearest_int(1.5 * radius_px) + 1, 0, cv::FILLED);
    }
  }
  std::vector<PixelPath> strands;
  for (const cv::Point pixel : set_pixels(cut)) {
    if (cut(pixel) != 0) {
      PixelPath strand = walk(cut, pixel);
      std::ranges::reverse(strand);
      strand.pop_back();
      const PixelPath other_way = walk(cut, pixel);
      strand.insert(strand.end(), other_way.begin(), other_way.end());
      if (static_cast<double>(strand.size()) > std::max(1.5 * radius_px, 3.0)) {
        strands.push_back(std::move(strand));
      }
    }
  }
  return strands;
}

struct End {
  Vector2d pixel;
  Vector2d heading;
};

End last_end(const PixelPath& line, double radius_px) {
  const std::size_t back = std::min(line.size() - 1, static_cast<std::size_t>(4 * radius_px + 4));
  return {line.back(), (line.back() - line[line.size() - 1 - back]).normalized()};
}

/// The length of the bridge between two ends, plus a charge for the turns onto it and off it.
double bridge_cost(const End& from, const End& to, double radius_px) {
  const Vector2d gap = to.pixel - from.pixel;
  const auto angle = [](const Vector2d& a, const Vector2d& b) {
    return std::acos(std::clamp(a.dot(b), -1.0, 1.0));
  };
  const double turn = gap.norm() < 2 * radius_px
                          ? angle(from.heading, -to.heading)
                          : angle(from.heading, gap.normalized()) + angle(gap.normalized(), -to.heading);
  return gap.norm() + (8 * radius_px + gap.norm() / 2) * square(turn);
}

/// Joins strands end to end, cheapest bridge first, while a bridge is worth the shorter strand that it adds.
PixelPath longest_chain(std::vector<PixelPath> strands, double radius_px) {
  constexpr std::size_t most_strands = 100;
  const auto by_length = [](const PixelPath& a, const PixelPath& b) { return a.size() > b.size(); };
  std::ranges::stable_sort(strands, by_length);
  strands.resize(std::min(strands.size(), most_strands));
  while (true) {
    std::vector<End> ends;  // Strand i has its front at 2 i and its back at 2 i + 1.
    for (const PixelPath& strand : strands) {
      ends.push_back(last_end({strand.rbegin(), strand.rend()}, radius_px));
      ends.push_back(last_end(strand, radius_px));
    }
    std::optional<std::pair<std::size_t, std::size_t>> best;
    double least = 0;
    for (std::size_t a = 0; a < ends.size(); ++a) {
      for (std::size_t b = a / 2 * 2 + 2; b < ends.size(); ++b) {
        const double cost = bridge_cost(ends[a], ends[b], radius_px);
        const auto gain = static_cast<double>(std::min(strands[a / 2].size(), strands[b / 2].size()));
        if (cost < 12 * radius_px + 4 * gain && (!best || cost < least)) {
          least = cost;
          best = {a, b};
        }
      }
    }
    if (!best) {
      return *std::ranges::min_element(strands, by_length);
    }
    PixelPath& head = strands[best->first / 2];
    PixelPath& tail = strands[best->second / 2];
    if (best->first % 2 == 0) {
      std::ranges::reverse(head);
    }
    if (best->second % 2 == 1) {
      std::ranges::reverse(tail);
    }
    const Vector2d from = head.back();
    const int steps = nearest_int((tail.front() - from).norm());
    for (int step = 1; step < steps; ++step) {
      head.emplace_back(from + (tail.front() - from) * step / steps);
    }
    head.insert(head.end(), tail.begin(), tail.end());
    strands.erase(strands.begin() + static_cast<std::ptrdiff_t>(best->second / 2));
  }
}

/// Thinning stops short of a tip and curls there, so the last bit is replaced by a straight run to the edge.
void run_to_tip(PixelPath& line, const cv::Mat1b& mask, double radius_px) {
  line.resize(line.size() - std::min(line.size() / 4, static_cast<std::size_t>(radius_px)));
  const End end = last_end(line, radius_px);
  const cv::Rect bounds({}, mask.size());
  for (Vector2d at = end.pixel + end.heading;
       bounds.contains(nearest_pixel(at)) && mask(nearest_pixel(at)) != 0; at += end.heading) {
    line.push_back(at);
  }
}

/// Closes the pinholes and frayed edges that a depth sensor leaves, which would become loops in the skeleton.
void mend(cv::Mat1b& mask, double radius_px) {
  cv::morphologyEx(mask, mask, cv::MORPH_CLOSE, cv::Mat());
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(mask, contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
  std::erase_if(contours,
                [&](const auto& contour) { return cv::contourArea(contour) > 8 * square(radius_px); });
  for (const auto& contour : contours) {
    cv::fillPoly(mask, contour, 255);
  }
}

double typical_radius(const cv::Mat1b& mask) {
  cv::Mat1f to_outside;
  cv::distanceTransform(mask, to_outside, cv::DIST_L2, cv::DIST_MASK_PRECISE);
  std::vector<float> radii = depths_under(thinned(mask), to_outside);
  return std::max(quantile(radii, 0.5), 0.5F);
}

}  // namespace

CentreLine trace_centre_line(const cv::Mat1b& mask) {
  constexpr int border = 3;
  const cv::Rect box = cv::boundingRect(mask);
  cv::Mat1b padded;
  cv::copyMakeBorder(mask(box), padded, border, border, border, border,
                     cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
  mend(padded, typical_radius(padded));

  CentreLine line{.pixels = {}, .radius_px = typical_radius(padded)};
  const std::vector<PixelPath> strands = strands_of(thinned(padded), line.radius_px);
  if (strands.empty()) {
    return line;
  }
  line.pixels = longest_chain(strands, line.radius_px);
  for (int end = 0; end < 2; ++end) {
    run_to_tip(line.pixels, padded, line.radius_px);
    std::ranges::reverse(line.pixels);
  }
  for (Vector2d& pixel : line.pixels) {
    pixel += Vector2d(box.x - border, box.y - border);
  }
  return line;
}

}  // namespace limber::vision
