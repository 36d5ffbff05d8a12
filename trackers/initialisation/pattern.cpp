#include "trackers/initialisation/pattern.hpp"

#include <fmt/core.h>

#include <numbers>

#include "shapes/mesh/sheet.hpp"
#include "trackers/initialisation/surface.hpp"
#include "vision/depth/triangulation.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

using Eigen::Isometry2d;
using Eigen::Vector2d;

Mesh laid_flat(const Mesh& shape) {
  constexpr double most_strain = 0.03;
  constexpr std::size_t most_triangles = 500'000;
  if (shape.triangles.empty() || !shapes::is_whole(shape) || !(shapes::area_of(shape) > 0)) {
    throw InputError(
        "the shape is no surface: give the cloth's triangles, with finite vertices, or its size");
  }
  if (shape.triangles.size() > most_triangles) {
    throw InputError(
        fmt::format("the shape has over {} triangles: simplify it in a mesh editor", most_triangles));
  }
  const std::vector<std::vector<int>> pieces = shapes::pieces_of(shape.triangles);
  if (pieces.size() > 1) {
    throw InputError(fmt::format("the shape is in {} pieces: give one, or merge the vertices along its seams",
                                 pieces.size()));
  }
  const Mesh bent = shapes::with_triangles(shape, pieces.front());
  Mesh flat = shapes::flattened(bent);
  Mean change;
  const std::vector<Segment> links = shapes::links_of(bent);
  for (const Segment& link : links) {
    change.add(
        std::abs(shapes::span_of(link, flat.vertices).norm() - shapes::span_of(link, bent.vertices).norm()));
  }
  if (const double strain = change.value() / shapes::mean_length(links, bent.vertices);
      !(strain < most_strain)) {
    throw InputError(fmt::format(
        "the shape cannot lie flat without stretching by {:.0f}%: give one layer of the cloth, or no shape",
        100 * strain));
  }
  return flat;
}

/// Metres to the unit in which a flat shape is about as large as what shows, or a few layers of it.
double unit_of(double area, double seen_m2) {
  constexpr double fewest_layers = 0.75;
  constexpr double most_layers = 10;
  for (const double unit : {1.0, 0.001, 0.01, 0.0254}) {
    if (const double layers = area * square(unit) / seen_m2; layers > fewest_layers && layers < most_layers) {
      return unit;
    }
  }
  throw InputError(
      fmt::format("the shape's area is {:.3g} but the mask shows {:.3g} square metres, which is not between "
                  "all of it and a "
                  "tenth: give the shape of this cloth, in metres, centimetres, millimetres or inches",
                  area, seen_m2));
}

}  // namespace

cv::Mat1b rasterised(const Mesh& flat, double cell_m, int margin) {
  const Points at =
      ((flat.vertices.colwise() - flat.vertices.rowwise().minCoeff()) / cell_m).array() + margin;
  cv::Mat1b inside(nearest_int(at.row(1).maxCoeff()) + margin + 1,
                   nearest_int(at.row(0).maxCoeff()) + margin + 1, std::uint8_t{0});
  for (const Triangle& triangle : flat.triangles) {
    std::array<cv::Point, 3> corners;
    std::ranges::transform(triangle, corners.begin(),
                           [&](int corner) { return vision::nearest_pixel(at.col(corner).head<2>()); });
    cv::fillConvexPoly(inside, corners.data(), 3, 255);
  }
  return inside;
}

