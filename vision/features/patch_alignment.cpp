#include "vision/features/patch_alignment.hpp"

#include <Eigen/LU>
#include <cstring>

#include "core/vectorise.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::vision {
namespace {

using Eigen::Matrix2d;
using Eigen::Vector2d;

constexpr double pixels_per_independent = 16;

constexpr int side = 12;
constexpr double centre = (side - 1) / 2.0;
using Window = Eigen::Array<float, side, side, Eigen::RowMajor>;
using WideWindow = Eigen::Array<float, side + 2, side + 2, Eigen::RowMajor>;

using Quad = float __attribute__((vector_size(4 * sizeof(float))));

[[gnu::always_inline]] inline Quad quad_at(const float* values) {
  Quad quad;
  std::memcpy(&quad, values, sizeof(Quad));
  return quad;
}

/// Whether a window at `pixel` can be read. Levels have a margin, so one that cannot is off the object
/// anyway.
bool fits(const cv::Mat1f& image, const Vector2d& pixel, const Vector2d& reach) {
  return (pixel - reach).minCoeff() >= 0 && pixel.x() + reach.x() < image.cols - 1.001 &&
         pixel.y() + reach.y() < image.rows - 1.001;
}

/// The square of pixels whose centre is at `pixel`.
template <typename Square>
Square read_square(const cv::Mat1f& image, const Vector2d& pixel) {
  const Eigen::Array2d first = pixel.array() - (Square::RowsAtCompileTime - 1) / 2.0;
  const Eigen::Array2i corner = first.cast<int>();
  const Eigen::Array2f share = (first - corner.cast<double>()).cast<float>();
  const auto shifted = [&](int down, int right) {
    return Square::Map(&image(corner.y() + down, corner.x() + right), Eigen::OuterStride<>(image.cols));
  };
  return (1 - share.y()) * ((1 - share.x()) * shifted(0, 0) + share.x() * shifted(0, 1)) +
         share.y() * ((1 - share.x()) * shifted(1, 0) + share.x() * shifted(1, 1));
}

/// A patch as it should look now, with a rim for its slopes.
struct Warped {
  WideWindow grey;
  WideWindow weight;
};

void warp_patch(const Pyramid::Level& level, const Vector2d& pixel, const Matrix2d& warp, double slack,
                Warped& patch) {
  const int stride = level.grey.cols;
  if ((warp - Matrix2d::Identity()).cwiseAbs().maxCoeff() <= slack &&
      fits(level.grey, pixel, Vector2d::Constant(centre + 1))) {
    const auto weights = [&](int shift) {
      return WideWindow::Map(&level.weight(static_cast<int>(pixel.y() - centre - 1) + shift,
                                           static_cast<int>(pixel.x() - centre - 1) + shift),
                             Eigen::OuterStride<>(stride));
    };
    patch.grey = read_square<WideWindow>(level.grey, pixel);
    patch.weight = weights(0).min(weights(1));
    return;
  }
  const Eigen::Matrix2f steps = warp.cast<float>();
  const Eigen::Vector2f corner = (pixel - warp * Vector2d::Constant(centre + 1)).cast<float>();
  const Eigen::Array2f last(static_cast<float>(stride) - 1.01F, static_cast<float>(level.grey.rows) - 1.01F);
  static const WideWindow columns =
      Eigen::Array<float, 1, side + 2>::LinSpaced(0, side + 1).replicate<side + 2, 1>();
  static const WideWindow rows = columns.transpose();
  const WideWindow x = (corner.x() + steps(0, 0) * columns + steps(0, 1) * rows).max(0).min(last.x());
  const WideWindow y = (corner.y() + steps(1, 0) * columns + steps(1, 1) * rows).max(0).min(last.y());
  const Eigen::Array<int, side + 2, side + 2, Eigen::RowMajor> lefts = x.cast<int>();
  const Eigen::Array<int, side + 2, side + 2, Eigen::RowMajor> tops = y.cast<int>();
  // Only the fetching is done pixel by pixel; the arithmetic runs on whole vectors.
  std::array<WideWindow, 4> around;
  const float* greys = level.grey[0];
  const float* weights = level.weight[0];
  for (int at = 0; at < x.size(); ++at) {
    const int index = tops(at) * stride + lefts(at);
    around[0](at) = greys[index];
    around[1](at) = greys[index + 1];
    around[2](at) = greys[index + stride];
    around[3](at) = greys[index + stride + 1];
    patch.weight(at) = std::min(weights[index], weights[index + stride + 1]);
  }
  const WideWindow right = x - lefts.cast<float>();
  const WideWindow top = around[0] + right * (around[1] - around[0]);
  patch.grey = top + (y - tops.cast<float>()) * (around[2] + right * (around[3] - around[2]) - top);
}

/// The patch's grey and its slopes, each less its weighted mean.
struct PatchTemplate {
  std::array<Window, 3> layers;
  Window weight;
  float total = 0;
  float mean_grey = 0;
};

/// Weighted means of a window less `mean_grey`: times each layer, alone, and squared.
LIMBER_VECTORISED std::array<float, 5> moments_of(const float* window, int stride, float right, float down,
                                                  const PatchTemplate& imprint) {
  std::array<Quad, 5> sums{};
  for (int column = 0; column < side; column += 4) {
    const auto between_columns = [&](int row) {
      const float* const values = window + row * stride + column;
      return (1 - right) * quad_at(values) + right * quad_at(values + 1) - imprint.mean_grey;
    };
    Quad above = between_columns(0);
    for (int row = 0; row < side; ++row) {
      const Quad below = between_columns(row + 1);
      const Quad seen = above + down * (below - above);
      const Quad weighted = seen * quad_at(&imprint.weight(row, column));
#pragma GCC unroll 3
      for (int layer = 0; layer < 3; ++layer) {
        sums[layer] += weighted * quad_at(&imprint.layers[layer](row, column));
      }
      sums[3] += weighted;
      sums[4] += weighted * seen;
      above = below;
    }
  }
  std::array<float, 5> means{};
  std::ranges::transform(sums, means.begin(),
                         [&](Quad sum) { return (sum[0] + sum[1] + sum[2] + sum[3]) / imprint.total; });
  return means;
}

struct Alignment {
  Vector2d pixel;
  Matrix2d information;
  double correlation = 0;
};

std::optional<Alignment> align(const Warped& patch, const Pyramid::Level& level, Vector2d pixel) {
  constexpr int most_steps = 6;
  constexpr float least_contrast = 2.5F;  // In grey levels: about a camera's noise.
  const Vector2d reach = Vector2d::Constant(centre);
  if (!fits(level.grey, pixel, reach)) {
    return std::nullopt;
  }
  const auto part = [](const WideWindow& wide, int row, int column) {
    return wide.block<side, side>(row, column);
  };
  PatchTemplate imprint{{part(patch.grey, 1, 1), (part(patch.grey, 1, 2) - part(patch.grey, 1, 0)) / 2,
                         (part(patch.grey, 2, 1) - part(patch.grey, 0, 1)) / 2},
                        part(patch.weight, 1, 0)
                                .min(part(patch.weight, 1, 2))
                                .min(part(patch.weight, 0, 1))
                                .min(part(patch.weight, 2, 1)) *
                            read_square<Window>(level.weight, pixel)};
  const float total = imprint.total = imprint.weight.sum();
  if (total < 0.3F * side * side) {
    return std::nullopt;
  }
  const auto remove_mean = [&](Window& layer) {
    const float mean = (imprint.weight * layer).sum() / total;
    layer -= mean;
    return mean;
  };
  imprint.mean_grey = remove_mean(imprint.layers[0]);
  remove_mean(imprint.layers[1]);
  remove_mean(imprint.layers[2]);
  const auto dot = [&](int a, int b) {
    return (imprint.weight * imprint.layers[a] * imprint.layers[b]).sum() / total;
  };
  const float contrast = std::sqrt(dot(0, 0));
  if (contrast < least_contrast) {
    return std::nullopt;
  }
  Matrix2d structure;
  const double mixed = dot(1, 2);
  structure << dot(1, 1), mixed, mixed, dot(2, 2);
  const Matrix2d inverse = (structure + (0.02 * structure.trace() + 1e-6) * Matrix2d::Identity()).inverse();
  const Vector2d own_slopes(dot(0, 1), dot(0, 2));

  double correlation = 0;
  for (int step = 0; step < most_steps; ++step) {
    const Eigen::Array2i corner = (pixel - reach).array().cast<int>();
    const Eigen::Array2f share = ((pixel - reach).array() - corner.cast<double>()).cast<float>();
    const auto [with_grey, with_u, with_v, mean, mean_square] =
        moments_of(&level.grey(corner.y(), corner.x()), level.grey.cols, share.x(), share.y(), imprint);
    const double gain = contrast / std::sqrt(std::max(mean_square - square(mean), 1e-2F));
    correlation = gain * with_grey / square(contrast);
    const Vector2d move = inverse * (own_slopes - gain * Vector2d(with_u, with_v));
    pixel += move;
    if (!fits(level.grey, pixel, reach)) {
      return std::nullopt;
    }
    if (move.norm() < 0.05) {
      break;
    }
  }
  // What is left over is mostly a change of shape or shade, so only a few pixels count as independent.
  const double independent = total / pixels_per_independent;
  const double left_over = 2 * square(contrast) * std::max(1 - correlation, 0.01);
  return Alignment{pixel, structure * independent / left_over, correlation};
}

}  // namespace

