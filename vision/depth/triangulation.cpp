#include "vision/depth/triangulation.hpp"

#include <map>
#include <numbers>
#include <numeric>

#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::vision {
namespace {

using Contour = std::vector<cv::Point>;
using Sites = std::vector<cv::Point2f>;

// Contours run through the centres of pixels. On a magnified mask that is close to the true outline.
constexpr int zoom = 4;

/// The outline of the largest part and of its larger holes, with the corners kept.
std::vector<Contour> outlines(const cv::Mat1b& mask, double spacing) {
  std::vector<Contour> contours;
  std::vector<cv::Vec4i> hierarchy;
  cv::findContours(mask, contours, hierarchy, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
  const auto area = [](const Contour& contour) { return cv::contourArea(contour); };
  const auto largest = std::ranges::max_element(contours, {}, area) - contours.begin();
  std::vector<Contour> kept;
  for (int i = 0; i < std::ssize(contours); ++i) {
    if (i == largest || (hierarchy[i][3] == largest && area(contours[i]) > 2 * square(spacing))) {
      cv::approxPolyDP(contours[i], kept.emplace_back(), std::max(spacing / 12, 1.0 * zoom), true);
    }
  }
  return kept;
}

/// Adds a site unless that would make a very short edge.
void add_site(Sites& sites, cv::Point2f site, double spacing) {
  if (std::ranges::none_of(sites,
                           [&](cv::Point2f other) { return cv::norm(other - site) < 0.4 * spacing; })) {
    sites.push_back(site);
  }
}

Sites outline_sites(const std::vector<Contour>& polygons, double spacing) {
  Sites sites;
  for (const Contour& polygon : polygons) {
    const auto corner = [&](std::size_t i) -> cv::Point2f { return polygon[i % polygon.size()]; };
    // Of corners that crowd each other, the one that sticks out farthest goes in.
    const cv::Point2f centre = cv::minAreaRect(polygon).center;
    Sites corners(polygon.begin(), polygon.end());
    std::ranges::stable_sort(corners, {}, [&](cv::Point2f site) { return -cv::norm(site - centre); });
    for (const cv::Point2f site : corners) {
      add_site(sites, site, spacing);
    }
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const int steps = nearest_int(cv::norm(corner(i + 1) - corner(i)) / spacing);
      for (int step = 1; step < steps; ++step) {
        add_site(sites, corner(i) + (corner(i + 1) - corner(i)) * step / steps, spacing);
      }
    }
  }
  return sites;
}

/// Adds a honeycomb whose rows run across `long_axis`.
void add_inner_sites(Sites& sites, const cv::Mat1b& inside, cv::Point2f long_axis, double spacing) {
  cv::Mat1f to_outline;
  cv::distanceTransform(inside, to_outline, cv::DIST_L2, cv::DIST_MASK_5);
  const cv::Point2f centre = cv::Point2f(inside.size()) / 2;
  const cv::Point2f across(-long_axis.y, long_axis.x);
  const int reach = nearest_int(cv::norm(centre) / spacing * 1.2) + 1;
  for (int row = -reach; row <= reach; ++row) {
    for (int column = -reach; column <= reach; ++column) {
      const cv::Point2f site = centre + spacing * (row * std::numbers::sqrt3 / 2 * long_axis +
                                                   (column + (row & 1) / 2.0) * across);
      // Newer OpenCV does not round a point before it asks whether a box contains it, but does to read a
      // pixel.
      const cv::Point pixel = site;
      if (cv::Rect({}, inside.size()).contains(pixel) && to_outline(pixel) > 0.55 * spacing) {
        sites.push_back(site);
      }
    }
  }
}

/// The Delaunay triangles that lie inside, slivers along the outline aside.
std::vector<std::array<cv::Point2f, 3>> inner_triangles(const Sites& sites, const cv::Mat1b& inside,
                                                        double spacing) {
  cv::Subdiv2D delaunay(grown({{}, inside.size()}, inside.cols + inside.rows));
  delaunay.insert(sites);
  std::vector<cv::Vec6f> all;
  delaunay.getTriangleList(all);
  std::vector<std::array<cv::Point2f, 3>> kept;
  for (const cv::Vec6f& corners : all) {
    const cv::Point2f a(corners[0], corners[1]);
    const cv::Point2f b(corners[2], corners[3]);
    const cv::Point2f c(corners[4], corners[5]);
    const double twice_area = (b - a).cross(c - a);
    const double height =
        std::abs(twice_area) / std::max({cv::norm(b - a), cv::norm(c - b), cv::norm(a - c)});
    if (height > 0.15 * spacing && inside((a + b + c) / 3) != 0) {
      kept.push_back(twice_area < 0 ? std::array{a, b, c} : std::array{a, c, b});
    }
  }
  return kept;
}

}  // namespace

Triangulation triangulate(const cv::Mat1b& mask, double spacing_px) {
  const cv::Rect box = cv::boundingRect(mask);
  const int scale = std::clamp(2000 / std::max(box.width, box.height), 1, zoom);
  const double spacing = spacing_px * scale;
  cv::Mat1b inside;
  cv::copyMakeBorder(mask(box), inside, 1, 1, 1, 1, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
  cv::resize(inside, inside, {}, scale, scale, cv::INTER_LINEAR);
  const std::vector<Contour> polygons = outlines(inside > 127, spacing);
  inside = 0;
  cv::fillPoly(inside, polygons, 255);

  Sites sites = outline_sites(polygons, spacing);
  std::array<cv::Point2f, 4> frame;
  cv::minAreaRect(sites).points(frame.data());
  const cv::Point2f side =
      std::max(frame[1] - frame[0], frame[2] - frame[1], [](auto a, auto b) { return a.dot(a) < b.dot(b); });
  const cv::Point2f long_axis = side / std::max(cv::norm(side), 1e-6);
  add_inner_sites(sites, inside, long_axis, spacing);

  const auto triangles = inner_triangles(sites, inside, spacing);
  const auto order = [&](cv::Point2f site) {
    return std::tuple(nearest_int(site.dot(long_axis) / spacing * 4), long_axis.cross(site), site.x, site.y);
  };
  const auto comes_first = [&](cv::Point2f a, cv::Point2f b) { return order(a) < order(b); };
  std::map<cv::Point2f, int, decltype(comes_first)> numbers(comes_first);
  for (const auto& corners : triangles) {
    for (const cv::Point2f corner : corners) {
      numbers[corner] = 0;
    }
  }
  Triangulation result;
  for (auto& [site, number] : numbers) {
    number = static_cast<int>(result.pixels.size());
    result.pixels.emplace_back((site.x + 0.5) / scale - 1.5 + box.x, (site.y + 0.5) / scale - 1.5 + box.y);
  }
  for (const auto& [a, b, c] : triangles) {
    result.triangles.push_back({numbers[a], numbers[b], numbers[c]});
  }
  return result;
}

}  // namespace limber::vision
