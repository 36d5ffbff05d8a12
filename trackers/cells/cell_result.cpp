#include "trackers/cells/cell_result.hpp"

#include <Eigen/Eigenvalues>

#include "core/numbers.hpp"
#include "shapes/level_set/zero_level.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/results/outline_measures.hpp"
#include "trackers/status/status_machine.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::cells {
namespace {

/// Its shadow, and in a volume its part of each slice.
void add_masks(const Region& region, const Grid& grid, Result& result) {
  cv::Point least(INT_MAX, INT_MAX);
  cv::Point most;
  for (const int voxel : region) {
    const auto [x, y, z] = grid.place_of(voxel);
    least = {std::min(least.x, x), std::min(least.y, y)};
    most = {std::max(most.x, x + 1), std::max(most.y, y + 1)};
  }
  const auto blank = [&] { return Mask{grid.size, {least, most}, cv::Mat1b(cv::Size(most - least), 0)}; };
  result.mask = blank();
  result.slices.assign(grid.slices > 1 ? grid.slices : 0, {grid.size, {}, {}});
  for (const int voxel : region) {
    const auto [x, y, z] = grid.place_of(voxel);
    result.mask.pixels(y - least.y, x - least.x) = 255;
    if (grid.slices > 1) {
      if (result.slices[z].box.empty()) {
        result.slices[z] = blank();
      }
      result.slices[z].pixels(y - least.y, x - least.x) = 255;
    }
  }
}

/// The zero level of a mask that is smoothed, so that its length is not that of a staircase.
Mesh outline_of(const Mask& mask) {
  constexpr float least_level = 0.01;  // Each pixel stays on its side.
  shapes::Field level({{mask.box.width + 2, mask.box.height + 2, 1}}, 1);
  cv::Mat1f values(level.grid.size.y(), level.grid.size.x(), level.values.data());
  values(cv::Rect({1, 1}, mask.box.size())).setTo(-1, mask.pixels);
  cv::Mat1f smooth;
  cv::GaussianBlur(values, smooth, {5, 5}, 1, 1, cv::BORDER_REPLICATE);
  std::transform(level.values.begin(), level.values.end(), &smooth(0), level.values.begin(),
                 [&](float side, float value) { return side * std::max(side * value, least_level); });
  Mesh outline = shapes::contours(level);
  outline.vertices.topRows<2>().colwise() += Eigen::Vector2d(mask.box.x - 1, mask.box.y - 1);
  return outline;
}

std::vector<Measure> measures_of(const Cell& cell, const Grid& grid, const Mesh& outline,
                                 std::optional<double> pixel_size_m, double step_s) {
  const Appearance& seen = cell.history.last;
  std::vector<Measure> measures;
  const auto add = [&](std::string_view in_pixels, std::string_view in_metres, double value, int power = 1) {
    measures.push_back(
        {pixel_size_m ? in_metres : in_pixels, value * std::pow(pixel_size_m.value_or(1), power)});
  };
  const auto count = static_cast<double>(cell.region.size());
  // The whole axes of the ellipse or ellipsoid with the same second moments.
  const Eigen::Vector3d axes_px =
      2 * std::sqrt(grid.dimensions() + 2) *
      Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>().computeDirect(seen.axes).eigenvalues();
  if (grid.slices > 1) {
    add("volume_px3", "volume_m3", count * grid.spacing_px, 3);
    add("thickness_px", "thickness_m", axes_px[0]);
  } else {
    add("area_px2", "area_m2", count, 2);
    add("perimeter_px", "perimeter_m", shapes::length_of(outline));
  }
  add("length_px", "length_m", axes_px[2]);
  add("width_px", "width_m", axes_px[1]);
  add("centroid_u_px", "centroid_u_m", seen.centre.x());
  add("centroid_v_px", "centroid_v_m", seen.centre.y());
  if (grid.slices > 1) {
    add("centroid_z_px", "centroid_z_m", seen.centre.z());
  }
  add("speed_px_per_s", "speed_m_per_s", cell.is_new ? NAN : cell.history.step_px.norm() / step_s);
  const auto at_ends = grid.slices == 1 ? 0 : std::ranges::count_if(cell.region, [&](int voxel) {
    return grid.place_of(voxel).z % (grid.slices - 1) == 0;
  });
  const double cut_by_ends = static_cast<double>(at_ends) / square(std::cbrt(count * grid.spacing_px));
  measures.push_back({"cut_share", std::min(seen.cut_share + cut_by_ends, 1.0)});
  return measures;
}

}  // namespace

Result result_of(const Cell& cell, const Grid& grid, std::span<const cv::Mat1f> channels,
                 std::optional<double> pixel_size_m, double step_s) {
  constexpr std::array<std::string_view, most_channels> names{"intensity_1", "intensity_2", "intensity_3",
                                                              "intensity_4", "intensity_5", "intensity_6",
                                                              "intensity_7", "intensity_8"};
  constexpr double least_error_radii = 0.04;  // Of a centroid, as measured against known outlines.
  const History& history = cell.history;
  Result result;
  result.label = cell.label;
  add_masks(cell.region, grid, result);
  result.mesh = outline_of(result.mask);
  result.vertex_visible.assign(result.mesh.vertices.cols(), true);

  constexpr double odds_per_presence = 25;
  const double is_a_cell = 1 / (1 + std::exp(-history.support - 1) +
                                std::exp(odds_per_presence * (even_presence - history.last.presence)));
  const tracking::Assessment assessment =
      tracking::assess_frame({.visible_share = 1 - history.last.cut_share / 2,
                              .agreement = std::min(cell.probability, 1.0) * is_a_cell});
  result.status = assessment.status;
  result.confidence = assessment.confidence;
  const Eigen::Vector3d axes(1, 1, grid.slices > 1 ? 1 : 0);
  const double error_px =
      history.last.radius_px() * std::hypot(least_error_radii, (1 - result.confidence) / 2);
  result.points.push_back({.position = history.last.centre,
                           .pixel = history.last.centre.head<2>(),
                           .visible = true,
                           .uncertainty = error_px,
                           .covariance = (square(error_px) / axes.sum() * axes).asDiagonal()});

  result.measures = measures_of(cell, grid, result.mesh, pixel_size_m, step_s);
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    Mean intensity;
    std::ranges::for_each(cell.region, [&](int voxel) { intensity.add(channels[channel](voxel)); });
    result.measures.push_back({names.at(channel), intensity.value()});
  }
  tracking::blank_if_lost(result.measures, result.status);
  return result;
}

}  // namespace limber::cells