void Pyramid::build(const Observation& frame) {
  constexpr int margin = side / 2 + 2;
  const cv::Rect box =
      frame.color.empty() || frame.region.empty()
          ? cv::Rect()
          : cv::boundingRect(frame.object(frame.region) >= Observation::likely) + frame.region.tl();
  if (box.empty()) {
    levels = {};
    return;
  }
  cv::Mat1b bytes;
  cv::Mat1f grey;
  cv::Mat1f weight;
  cv::cvtColor(frame.color(box), bytes, cv::COLOR_BGR2GRAY);
  bytes.convertTo(grey, CV_32F);
  cv::Mat(frame.object(box) >= Observation::likely).convertTo(weight, CV_32F, 1.0 / 255);
  origin = Vector2d(box.x, box.y);
  cv::Mat1f weighted = grey.mul(weight);
  for (int index = 0; index < level_count; ++index) {
    if (index > 0) {
      cv::pyrDown(weighted, weighted);
      cv::pyrDown(weight, weight);
      cv::divide(weighted, weight + 1e-3, grey);
    }
    cv::copyMakeBorder(grey, levels[index].grey, margin, margin, margin, margin, cv::BORDER_REPLICATE);
    cv::copyMakeBorder(weight, levels[index].weight, margin, margin, margin, margin, cv::BORDER_CONSTANT);
  }
}