std::vector<Side> straight_sides_of(const Mesh& flat, double slack_m) {
  constexpr double slack_cells = 8;
  const double cell_m = slack_m / slack_cells;
  const Vector2d origin = flat.vertices.topRows<2>().rowwise().minCoeff();
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(rasterised(flat, cell_m, 0), contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  std::vector<cv::Point> corners;
  cv::approxPolyDP(contours.front(), corners, slack_cells, true);
  const auto place = [&](std::size_t index) -> Vector2d {
    const cv::Point corner = corners[index % corners.size()];
    return origin + cell_m * Vector2d(corner.x, corner.y);
  };
  std::vector<Side> sides;
  sides.reserve(corners.size());
  for (std::size_t index = 0; index < corners.size(); ++index) {
    sides.push_back({place(index), place(index + 1)});
  }
  return sides;
}

Mesh triangulated(const cv::Mat1b& cells, double cell_m, double spacing_m) {
  const vision::Triangulation even = vision::triangulate(cells, spacing_m / cell_m);
  Mesh flat;
  flat.triangles = even.triangles;
  flat.vertices = Points::Zero(3, std::ssize(even.pixels));
  for (int vertex = 0; vertex < flat.vertices.cols(); ++vertex) {
    flat.vertices.col(vertex).head<2>() = cell_m * even.pixels[vertex];
  }
  return flat;
}

Pattern::Pattern(const Mesh& shape, const Start& start, int seen_vertices) {
  constexpr double cells = 500;  // Along the diagonal.
  constexpr int margin = 100;
  constexpr double most_vertices = 400;
  Mesh flat = laid_flat(shape);
  const double seen_m2 = shapes::area_of(surface_from_mask(start.frame, start.frame.object, seen_vertices));
  flat.vertices *= unit_of(shapes::area_of(flat), seen_m2);
  const double area_m2 = shapes::area_of(flat);
  spacing_m_ = std::sqrt(std::max(seen_m2 / seen_vertices, area_m2 / most_vertices));
  cell_m_ = shapes::diagonal_of(flat.vertices) / cells;

  const cv::Mat1b inside = rasterised(flat, cell_m_, margin);
  cv::Mat1f outsets;
  cv::distanceTransform(inside, insets_, cv::DIST_L2, cv::DIST_MASK_5);
  cv::distanceTransform(~inside, outsets, cv::DIST_L2, cv::DIST_MASK_5);
  insets_ = (insets_ - outsets) * (cell_m_ / spacing_m_);

  mesh_ = triangulated(inside, cell_m_, spacing_m_);
  if (mesh_.triangles.size() < 4) {
    throw InputError("the shape is too narrow for a cloth: track it as a rope");
  }
}

double Pattern::inset_of(const Vector2d& place) const {
  const cv::Point cell = vision::nearest_pixel(place / cell_m_);
  return insets_(std::clamp(cell.y, 0, insets_.rows - 1), std::clamp(cell.x, 0, insets_.cols - 1));
}

double Pattern::cost_of(const std::vector<BorderPoint>& border, const Isometry2d& placement) const {
  constexpr double slack = 0.6;  // In spacings, of a piece's border.
  double cost = 0;
  for (const auto& [place, weight] : border) {
    const double inset = inset_of(placement * place) / slack;
    cost += inset < 0 ? square(inset) / (1 - inset / 2) : weight * (1 - robust_weight(inset, 1));
  }
  return cost;
}

Isometry2d Pattern::refined(const std::vector<BorderPoint>& border, Isometry2d placement) const {
  const double radius_m = shapes::diagonal_of(mesh_.vertices) / 2;
  for (int round = 0; round < 12; ++round) {
    const double step_m = spacing_m_ / (3 + round);
    const Isometry2d before = placement;
    for (int way = 0; way < 27; ++way) {
      const Eigen::Vector3d move =
          step_m * Eigen::Vector3i(way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1).cast<double>();
      const Isometry2d moved =
          before * Eigen::Translation2d(move.head<2>()) * Eigen::Rotation2Dd(move.z() / radius_m);
      placement = cost_of(border, moved) < cost_of(border, placement) ? moved : placement;
    }
  }
  return placement;
}

std::vector<Isometry2d> Pattern::placements_of(const std::vector<BorderPoint>& border,
                                               std::size_t most) const {
  constexpr int turns = 48;
  constexpr double alike = 0.3;  // In spacings, by which the insets of two placements differ.
  constexpr std::size_t most_tried = 400;
  std::vector<std::pair<double, Isometry2d>> all;
  for (int turn = 0; turn < 2 * turns; ++turn) {
    Isometry2d placement(Eigen::Rotation2Dd(2 * std::numbers::pi * turn / turns));
    placement.linear().col(0) *= turn < turns ? 1 : -1;  // Either face may be up.
    for (const auto& vertex : mesh_.vertices.colwise()) {
      placement.translation() = vertex.head<2>();
      all.emplace_back(cost_of(border, placement), placement);
    }
  }
  const auto by_cost = [](const auto& one, const auto& other) { return one.first < other.first; };
  std::ranges::stable_sort(all, by_cost);
  all.resize(std::min(all.size(), most_tried));
  for (auto& [cost, placement] : all) {
    placement = refined(border, placement);
    cost = cost_of(border, placement);
  }
  std::ranges::stable_sort(all, by_cost);

  std::vector<Isometry2d> chosen;
  for (const auto& candidate : all) {
    const auto is_alike = [&](const Isometry2d& other) {
      Mean difference;
      for (const BorderPoint& point : border) {
        difference.add(square(inset_of(candidate.second * point.place) - inset_of(other * point.place)));
      }
      return difference.value() < square(alike);
    };
    if (chosen.size() < most && std::ranges::none_of(chosen, is_alike)) {
      chosen.push_back(candidate.second);
    }
  }
  return chosen;
}

}  // namespace limber::tracking
