#include "trackers/cells/features.hpp"

#include <bit>

#include "core/vectorise.hpp"

namespace limber::cells {
namespace {

using Run = Eigen::Array<float, 1, Perceptron::lanes>;

constexpr float finest_px = 0.7;  // Each further scale is twice the last.
constexpr std::array<float, 2> texture_scales_px{1.2, 3.5};

/// The first and second derivatives along a run, times the scale to their order (Lindeberg 1998).
struct Jet {
  Jet(const cv::Mat1f& image, int first, float scale_px) {
    const auto at = [&](int u, int v) { return Run::Map(&image(0) + first + v * image.cols + u); };
    value = at(0, 0);
    u = scale_px / 2 * (at(1, 0) - at(-1, 0));
    v = scale_px / 2 * (at(0, 1) - at(0, -1));
    const float area = scale_px * scale_px;
    uu = area * (at(1, 0) + at(-1, 0) - 2 * value);
    vv = area * (at(0, 1) + at(0, -1) - 2 * value);
    uv = area / 4 * (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1));
    slope = (u.square() + v.square() + 1e-12F).sqrt();
  }

  Run value, u, v, uu, vv, uv, slope;
};

/// About the signed logarithm of 1 + |x| / knee, read from the bits of a float. With it a ratio of features,
/// which does not depend on a cell's brightness, is a difference.
LIMBER_VECTORISED void compress(std::span<float> values) {
  constexpr float knee = 0.05;  // Of a cell's contrast: about the noise.
  constexpr float per_bit = 0.35F / (1 << 23);
  for (float& value : values) {
    const int bits = std::bit_cast<int>(1 + std::abs(value) / knee) - std::bit_cast<int>(1.0F);
    value = std::copysign(per_bit * static_cast<float>(bits), value);
  }
}

}  // namespace

Features::Features(const Grid& grid, const cv::Mat1f& image, cv::Size size, const cv::Vec2f& shear)
    : grid_(grid.with_size(size)), shear_(shear) {
  grid_.size += cv::Size(2, 2);
  smooth_[0] = blurred(grid_, padded(resized(grid, image, size)), finest_px);
  for (std::size_t scale = 1; scale < smooth_.size(); ++scale) {
    smooth_.at(scale) = blurred(grid_, smooth_.at(scale - 1), std::sqrt(3) * finest_px * (1 << (scale - 1)));
  }
  // Fine texture would not outlast the resizing.
  const cv::Mat1f sharp = blurred(grid, image, finest_px);
  const cv::Mat1f detail =
      padded(resized(grid, cv::Mat1f(cv::abs(sharp - blurred(grid, sharp, 2 * finest_px)) * 4), size));
  for (std::size_t scale = 0; scale < texture_.size(); ++scale) {
    texture_.at(scale) = blurred(grid_, detail, texture_scales_px.at(scale));
  }
  for (std::size_t sign = 0; sign < 2; ++sign) {
    extremes_.at(2 * sign) = local_maxima(grid_, sign == 0 ? smooth_[0] : cv::Mat1f(-smooth_[0]), 2);
    extremes_.at(2 * sign + 1) = local_maxima(grid_, extremes_.at(2 * sign), 3);
  }
}

cv::Mat1f Features::padded(const cv::Mat1f& image) const {
  const Grid inner{grid_.size - cv::Size(2, 2), grid_.slices};
  cv::Mat1f result(grid_.stacked());
  for (int z = 0; z < grid_.slices; ++z) {
    cv::copyMakeBorder(inner.slice(image, z), grid_.slice(result, z), 1, 1, 1, 1,
                       cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  }
  return result;
}

cv::Mat1f Features::cropped(const cv::Mat1f& image) const {
  const Grid inner{grid_.size - cv::Size(2, 2), grid_.slices};
  cv::Mat1f result(inner.stacked());
  for (int z = 0; z < grid_.slices; ++z) {
    grid_.slice(image, z)(cv::Rect({1, 1}, inner.size)).copyTo(inner.slice(result, z));
  }
  return result;
}

std::vector<int> Features::runs() const {
  const int margin = grid_.size.width + 1;
  const int last = grid_.voxels() - margin - Perceptron::lanes;
  std::vector<int> firsts;
  for (int first = margin; first < last + Perceptron::lanes; first += Perceptron::lanes) {
    firsts.push_back(std::min(first, last));
  }
  return firsts;
}

Perceptron::Block<Perceptron::inputs> Features::of_run(int first) const {
  Perceptron::Block<Perceptron::inputs> block;
  int row = 0;
  const auto add = [&](const auto& values) { block.row(row++).array() = values; };
  const auto add_shape = [&](const Jet& jet) {
    const Run split = ((jet.uu - jet.vv).square() + 4 * jet.uv.square()).sqrt();
    add(jet.value);
    add(jet.slope);
    add(jet.uu + jet.vv + split);  // Twice the Hessian's eigenvalues.
    add(jet.uu + jet.vv - split);
  };
  Jet coarser(texture_[1], first, texture_scales_px[1]);
  add_shape(coarser);
  add_shape(Jet(texture_[0], first, texture_scales_px[0]));
  for (std::size_t scale = smooth_.size(); scale-- > 0;) {
    const Jet jet(smooth_.at(scale), first, finest_px * static_cast<float>(1 << scale));
    add_shape(jet);
    add((jet.u.square() * jet.uu + 2 * jet.u * jet.v * jet.uv + jet.v.square() * jet.vv) /
        jet.slope.square());
    add((jet.u * coarser.u + jet.v * coarser.v) / coarser.slope);
    add(2 * (shear_[0] * jet.u + shear_[1] * jet.v));
    coarser = jet;
  }
  for (const cv::Mat1f& extreme : extremes_) {
    add(Run::Map(&extreme(0) + first));
  }
  compress({block.data(), static_cast<std::size_t>(row * Perceptron::lanes)});
  add(Run::Ones());
  return block;
}

}  // namespace limber::cells