std::optional<PatchMatch> find_patch(const Patch& patch, const Pyramid& frame, const Vector2d& guess,
                                     int coarsest_level) {
  constexpr double least_correlation = 0.75;
  constexpr double best_precision_px = 0.4;
  const Vector2d margin = Vector2d::Constant(side / 2.0 + 2);
  if (frame.levels[0].grey.empty() || patch.source->levels[0].grey.empty()) {
    return std::nullopt;
  }
  Vector2d pixel = guess;
  std::optional<Alignment> found;
  Warped warped;
  for (int level = coarsest_level; level >= 0; --level) {
    const double scale = 1 << level;
    const Vector2d in_source = (patch.pixel - patch.source->origin) / scale + margin;
    warp_patch(patch.source->levels[level], in_source, patch.warp, patch.slack, warped);
    found = align(warped, frame.levels[level], (pixel - frame.origin) / scale + margin);
    if (found && found->correlation > (level == 0 ? least_correlation : 0.5)) {
      pixel = (found->pixel - margin) * scale + frame.origin;
    } else {
      found.reset();
    }
  }
  if (!found) {
    return std::nullopt;
  }
  const Matrix2d identity = Matrix2d::Identity();
  return PatchMatch{pixel,
                    (found->information + 1e-3 * identity).inverse() + square(best_precision_px) * identity};
}

}  // namespace limber::vision
