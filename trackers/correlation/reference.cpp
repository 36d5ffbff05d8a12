#include "trackers/correlation/reference.hpp"

#include "core/numbers.hpp"
#include "trackers/results/labels.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::tracking::dic {
namespace {

constexpr int margin_samples = 8;

/// The mean square of the difference between samples that are `step` apart.
double variogram(const cv::Mat1f& brightness, const cv::Mat1b& mask, int step) {
  const cv::Rect box(0, 0, brightness.cols - step, brightness.rows - step);
  double sum = 0;
  for (const cv::Point shift : {cv::Point(step, 0), cv::Point(0, step)}) {
    const cv::Mat1b both = mask(box) & mask(box + shift);
    sum += cv::norm(brightness(box), brightness(box + shift), cv::NORM_L2SQR, both) /
           (cv::countNonZero(both) + 1);
  }
  return sum;
}

/// Over distances at which a texture is smooth, its variogram grows as their square, and noise adds a
/// constant. A sample may be as wide as that holds.
int pitch_for(const cv::Mat& image, const Mask& mask, int most_pitch) {
  constexpr int fewest_cells = 16;     // Across the patch.
  constexpr double smooth_growth = 3;  // Of 4 for an ideal ramp.
  const cv::Mat1f brightness = SplineImage(image, mask.box, 1).brightness();
  const double width =
      std::min<double>(std::sqrt(cv::countNonZero(mask.pixels)), std::min(mask.box.width, mask.box.height));
  int pitch = 1;
  for (; 2 * pitch <= most_pitch && width >= 2 * pitch * cell_side * fewest_cells; pitch *= 2) {
    const double near = variogram(brightness, mask.pixels, pitch);
    const double middle = variogram(brightness, mask.pixels, 2 * pitch);
    if (!(variogram(brightness, mask.pixels, 4 * pitch) - middle > smooth_growth * std::abs(middle - near))) {
      break;
    }
  }
  return pitch;
}

/// Its standard deviation in counts, by Immerkaer's filter (1996). The finest speckle would pass for noise,
/// but no camera's is above a few percent of its white.
double noise_of(const cv::Mat1f& brightness, const cv::Mat1b& mask) {
  constexpr double most_share = 0.03;
  constexpr double rounding = 0.3;
  const cv::Matx31f second_difference(1, -2, 1);
  cv::Mat1f filtered;
  cv::sepFilter2D(brightness, filtered, CV_32F, second_difference, second_difference);
  // The median, since a bright part is noisier, and would make a dim one seem blank.
  constexpr double median_per_deviation =
      6 * 0.6745;  // The filter's norm, times a normal number's median size.
  constexpr int stride = 3;
  std::vector<float> magnitudes;
  for_each_in({{}, mask.size() / stride}, [&](cv::Point place) {
    if (mask(stride * place) != 0) {
      magnitudes.push_back(std::abs(filtered(stride * place)));
    }
  });
  return std::max(std::min(quantile(magnitudes, 0.5) / median_per_deviation,
                           most_share * cv::norm(brightness, cv::NORM_INF, mask)),
                  rounding);
}

/// The mean of the slopes' outer products round each cell, less that of an even slope. That is shading, which
/// cannot be told from a change of light.
Grid<Eigen::Matrix2d> structures_round(const Grid<Block>& blocks, int reach) {
  cv::Mat_<cv::Vec6f> sums(blocks.size());
  for_each_in(blocks.all(), [&](cv::Point cell) {
    const Eigen::Matrix2d structure = blocks[cell].structure();
    const Eigen::Vector2d slope = blocks[cell].slope_sum();
    sums(cell) = cv::Vec6d(blocks[cell].is_empty() ? 0 : square(cell_side), structure(0, 0), structure(0, 1),
                           structure(1, 1), slope.x(), slope.y());
  });
  cv::boxFilter(sums, sums, -1, {2 * reach + 1, 2 * reach + 1}, {-1, -1}, false, cv::BORDER_CONSTANT);
  Grid<Eigen::Matrix2d> structures(blocks.size(), Eigen::Matrix2d::Zero());
  for_each_in(blocks.all(), [&](cv::Point cell) {
    const cv::Vec6d mean = cv::Vec6d(sums(cell)) / std::max<double>(sums(cell)[0], 1);
    const Eigen::Vector2d slope(mean[4], mean[5]);
    structures[cell] << mean[1], mean[2], mean[2], mean[3];
    structures[cell] -= slope * slope.transpose();
  });
  return structures;
}

/// Marks every window that has hardly more than noise, and every wider one that has so along some direction,
/// as stripes do. Even the smaller is wider than any speckle.
void mark_blanks(Reference& reference, double noise) {
  constexpr int reach = 2;  // In cells, like the next.
  constexpr int stripe_reach = 5;
  constexpr double slope_variance_share = 0.25;  // Of white noise, in a spline's slope along one axis.
  constexpr double least_ratio = 2.5;            // Of the slopes' energy to that of the noise.
  const double least_energy = least_ratio * slope_variance_share * square(noise);
  const auto mark_where = [&](int window_reach, auto energy_of) {
    const Grid<Eigen::Matrix2d> structures = structures_round(reference.blocks, window_reach);
    for_each_in(structures.all(), [&](cv::Point centre) {
      if (!reference.blocks[centre].is_empty() && energy_of(structures[centre]) < least_energy) {
        // One cell more, since that on the rim of a hole has its edge for texture.
        for_each_in(structures.around(centre, reach + 1), [&](cv::Point cell) {
          FieldSample::State& state = reference.states[cell];
          state = state == FieldSample::State::outside ? state : FieldSample::State::blank;
        });
      }
    });
  };
  mark_where(reach, [](const Eigen::Matrix2d& structure) { return structure.trace() / 2; });
  mark_where(stripe_reach, [](const Eigen::Matrix2d& structure) {
    return structure.trace() / 2 - std::hypot((structure(0, 0) - structure(1, 1)) / 2, structure(0, 1));
  });
}

double fineness_of(const Grid<Block>& blocks) {
  double slopes = 0;
  double contrast = 1e-9;
  for_each_in(blocks.all(), [&](cv::Point centre) {
    if (centre.x % 3 != 1 || centre.y % 3 != 1) {
      return;
    }
    PairSums window;
    for_each_in(blocks.around(centre, 1), [&](cv::Point cell) {
      if (const Block& block = blocks[cell]; !block.is_empty()) {
        window.sums += block.compare(block.layers().col(0)).pair.sums;
        slopes += block.structure().trace();
      }
    });
    contrast += window.count() * Likeness(window).variance;
  });
  return slopes / contrast;
}

}  // namespace

