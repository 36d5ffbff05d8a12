#include "trackers/cells/nuclei.hpp"

#include <limber/error.hpp>

#include "core/numbers.hpp"
#include "trackers/cells/illumination.hpp"
#include "trackers/cells/watershed.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::cells {
namespace {

/// Otsu's threshold, on the root of the brightness so that a few bright nuclei do not set it.
cv::Mat1b brighter_class(const cv::Mat1f& image) {
  cv::Mat1f root;
  cv::normalize(image, root, 0, 1, cv::NORM_MINMAX);
  cv::sqrt(cv::max(root, 0), root);
  cv::Mat1b mask;
  root.convertTo(mask, CV_8U, 255);
  cv::threshold(mask, mask, 0, 255, cv::THRESH_OTSU);
  return mask;
}

/// Nucleoli and vacuoles are holes.
cv::Mat1b filled(const Grid& grid, cv::Mat1b mask, double largest_px2) {
  for (int z = 0; z < grid.slices; ++z) {
    std::vector<std::vector<cv::Point>> borders;
    cv::findContours(grid.slice(mask, z), borders, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
    for (const std::vector<cv::Point>& border : borders) {
      if (cv::contourArea(border) < largest_px2) {
        cv::fillPoly(grid.slice(mask, z), border, 255);
      }
    }
  }
  return mask;
}

/// The half width of the piece in which a typical voxel lies, so that specks do not count.
double half_width_by_area(const Grid& grid, const cv::Mat1w& labels) {
  const cv::Mat1f depths = depths_in(grid, labels);
  std::vector<float> greatest;
  for (const Region& region : regions_of(labels)) {
    greatest.insert(greatest.end(), region.size(), greatest_in(region, depths));
  }
  return std::max<double>(quantile(greatest, 0.5), 2);
}

/// In transmitted light much is darker than the ground, and in fluorescence only noise is.
bool has_dark_ground(const cv::Mat1f& image) {
  constexpr double most_darkness = 0.33;
  std::vector<float> values(image.begin(), image.end());
  const float ground = quantile(values, 0.3);
  return ground - quantile(values, 0.002) < most_darkness * (quantile(values, 0.9995) - ground);
}

/// The share of the labelled voxels that lie in pieces over four times as long as wide, as halos do.
double ragged_share(const Grid& grid, const cv::Mat1w& labels) {
  const cv::Mat1f depths = depths_in(grid, labels);
  double ragged = 0;
  for (const Region& region : regions_of(labels)) {
    const auto size = static_cast<double>(region.size());
    const int slices =
        region.empty() ? 1 : 1 + grid.place_of(region.back()).z - grid.place_of(region.front()).z;
    ragged += size > 4 * CV_PI * square(greatest_in(region, depths)) * slices ? size : 0;
  }
  return ragged / cv::countNonZero(labels);
}

/// `rough` labels tell the size of nuclei and where the ground is.
cv::Mat1w refined(const Grid& grid, const cv::Mat1f& image, const cv::Mat1w& rough) {
  constexpr double edge_share = 0.4;  // Of the brightness beside it. A nucleus dims towards its rim.
  constexpr double dimmest = 0.12;    // Of a typical nucleus. What is dimmer is glare.
  constexpr double least_sigmas = 4;
  const double half_px = half_width_by_area(grid, rough);
  const double blur_px = std::max(half_px / 8, 0.7);
  const cv::Mat1f smooth = blurred(grid, without_background(grid, image, rough, 2 * half_px), blur_px);
  const double floor = least_sigmas * noise_of(image, rough) / (2 * std::sqrt(CV_PI) * blur_px);
  const cv::Mat1f peaks = local_maxima(grid, blurred(grid, smooth, half_px / 5), cvCeil(half_px / 2));
  const cv::Mat1b is_lit = (smooth > edge_share * peaks) & (smooth > floor) &
                           (peaks > dimmest * contrast_of(smooth, regions_of(rough)));
  cv::Mat1w labels = separated(grid, filled(grid, is_lit, square(half_px)));
  const cv::Mat1f depths = depths_in(grid, labels);
  for (const Region& region : regions_of(labels)) {
    if (greatest_in(region, depths) <= half_px / 3) {
      std::ranges::for_each(region, [&](int voxel) { labels(voxel) = 0; });
    }
  }
  return labels;
}

}  // namespace

cv::Mat1w find_nuclei(const Grid& grid, const cv::Mat1f& image) {
  constexpr double most_ragged = 0.25;
  if (const cv::Mat1f smooth = blurred(grid, image, 1.5); has_dark_ground(smooth)) {
    cv::Mat1w labels = refined(
        grid, image, refined(grid, image, separated(grid, filled(grid, brighter_class(smooth), 100))));
    // What is wider than the frame allows is the bright side of uneven light.
    if (cv::countNonZero(labels) > 0 && ragged_share(grid, labels) < most_ragged &&
        half_width_by_area(grid, labels) < std::min(grid.size.width, grid.size.height) / 3.0) {
      return labels;
    }
  }
  throw InputError(
      "the first frame shows no bright nuclei on a dark ground, which are all that is found unaided: paint "
      "some of its cells and give that mask, or choose another channel or first frame");
}

}  // namespace limber::cells
