#include "trackers/cells/cutout.hpp"

#include "vision/image/imgproc.hpp"

namespace limber::cells {
namespace {

/// The halo fades out over `halo_px`, and belongs to the nearest cell.
Cutout cutout_of(const Example& given, const Region& region, double halo_px) {
  const Grid& grid = given.grid;
  const int label = given.labels(region.front());
  cv::Rect box;
  for (const int voxel : region) {
    box |= cv::Rect(grid.place_of(voxel).x, grid.place_of(voxel).y, 1, 1);
  }
  const int margin = cvCeil(halo_px);
  box = cv::Rect(box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin) &
        cv::Rect({}, grid.size);
  Cutout cutout{.light{}, .masks{}, .first_slice = std::max(grid.place_of(region.front()).z - 1, 0)};
  const int end = std::min(grid.place_of(region.back()).z + 2, grid.slices);
  for (int z = cutout.first_slice; z < end; ++z) {
    cutout.masks.emplace_back(grid.slice(given.labels, z)(box) == label);
  }
  const cv::Mat1b shadow = cutout.shadow();
  const cv::Mat1f own = distances_to(shadow);
  for (int z = cutout.first_slice; z < end; ++z) {
    const cv::Mat labels = grid.slice(given.labels, z)(box);
    const cv::Mat1f others = distances_to((labels != 0) & (labels != label));
    const cv::Mat1f share = others / (own + others + 1e-3);
    const cv::Mat1f fade = cv::min(cv::max(2 - 2 * own / halo_px, 0), 1);
    cutout.light.emplace_back(
        grid.slice(given.image, z)(box).mul(fade).mul(cv::min(cv::max(3 * share - 1, 0), 1)));
  }
  const cv::Moments moments = cv::moments(shadow, true);
  cutout.axis_rad = std::atan2(2 * moments.mu11, moments.mu20 - moments.mu02) / 2;
  return cutout;
}

cv::Matx22d rotation(double angle_rad) {
  return {std::cos(angle_rad), -std::sin(angle_rad), std::sin(angle_rad), std::cos(angle_rad)};
}

/// `scales` are along its axis and across it.
Cutout warped(Cutout cutout, const cv::Vec2d& scales, double axis_rad, double gain) {
  const cv::Matx22d map = rotation(axis_rad) * cv::Matx22d::diag(scales) * rotation(-cutout.axis_rad);
  const cv::Vec2d half(cutout.masks[0].cols / 2.0, cutout.masks[0].rows / 2.0);
  const cv::Vec2d reach(std::abs(map(0, 0)) * half[0] + std::abs(map(0, 1)) * half[1],
                        std::abs(map(1, 0)) * half[0] + std::abs(map(1, 1)) * half[1]);
  const cv::Vec2d shift = reach - map * half;
  const cv::Matx23d affine(map(0, 0), map(0, 1), shift[0], map(1, 0), map(1, 1), shift[1]);
  const cv::Size size(cvCeil(2 * reach[0]), cvCeil(2 * reach[1]));
  const auto warp = [&](const cv::Mat& image) {
    cv::Mat result;
    cv::warpAffine(image, result, affine, size);
    return result;
  };
  for (std::size_t z = 0; z < cutout.masks.size(); ++z) {
    cutout.light[z] = cv::Mat(gain * warp(cutout.light[z]));
    cutout.masks[z] = cv::Mat(warp(cutout.masks[z]) > 127);
  }
  cutout.axis_rad = axis_rad;
  return cutout;
}

/// Chromatin gathers in lumps before a nucleus divides.
Cutout mottled(Cutout cutout, double grain_px, cv::RNG& random) {
  const double strength = random.uniform(0.0, 0.35);
  for (std::size_t z = 0; z < cutout.light.size(); ++z) {
    cv::Mat1f grain(cutout.light[z].size());
    random.fill(grain, cv::RNG::NORMAL, 0, strength * 2 * std::sqrt(CV_PI) * grain_px);
    cv::GaussianBlur(grain, grain, {}, grain_px);
    cv::add(cutout.light[z], cutout.light[z].mul(grain), cutout.light[z], cutout.masks[z]);
  }
  return cutout;
}

/// A cell that spreads out fades, and in phase contrast its bright parts fade first, or turn dark.
Cutout flattened(Cutout cutout, cv::RNG& random) {
  const double dark_gain = random.uniform(0.4, 1.0);
  const double bright_gain = random.uniform(0.2, 0.8) * (random.uniform(0.0, 1.0) < 0.4 ? -1 : 1);
  for (cv::Mat1f& light : cutout.light) {
    light = cv::Mat(dark_gain * cv::min(light, 0) + bright_gain * cv::max(light, 0));
  }
  return cutout;
}

/// In phase contrast, a cell that has rounded up is a bright disc, often with a dark middle.
Cutout refractile_disc(double radius_px, double brightness, cv::RNG& random) {
  const int side = cvCeil(3.5 * radius_px);
  brightness *= random.uniform(0.6, 1.3);
  constexpr double own_share = 0.78;  // Of the radius. The rest is halo.
  const double core_px = radius_px * random.uniform(0.3, 0.6);
  const double core = random.uniform(-0.6, 0.6);
  const double blur_px = radius_px * random.uniform(0.05, 0.15);
  Cutout disc{{cv::Mat1f(side, side)}, {cv::Mat1b(side, side)}};
  for (int pixel = 0; pixel < side * side; ++pixel) {
    const auto [v, u] = std::div(pixel, side);
    const double away_px = std::hypot(u - side / 2.0, v - side / 2.0);
    const auto within = [&](double edge_px) { return 1 / (1 + std::exp((away_px - edge_px) / blur_px)); };
    disc.light[0](pixel) =
        static_cast<float>(brightness * (within(radius_px + blur_px) - (1 - core) * within(core_px)));
    disc.masks[0](pixel) = away_px < own_share * radius_px ? 255 : 0;
  }
  return disc;
}

}  // namespace

cv::Mat1f distances_to(const cv::Mat& mask) {
  cv::Mat1f distances;
  cv::distanceTransform(mask == 0, distances, cv::DIST_L2, cv::DIST_MASK_3);
  return cv::min(distances, mask.cols);
}

std::vector<Cutout> cutouts_of(const Example& given, double halo_px, cv::RNG& random) {
  constexpr std::size_t most = 40;
  std::vector<Region> regions = regions_of(given.labels);
  std::erase_if(regions, [](const Region& region) { return region.empty(); });
  const cv::Rect inner(1, 1, given.grid.size.width - 2, given.grid.size.height - 2);
  const auto is_cut = [&](const Region& region) {
    return std::ranges::any_of(region, [&](int voxel) {
      return !inner.contains({given.grid.place_of(voxel).x, given.grid.place_of(voxel).y});
    });
  };
  if (!std::ranges::all_of(regions, is_cut)) {
    std::erase_if(regions, is_cut);
  }
  std::vector<Cutout> cutouts;
  for (int index = 0; index < std::ssize(regions) && cutouts.size() < most; ++index) {
    std::swap(regions[index], regions[random.uniform(index, static_cast<int>(regions.size()))]);
    cutouts.push_back(cutout_of(given, regions[index], halo_px));
  }
  return cutouts;
}

Cutout variant_of(const Cutout& cell, double axis_rad, double half_width_px, double disc_brightness,
                  cv::RNG& random) {
  // Far commoner than in life, so that each is learned.
  constexpr double condensed_share = 0.25;
  constexpr double rounded_share = 0.09;
  constexpr double spread_share = 0.2;
  const auto varied = [&](double sigma) { return std::exp(random.gaussian(sigma)); };
  const cv::Vec2d scales{varied(0.2), varied(0.15)};
  const double kind = random.uniform(0.0, 1.0);
  const double amount = random.uniform(0.0, 1.0);
  if (kind < condensed_share) {
    const Cutout small =
        warped(cell, std::lerp(0.4, 0.9, amount) * scales, axis_rad, random.uniform(1.0, 2.5));
    return mottled(small, std::max(half_width_px / 6, 1.0), random);
  }
  if (kind < condensed_share + rounded_share && disc_brightness > 0) {
    return refractile_disc(std::lerp(0.8, 1.5, amount) * half_width_px, disc_brightness, random);
  }
  if (kind > 1 - spread_share) {
    return flattened(warped(cell, {std::lerp(1.2, 2.5, amount), scales[1]}, axis_rad, 1), random);
  }
  return warped(cell, scales, axis_rad, varied(0.25));
}

}  // namespace limber::cells
