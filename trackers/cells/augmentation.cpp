#include "trackers/cells/augmentation.hpp"

#include "core/numbers.hpp"
#include "trackers/cells/cutout.hpp"
#include "trackers/cells/illumination.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::cells {
namespace {

/// Lays cutouts against each other.
class Collage {
 public:
  explicit Collage(const Grid& grid)
      : example_{grid, cv::Mat1f::zeros(grid.stacked()), cv::Mat1w::zeros(grid.stacked())},
        taken_(grid.size, 0) {}

  /// Tries places within `reach_px` of one, and takes that where it touches most without lying on others.
  /// Returns where its middle has come, if anywhere.
  std::optional<cv::Point> add(const Cutout& cutout, cv::Point near, double reach_px, int tries,
                               cv::RNG& random) {
    constexpr double most_overlap = 0.08;
    constexpr int sample_count = 150;
    const cv::Mat1b shadow = cutout.shadow();
    const cv::Point half(shadow.cols / 2, shadow.rows / 2);
    std::vector<cv::Point> body;
    cv::findNonZero(shadow, body);
    const int stride = 1 + static_cast<int>(body.size()) / sample_count;
    const auto share_taken = [&](cv::Point middle, double swelling) {
      Mean taken;
      for (std::size_t index = 0; index < body.size(); index += stride) {
        const cv::Point pixel = middle + swelling * (body[index] - half);
        taken.add(static_cast<double>(cv::Rect({}, taken_.size()).contains(pixel) && taken_(pixel) != 0));
      }
      return taken.value();
    };
    std::optional<cv::Point> best;
    double most_contact = -1;
    for (int trial = 0; trial < tries && !body.empty(); ++trial) {
      const cv::Point middle = near + cv::Point(cv::Point2d{random.uniform(-reach_px, reach_px),
                                                            random.uniform(-reach_px, reach_px)});
      if (!cv::Rect({}, taken_.size()).contains(middle) || taken_(middle) != 0 ||
          share_taken(middle, 1) > most_overlap) {
        continue;
      }
      if (const double contact = share_taken(middle, 1.4); contact > most_contact) {
        most_contact = contact;
        best = middle;
      }
    }
    if (best) {
      paste(cutout, *best - half);
    }
    return best;
  }

  [[nodiscard]] const Example& example() const { return example_; }

 private:
  void paste(const Cutout& cutout, cv::Point corner) {
    const Grid& grid = example_.grid;
    const cv::Rect box = cv::Rect(corner, cutout.masks[0].size()) & cv::Rect({}, grid.size);
    ++count_;
    for (int z = 0; z < std::ssize(cutout.masks); ++z) {
      cv::Mat labels = grid.slice(example_.labels, cutout.first_slice + z)(box);
      cv::Mat image = grid.slice(example_.image, cutout.first_slice + z)(box);
      const cv::Mat mask = cutout.masks[z](box - corner);
      // Cells that press on each other give way: neither shines through the other.
      image.setTo(0, mask & (labels != 0));
      image += cutout.light[z](box - corner);
      labels.setTo(count_, mask);
      taken_(box) |= mask;
    }
  }

  Example example_;
  cv::Mat1b taken_;  ///< In any slice.
  int count_ = 0;
};

/// The ground of an example with its debris, mirrored to fill the grid. Noise takes the place of the cells.
cv::Mat1f ground_of(const Example& given, const Grid& grid, double halo_px, cv::RNG& random) {
  const cv::Size size = given.grid.size;
  const cv::Point corner{random.uniform(0, size.width), random.uniform(0, size.height)};
  const cv::Matx23d crop(1, 0, corner.x, 0, 1, corner.y);
  const auto cropped = [&](const cv::Mat& image, int z) {
    cv::Mat part;
    cv::warpAffine(given.grid.slice(image, z).clone(), part, crop, grid.size,
                   cv::WARP_INVERSE_MAP | cv::INTER_NEAREST, cv::BORDER_REFLECT);
    return part;
  };
  cv::Mat1f ground(grid.stacked());
  random.fill(ground, cv::RNG::NORMAL, 0, noise_of(given.image, given.labels));
  for (int z = 0; z < grid.slices && given.is_complete; ++z) {
    const cv::Mat1f share = cv::min(cv::max(2 * distances_to(cropped(given.labels, z)) / halo_px - 1, 0), 1);
    cv::Mat1f rest;
    cv::sqrt(1 - share.mul(share), rest);
    cv::Mat(grid.slice(ground, z).mul(rest) + cropped(given.image, z).mul(share))
        .copyTo(grid.slice(ground, z));
  }
  return ground;
}

}  // namespace

Example crowd_of(const Example& given, double half_width_px, bool may_turn, cv::RNG& random) {
  constexpr double half_widths_across = 30;
  constexpr int attempts = 110;  // About half find room, and cover half of it.
  constexpr double lone_share = 0.45;
  constexpr int tries_to_touch = 120;
  constexpr double least_halo_px = 8;  // That of the optics, which small cells have too.
  const double halo_px = std::max(half_width_px, least_halo_px);
  const std::vector<Cutout> cutouts = cutouts_of(given, halo_px, random);
  const int side = cvCeil(std::max(half_widths_across * half_width_px / std::cbrt(given.grid.slices), 64.0));
  Collage collage({{side, side}, given.grid.slices, given.grid.spacing_px});
  double brightest = 0;
  if (may_turn && given.grid.slices == 1) {
    cv::minMaxLoc(given.image, nullptr, &brightest, nullptr, nullptr, given.labels != 0);
  }
  const auto any_of = [&](const auto& all) -> const auto& {
    return all[random.uniform(0, static_cast<int>(all.size()))];
  };
  std::vector<std::pair<cv::Point, double>> placed;  // Their middles and axes.
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const bool is_alone = placed.empty() || random.uniform(0.0, 1.0) < lone_share;
    const auto [near, near_axis_rad] =
        is_alone ? std::pair(cv::Point{random.uniform(0, side), random.uniform(0, side)}, 0.0)
                 : any_of(placed);
    const Cutout& cell = any_of(cutouts);
    // Long cells that touch often lie side by side.
    const double axis_rad = !may_turn                      ? cell.axis_rad
                            : is_alone || attempt % 2 == 0 ? random.uniform(0.0, CV_2PI)
                                                           : near_axis_rad + random.gaussian(0.1);
    const Cutout cutout = variant_of(cell, axis_rad, half_width_px, brightest, random);
    const double reach_px = 0.7 * std::max(cutout.masks[0].cols, cutout.masks[0].rows);
    if (const auto middle = collage.add(cutout, near, reach_px, is_alone ? 1 : tries_to_touch, random)) {
      placed.emplace_back(*middle, cutout.axis_rad);
    }
  }
  Example example = collage.example();
  const double ground_gain = random.uniform(0.8, 1.2);
  example.image += ground_gain * ground_of(given, example.grid, halo_px, random);
  return example;
}

}  // namespace limber::cells
