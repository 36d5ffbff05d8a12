#include <Eigen/Geometry>
#include <limber/error.hpp>
#include <limber/trackers/segment.hpp>
#include <opencv2/core.hpp>

#include "shapes/mesh/geometry.hpp"
#include "trackers/results/outline_measures.hpp"
#include "trackers/segment/input.hpp"
#include "trackers/segment/outline.hpp"

namespace limber::tracking::segmentation {
namespace {

void require_contrast(const Channels& channels) {
  const auto varies = [](const shapes::Field& channel) {
    const auto values = Eigen::ArrayXf::Map(channel.values.data(), channel.grid.count());
    return values.maxCoeff() - values.minCoeff() > 2e-6F * std::abs(values[0]);
  };
  if (std::ranges::none_of(channels, varies)) {
    throw InputError("the picture has one colour throughout. Give one that shows the object.");
  }
}

std::unique_ptr<Force> make_force(Channels channels, SegmentForce kind, double blur_px) {
  if (kind == SegmentForce::region) {
    return std::make_unique<RegionForce>(std::move(channels));
  }
  if (kind == SegmentForce::edge) {
    return std::make_unique<EdgeForce>(edge_strength(channels), blur_px);
  }
  return std::make_unique<FlowForce>(edge_strength(channels), blur_px);
}

std::unique_ptr<Outline> make_outline(shapes::Field start, SegmentModel model, Force& force,
                                      const Drive& drive) {
  if (model == SegmentModel::snake) {
    return start.grid.axes() == 2 ? snake_outline(start, drive.detail_px) : surface_outline(start);
  }
  if (model == SegmentModel::simplex) {
    return simplex_outline(start);
  }
  if (auto* region = dynamic_cast<RegionForce*>(&force)) {
    flood(start, *region, drive.balloon, drive.smoothness_px);
  }
  return level_set_outline(std::move(start));
}

/// Returns false if the outline still moves after the time that it takes to cross the grid several times.
bool settle(Outline& outline, Force& force, const Drive& drive, const shapes::Grid& grid) {
  constexpr double still_on_average_px = 0.03;
  constexpr double still_at_most_px = 1;
  const double time_limit = 200 + 3 * (grid.size.cast<float>() * grid.spacing).matrix().norm();
  for (int round = 0; round * drive.duration() < time_limit; ++round) {
    force.learn(outline.inside());
    const Eigen::ArrayXd moves = outline.evolve(drive).abs() / drive.detail_px;
    if (moves.size() == 0 || (moves.mean() < still_on_average_px && moves.maxCoeff() < still_at_most_px)) {
      return true;
    }
  }
  return false;
}

std::vector<cv::Mat1b> masks_of(const std::vector<shapes::CellRun>& inside, const shapes::Grid& grid) {
  cv::Mat1b all = cv::Mat1b::zeros(grid.size.y() * grid.size.z(), grid.size.x());
  for (const auto& [begin, end] : inside) {
    std::fill(all.data + begin, all.data + end, 255);
  }
  std::vector<cv::Mat1b> masks(grid.size.z());
  for (int z = 0; z < grid.size.z(); ++z) {
    masks[z] = all.rowRange(z * grid.size.y(), (z + 1) * grid.size.y());
  }
  return masks;
}

std::vector<Measure> image_measures(const Mesh& outlines, std::optional<double> pixel_size_m) {
  std::vector<Measure> measures = OutlineMeasures(pixel_size_m).next(outlines, 0, Status::tracked);
  std::erase_if(measures, [](const Measure& measure) { return measure.name.starts_with("speed"); });
  return measures;
}

std::vector<Measure> stack_measures(Mesh surface, std::optional<double> pixel_size_m) {
  surface.vertices *= pixel_size_m.value_or(1);
  double volume = 0;
  Eigen::Vector3d moment = Eigen::Vector3d::Zero();
  for (const Triangle& triangle : surface.triangles) {
    const Eigen::Vector3d sum = surface.vertices(Eigen::indexing::all, triangle).rowwise().sum();
    const double cone = shapes::area_vector(triangle, surface.vertices).dot(sum) / 9;
    volume += cone;
    moment += cone * sum / 4;
  }
  const Eigen::Vector3d centroid = volume > 0 ? moment / volume : moment;
  const bool in_metres = pixel_size_m.has_value();
  return {{in_metres ? "volume_m3" : "volume_px3", volume},
          {in_metres ? "area_m2" : "area_px2", shapes::area_of(surface)},
          {in_metres ? "centroid_u_m" : "centroid_u_px", centroid.x()},
          {in_metres ? "centroid_v_m" : "centroid_v_px", centroid.y()},
          {in_metres ? "centroid_z_m" : "centroid_z_px", centroid.z()}};
}

Segmentation fitted(shapes::Field start, Force& force, double blur_px, const SegmentOptions& options) {
  const shapes::Grid grid = start.grid;
  const bool by_region = options.force == SegmentForce::region;
  const bool by_edge = options.force == SegmentForce::edge;
  const float detail_px = std::max(1.0F, static_cast<float>(blur_px) / 1.5F);
  Drive drive{.force = &force,
              .balloon = static_cast<float>(options.balloon.value_or(by_edge ? -0.5 : 0)),
              .smoothness_px = static_cast<float>(options.smoothness_px.value_or(by_edge ? 2 : 1)),
              .detail_px = detail_px,
              .longest_step = detail_px};
  const auto outline = make_outline(std::move(start), options.model, force, drive);
  const bool settled = settle(*outline, force, drive, grid);

  // Short steps end any swinging. Balloon and tension have chosen the edge, but hold the outline off its
  // crest.
  drive.longest_step *= 0.4F;
  if (!by_region) {
    drive.balloon = 0;
    drive.smoothness_px /= 4;
  }
  outline->evolve(drive);

  const Mesh mesh = outline->mesh();
  return {masks_of(outline->inside(), grid), mesh,
          grid.axes() == 2 ? image_measures(mesh, options.pixel_size_m)
                           : stack_measures(mesh, options.pixel_size_m),
          settled};
}

bool has_stayed(const cv::Mat1b& found, const cv::Mat& start) {
  constexpr double least_overlap = 0.75;
  return cv::countNonZero(found & (start != 0)) >= least_overlap * cv::countNonZero(found | (start != 0));
}

}  // namespace
}  // namespace limber::tracking::segmentation

namespace limber {

Segmentation segment(const std::vector<cv::Mat>& slices, const SegmentStart& start,
                     const SegmentOptions& options) {
  using namespace tracking::segmentation;
  const shapes::Grid grid = checked_grid(slices, options);
  shapes::Field first = start_field(start, grid);
  const bool by_region = options.force == SegmentForce::region;
  const double blur_px = options.blur_px.value_or(by_region ? 1 : 1.5);
  Channels channels = blurred_channels(slices, first, blur_px);
  require_contrast(channels);

  Segmentation found =
      fitted(std::move(first), *make_force(std::move(channels), options.force, blur_px), blur_px, options);
  // If two colours lead away from a border that the user has traced, they do not describe the image.
  const auto* const masks = std::get_if<std::vector<cv::Mat>>(&start);
  if (masks != nullptr && by_region && grid.axes() == 2 && !has_stayed(found.masks.front(), masks->front())) {
    const shapes::Field traced = start_field(start, grid);
    if (const auto local = local_force(blurred_channels(slices, traced, blur_px), traced)) {
      return fitted(traced, *local, blur_px, options);
    }
  }
  return found;
}

}  // namespace limber
