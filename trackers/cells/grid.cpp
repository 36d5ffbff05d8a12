#include "trackers/cells/grid.hpp"

#include "core/numbers.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::cells {

namespace {

cv::Mat resized_slices(const Grid& grid, const cv::Mat& image, cv::Size size, int interpolation) {
  const Grid other = grid.with_size(size);
  cv::Mat result(other.stacked(), image.type());
  for (int z = 0; z < grid.slices; ++z) {
    cv::resize(grid.slice(image, z), other.slice(result, z), size, 0, 0, interpolation);
  }
  return result;
}

}  // namespace

Region Grid::moved(const Region& region, const Eigen::Vector3d& shift_px) const {
  const cv::Point3i shift(nearest_int(shift_px.x()), nearest_int(shift_px.y()),
                          nearest_int(shift_px.z() / spacing_px));
  Region result;
  result.reserve(region.size());
  for (const int voxel : region) {
    if (const auto [x, y, z] = place_of(voxel) + shift;
        cv::Rect({}, size).contains({x, y}) && z >= 0 && z < slices) {
      result.push_back((z * size.height + y) * size.width + x);
    }
  }
  return result;
}

cv::Mat1f blurred(const Grid& grid, const cv::Mat1f& image, double sigma_px) {
  const auto taps = [](double sigma) { return 2 * cvCeil(2.5 * sigma) + 1; };
  cv::Mat1f result(image.size());
  for (int z = 0; z < grid.slices; ++z) {
    cv::GaussianBlur(grid.slice(image, z), grid.slice(result, z), {taps(sigma_px), taps(sigma_px)}, sigma_px,
                     sigma_px, cv::BORDER_REFLECT | cv::BORDER_ISOLATED);
  }
  if (const double sigma = sigma_px / grid.spacing_px; grid.slices > 1) {
    const cv::Mat by_slice = result.reshape(1, grid.slices);
    cv::GaussianBlur(by_slice.clone(), by_slice, {1, taps(sigma)}, sigma, sigma, cv::BORDER_REFLECT);
  }
  return result;
}

cv::Mat1f local_maxima(const Grid& grid, const cv::Mat1f& image, int reach_px) {
  cv::Mat1f result(image.size());
  for (int z = 0; z < grid.slices; ++z) {
    cv::dilate(grid.slice(image, z), grid.slice(result, z),
               cv::Mat1b::ones(2 * reach_px + 1, 2 * reach_px + 1), {-1, -1}, 1,
               cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  }
  if (grid.slices > 1) {
    const cv::Mat by_slice = result.reshape(1, grid.slices);
    cv::dilate(by_slice.clone(), by_slice, cv::Mat1b::ones(2 * cvCeil(reach_px / grid.spacing_px) + 1, 1));
  }
  return result;
}

cv::Mat1f resized(const Grid& grid, const cv::Mat1f& image, cv::Size size) {
  // Down to a half, linear interpolation reads every pixel, and is several times as fast.
  return resized_slices(grid, image, size,
                        2 * size.width < grid.size.width ? cv::INTER_AREA : cv::INTER_LINEAR);
}

cv::Mat1w resized(const Grid& grid, const cv::Mat1w& labels, cv::Size size) {
  return resized_slices(grid, labels, size, cv::INTER_NEAREST_EXACT);
}

float greatest_in(const Region& region, const cv::Mat1f& image) {
  float greatest = 0;
  std::ranges::for_each(region, [&](int voxel) { greatest = std::max(greatest, image(voxel)); });
  return greatest;
}

std::vector<Region> regions_of(const cv::Mat1w& labels) {
  std::vector<Region> regions(1);
  for (int voxel = 0; voxel < labels.rows * labels.cols; ++voxel) {
    if (const std::size_t label = labels(voxel); label != 0) {
      regions.resize(std::max(regions.size(), label + 1));
      regions[label].push_back(voxel);
    }
  }
  return regions;
}

int count_of(const cv::Mat1w& labels) {
  return static_cast<int>(
      std::ranges::count_if(regions_of(labels), [](const Region& region) { return !region.empty(); }));
}

cv::Mat1f depths_in(const Grid& grid, const cv::Mat1w& labels) {
  const cv::Mat cross = cv::getStructuringElement(cv::MORPH_CROSS, {3, 3});
  cv::Mat1f depths(labels.size());
  for (int z = 0; z < grid.slices; ++z) {
    cv::Mat step;
    cv::morphologyEx(grid.slice(labels, z).clone(), step, cv::MORPH_GRADIENT, cross);
    cv::Mat1f depth;
    cv::distanceTransform(step == 0, depth, cv::DIST_L2, cv::DIST_MASK_5);
    // The pixels beside an outline are half a pixel from it. A label that fills its slice has none.
    cv::Mat(cv::min(depth + 0.5, grid.size.width)).copyTo(grid.slice(depths, z));
  }
  return depths.setTo(0, labels == 0);
}

double half_width_px(const Grid& grid, const cv::Mat1w& labels) {
  const cv::Mat1f depths = depths_in(grid, labels);
  std::vector<float> greatest;
  for (const Region& region : regions_of(labels)) {
    if (!region.empty()) {
      greatest.push_back(greatest_in(region, depths));
    }
  }
  return std::max<double>(quantile(greatest, 0.5), 1);
}

}  // namespace limber::cells
