#include "trackers/initialisation/unfolding.hpp"

#include "shapes/mesh/sheet.hpp"
#include "trackers/initialisation/cloth_growth.hpp"
#include "trackers/initialisation/pattern.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

/// With z as the height above the table.
Mesh over(const Plane& table, Mesh mesh) {
  mesh.vertices =
      Eigen::Quaterniond::FromTwoVectors(table.normal, Vector3d::UnitZ()).matrix() * mesh.vertices;
  mesh.vertices.row(2).array() -= table.offset_m;
  return mesh;
}

/// The share of the cloth's pixels that are clear of the upper layer, and lie on the table.
double share_below(const View& upper, const Plane& table, double height_m) {
  constexpr int smear_px = 3;
  const vision::Observation& frame = upper.frame();
  std::vector<cv::Point> pixels;
  cv::findNonZero(
      frame.object & (frame.depth > 0) & ~vision::widened(upper.rendering().element >= 0, smear_px), pixels);
  const auto count = std::ranges::count_if(pixels, [&](cv::Point pixel) {
    return table.height_of(frame.camera.back_project(Vector2d(pixel.x, pixel.y), frame.depth(pixel))) <
           height_m / 3;
  });
  return static_cast<double>(count) / cv::countNonZero(frame.object);
}

/// What speaks for a fold along each side: that the upper layer ends there with only the table beyond, and
/// slopes down to it.
std::vector<double> support_for_folds(const std::vector<Side>& sides, const View& upper, const Plane& table,
                                      double spacing_m) {
  constexpr double telling_slope = 0.25;
  const Points& points = upper.mesh().vertices;
  const Points places = over(table, upper.mesh()).vertices;
  std::vector<double> support_m(sides.size());
  for (const shapes::Edge& edge : shapes::edges_of(upper.mesh().triangles)) {
    const shapes::Stencil middle = shapes::point_on(edge.ends, 0.5);
    const Vector3d point = middle.of(points);
    const Vector3d along = shapes::span_of(edge.ends, points);
    const Vector3d outwards = along.cross((point - points.col(edge.wings[0])).cross(along)).normalized();
    const double descent = -table.normal.dot(outwards);
    const Vector3d beyond = point + spacing_m / 2 * (outwards + descent * table.normal).normalized();
    const cv::Point pixel = vision::nearest_pixel(upper.frame().camera.project(beyond));
    if (!edge.on_border() || upper.visibility_at(pixel, beyond.z()) != Visibility::contradicted) {
      continue;
    }
    const Vector2d place = middle.of(places).head<2>();
    for (std::size_t index = 0; const auto& [from, to] : sides) {
      const bool is_near =
          (from + shapes::closest_on_segment(place, from, to) * (to - from) - place).norm() < spacing_m;
      support_m[index++] += is_near ? along.norm() * (1 + std::clamp(descent / telling_slope, 0.0, 2.0)) : 0;
    }
  }
  return support_m;
}

}  // namespace

std::optional<Mesh> unfolded(const Mesh& seen, const Start& start) {
  constexpr double least_below = 0.0005;  // A few pixels, since those beside a step mostly lack depth.
  constexpr double cells = 8;             // In a spacing.
  if (!lies_level(seen, start)) {
    return std::nullopt;
  }
  const Plane& table = start.environment.table.value();
  const View upper(start.observation_model, start.frame, largest_piece_in(start));
  Mesh flap = over(table, upper.mesh());
  Mesh all = over(table, seen);
  const double height_m = flap.vertices.row(2).mean();
  const double spacing_m = shapes::mean_length(shapes::links_of(seen), seen.vertices);
  if (share_below(upper, table, height_m) < least_below) {
    return std::nullopt;
  }
  const std::vector<Side> sides = straight_sides_of(all, spacing_m);
  const std::vector<double> support_m = support_for_folds(sides, upper, table, spacing_m);
  const auto& [from, to] = sides[std::ranges::max_element(support_m) - support_m.begin()];
  const auto fold = Eigen::Hyperplane<double, 2>::Through(from, to);

  const Vector2d centre = flap.vertices.topRows<2>().rowwise().mean();
  const Vector2d outwards = (fold.projection(centre) - centre).normalized();
  // The fold itself takes as much cloth as it is high.
  for (auto vertex : flap.vertices.colwise()) {
    vertex.head<2>() = 2 * fold.projection(vertex.head<2>()) - vertex.head<2>() + height_m * outwards;
  }
  const auto count = static_cast<int>(all.vertices.cols());
  all.vertices.conservativeResize(3, count + flap.vertices.cols());
  all.vertices.rightCols(flap.vertices.cols()) = flap.vertices;
  for (const auto& [a, b, c] : flap.triangles) {
    all.triangles.push_back({count + a, count + b, count + c});
  }
  // Closing the gap between the two layers joins them.
  const double cell_m = spacing_m / cells;
  const int gap_cells = nearest_int((height_m / 2 + 2 * spacing_m) / cell_m);
  cv::Mat1b inside = rasterised(all, cell_m, 2 * gap_cells);
  cv::morphologyEx(inside, inside, cv::MORPH_CLOSE,
                   cv::getStructuringElement(cv::MORPH_ELLIPSE, {2 * gap_cells + 1, 2 * gap_cells + 1}));
  const Mesh flat = triangulated(inside, cell_m, spacing_m / 2);
  return shapes::with_triangles(flat, shapes::pieces_of(flat.triangles).front());
}

}  // namespace limber::tracking