Reference::Reference(const cv::Mat& image, const Mask& mask, int most_pitch)
    : pitch(pitch_for(image, mask, most_pitch)) {
  const int cell_px = cell_side * pitch;
  const cv::Point corner(mask.box.x / pitch, mask.box.y / pitch);
  const cv::Point extent_px = mask.box.br() - pitch * corner;
  const cv::Size cells((extent_px.x + cell_px - 1) / cell_px, (extent_px.y + cell_px - 1) / cell_px);
  origin = Eigen::Vector2d(corner.x, corner.y).array() + (cell_side - 1) / 2.0;
  states = Grid<FieldSample::State>(cells, FieldSample::State::outside);
  blocks = Grid<Block>(cells);

  const cv::Rect box_px(pitch * corner, cells * cell_px);
  const SplineImage first(image, vision::grown(box_px, margin_samples * pitch), pitch);
  const cv::Mat1b marked = pixels_in(mask, box_px);
  cv::Mat1b inner;  // The spline reads a little beyond each sample.
  cv::erode(marked, inner, cv::Mat(), {-1, -1}, pitch, cv::BORDER_CONSTANT, 0);
  for_each_in(blocks.all(), [&](cv::Point cell) {
    const cv::Rect pixels(cell_px * cell, cv::Size(cell_px, cell_px));
    if (cv::countNonZero(marked(pixels)) > 0) {
      states[cell] = FieldSample::State::measured;
    }
    if (cv::countNonZero(inner(pixels)) == pixels.area()) {
      blocks[cell] = Block::in(first, centre_of(cell), Eigen::Matrix2d::Identity());
    }
  });

  const cv::Mat1f brightness = SplineImage(image, mask.box, pitch).brightness();
  if (!brightness.empty()) {
    cv::Mat1b on_patch;
    cv::resize(mask.pixels, on_patch, brightness.size(), 0, 0, cv::INTER_NEAREST);
    mark_blanks(*this, noise_of(brightness, on_patch));
  }
  for_each_in(blocks.all(), [&](cv::Point cell) {
    if (states[cell] == FieldSample::State::blank) {
      blocks[cell] = {};
    }
  });
  fineness = fineness_of(blocks);
}

}  // namespace limber::tracking::dic
