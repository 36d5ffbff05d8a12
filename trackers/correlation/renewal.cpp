#include "trackers/correlation/renewal.hpp"

#include "core/archive.hpp"

namespace limber::tracking::dic {
namespace {

/// Down to this, the error that a changed texture causes is less than a few renewals would leave.
constexpr double sound_correlation = 0.85;

}  // namespace

const Grid<Block>& Renewal::blocks_for(const Reference& reference, const SplineImage& image,
                                       Grid<Warp>& warps) {
  constexpr double least_share = 0.5;
  if (!blocks_.values().empty()) {
    const Matching with_first(reference, reference.blocks, image, warps);
    if (with_first.typical_correlation() < sound_correlation || with_first.matched_share() < least_share) {
      return blocks_;
    }
    *this = {};
  }
  return reference.blocks;
}

void Renewal::conclude(const Reference& reference, const SplineImage& image, const Matching& matching,
                       Grid<CellEstimate>& estimates) {
  constexpr double least_share = 0.25;  // Of the cells: fewer may be what a cover has left, or chance.
  for_each_in(variances_.all(), [&](cv::Point cell) {
    estimates[cell].shift_variance += variances_[cell].col(0);
    estimates[cell].gradient_variance += variances_[cell].rightCols<2>();
  });
  const double correlation = matching.typical_correlation();
  best_correlation_ = std::max(best_correlation_, correlation);
  // Where noise alone keeps the correlation low, a new reference would do no better.
  if (correlation > sound_correlation || 1 - correlation < 1.5 * (1 - best_correlation_) ||
      matching.matched_share() < least_share) {
    return;
  }
  if (blocks_.values().empty()) {
    blocks_ = reference.blocks;
    variances_ = Grid<Eigen::Matrix<float, 2, 3>>(blocks_.size(), Eigen::Matrix<float, 2, 3>::Zero());
  }
  best_correlation_ = 0;
  for_each_in(blocks_.all(), [&](cv::Point cell) {
    const auto& [warp, shift_variance, gradient_variance, gauge] = estimates[cell];
    if (const Block block = matching.is_matched(cell)
                                ? Block::in(image, reference.centre_of(cell) + warp.shift, warp.deformation())
                                : Block();
        !block.is_empty()) {
      blocks_[cell] = block;
      variances_[cell] << shift_variance, gradient_variance;
    }
  });
}

void Renewal::serialise(const Archive& archive, cv::Size cells) {
  archive.hint("best_correlation", best_correlation_);
  cv::Size size = blocks_.size();
  archive.hint("cells", size);
  if (size != cells) {
    return;
  }
  if (archive.is_read()) {
    blocks_ = Grid<Block>(cells);
  }
  std::vector<Block::Layers> layers(cells.area());
  std::ranges::transform(blocks_.values(), layers.begin(), &Block::layers);
  archive.serialise("layers", layers);
  archive.require(std::ssize(layers) == cells.area(), "layers");
  if (archive.is_read()) {
    std::ranges::transform(layers, blocks_.values().begin(),
                           [](const Block::Layers& each) { return each.isZero() ? Block() : Block(each); });
    variances_ = Grid<Eigen::Matrix<float, 2, 3>>(cells, Eigen::Matrix<float, 2, 3>::Zero());
  }
  archive.hint("variances", variances_.values());
}

}  // namespace limber::tracking::dic
