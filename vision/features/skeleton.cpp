#include "vision/features/skeleton.hpp"

#include <optional>

#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::vision {
namespace {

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

/// Takes off the back of an arc what is too wide for one strand: there two cross at a shallow angle.
void trim_shared(PixelPath& pixels, const cv::Mat1f& to_outside, double radius_px) {
  constexpr double widest = 1.15;  // In radii, besides half a pixel of rounding.
  while (!pixels.empty() && to_outside(nearest_pixel(pixels.back())) > widest * radius_px + 0.5) {
    pixels.pop_back();
  }
}

std::vector<Arc> arcs_of(const cv::Mat1b& mask, double radius_px) {
  cv::Mat1b skeleton = thinned(mask);
  prune(skeleton, radius_px);
  cv::Mat1b junctions(skeleton.size(), 0);
  for (const cv::Point pixel : set_pixels(skeleton)) {
    const bool is_crowded = cv::countNonZero(skeleton(cv::Rect(pixel, cv::Size(2, 2)))) == 4;
    if (is_crowded || branches_at(skeleton, pixel) > 2) {
      cv::circle(junctions, pixel, nearest_int(1.5 * radius_px) + 1, 255, cv::FILLED);
    }
  }
  cv::Mat1b left = skeleton & ~junctions;
  cv::dilate(junctions, junctions, cv::Mat());
  cv::Mat1f to_outside;
  cv::distanceTransform(mask, to_outside, cv::DIST_L2, cv::DIST_MASK_PRECISE);
  std::vector<Arc> arcs;
  for (const cv::Point pixel : set_pixels(left)) {
    if (left(pixel) == 0) {
      continue;
    }
    Arc arc{walk(left, pixel)};
    std::ranges::reverse(arc.pixels);
    arc.pixels.pop_back();
    const PixelPath other_way = walk(left, pixel);
    arc.pixels.insert(arc.pixels.end(), other_way.begin(), other_way.end());
    const bool is_ring = (arc.pixels.front() - arc.pixels.back()).norm() < 2;
    for (bool& is_cut : arc.is_cut) {
      std::ranges::reverse(arc.pixels);
      is_cut = !arc.pixels.empty() && (is_ring || junctions(nearest_pixel(arc.pixels.back())) != 0);
      if (is_cut) {
        trim_shared(arc.pixels, to_outside, radius_px);
      }
    }
    if (static_cast<double>(arc.pixels.size()) > std::max(1.5 * radius_px, 3.0)) {
      arcs.push_back(std::move(arc));
    }
  }
  constexpr std::size_t most_arcs = 100;
  std::ranges::stable_sort(arcs, std::greater(), [](const Arc& arc) { return arc.pixels.size(); });
  arcs.resize(std::min(arcs.size(), most_arcs));
  return arcs;
}

/// Closes the pinholes and frayed edges that a depth sensor leaves, which would become loops in the skeleton.
void mend(cv::Mat1b& mask, double radius_px) {
  cv::morphologyEx(mask, mask, cv::MORPH_CLOSE, cv::Mat());
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(mask, contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
  std::erase_if(contours,
                [&](const auto& contour) { return cv::contourArea(contour) > 8 * square(radius_px); });
  cv::Mat1b filled = mask.clone();
  for (const auto& contour : contours) {
    cv::fillPoly(filled, contour, 255);
  }
  // A hole with the width of a strand all round it lies between two.
  cv::Mat1f to_outside;
  cv::distanceTransform(filled, to_outside, cv::DIST_L2, cv::DIST_MASK_PRECISE);
  for (const auto& contour : contours) {
    if (std::ranges::any_of(contour, [&](cv::Point pixel) { return to_outside(pixel) < 1.4 * radius_px; })) {
      cv::fillPoly(mask, contour, 255);
    }
  }
}

double typical_radius(const cv::Mat1b& mask) {
  cv::Mat1f to_outside;
  cv::distanceTransform(mask, to_outside, cv::DIST_L2, cv::DIST_MASK_PRECISE);
  std::vector<float> radii = depths_under(thinned(mask), to_outside);
  return std::max(quantile(radii, 0.5), 0.5F);
}

}  // namespace

Skeleton::Skeleton(const cv::Mat1b& marks) {
  constexpr int border = 3;
  const cv::Rect box = cv::boundingRect(marks);
  corner = box.tl() - cv::Point(border, border);
  cv::copyMakeBorder(marks(box), mask, border, border, border, border,
                     cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
  mend(mask, typical_radius(mask));
  radius_px = typical_radius(mask);
  arcs = arcs_of(mask, radius_px);
}

}  // namespace limber::vision
