#include "vision/segmentation/pixel_forest.hpp"

#include "vision/image/lanes.hpp"

namespace limber::vision {
namespace {

std::size_t draw_below(std::size_t count, cv::RNG& random) {
  return static_cast<std::size_t>(static_cast<std::uint64_t>(random.next()) * count >> 32U);
}

/// For each trait, the share of the examples above its threshold, judged from an even sample.
std::array<float, 16> shares_above(std::span<const PixelFeatures> examples, const PixelFeatures& thresholds) {
  constexpr std::size_t most_counted = 128;
  const std::size_t stride = examples.size() / most_counted + 1;
  const cv::v_uint8x16 limits = cv::v_load(thresholds.data());
  cv::v_uint8x16 above = cv::v_setzero_u8();
  float counted = 0;
  for (std::size_t index = 0; index < examples.size(); index += stride, ++counted) {
    above = cv::v_sub_wrap(above, lanes::v_gt(cv::v_load(examples[index].data()), limits));
  }
  PixelFeatures counts;
  cv::v_store(counts.data(), above);
  std::array<float, 16> shares{};
  std::transform(counts.begin(), counts.end(), shares.begin(), [&](float count) { return count / counted; });
  return shares;
}

/// Moves those at or below the threshold to the front and counts them, with no branch to mispredict.
std::size_t sort_out(std::span<PixelFeatures> examples, int trait, int threshold) {
  std::size_t below = 0;
  for (PixelFeatures& example : examples) {
    const bool is_below = example[trait] <= threshold;
    const cv::v_uint8x16 held = cv::v_load(example.data());
    cv::v_store(example.data(), cv::v_load(examples[below].data()));
    cv::v_store(examples[below].data(), held);
    below += static_cast<std::size_t>(is_below);
  }
  return below;
}

}  // namespace

PixelForest::PixelForest(std::span<PixelFeatures> object, std::span<PixelFeatures> others, cv::RNG& random)
    : trees_(tree_count) {
  for (Tree& tree : trees_) {
    grow(tree, 1, object, others, random);
  }
}

float PixelForest::probability(const PixelFeatures& pixel) const {
  std::array<unsigned, tree_count> nodes{};
  nodes.fill(1);
  const Tree* trees = trees_.data();
  for (int level = 0; level < depth; ++level) {
    for (int tree = 0; tree < tree_count; ++tree) {
      const Question& question = trees[tree].questions[nodes[tree]];
      nodes[tree] = 2 * nodes[tree] + static_cast<unsigned>(pixel[question.trait] > question.threshold);
    }
  }
  int sum = 0;
  for (int tree = 0; tree < tree_count; ++tree) {
    sum += trees[tree].shares[nodes[tree] - leaf_count];
  }
  return static_cast<float>(sum) / (255 * tree_count);
}

PixelForest::Question PixelForest::best_question(std::span<const PixelFeatures> object,
                                                 std::span<const PixelFeatures> others, cv::RNG& random) {
  PixelFeatures thresholds;
  const PixelFeatures& one = object[draw_below(object.size(), random)];
  const PixelFeatures& other = others[draw_below(others.size(), random)];
  std::transform(one.begin(), one.end(), other.begin(), thresholds.begin(),
                 [](int first, int second) { return (first + second) / 2; });
  const auto object_above = shares_above(object, thresholds);
  const auto others_above = shares_above(others, thresholds);
  const auto impurity = [&](float object_share, float others_share) {
    const float in = object_share * static_cast<float>(object.size());
    const float out = others_share * static_cast<float>(others.size());
    return in * out / (in + out + 1e-3F);
  };
  // Leaving traits out by chance makes the trees differ, so that no one trait decides alone.
  const unsigned allowed = random.next();
  Question best;
  float least = std::numeric_limits<float>::max();
  for (std::size_t trait = 0; trait < thresholds.size(); ++trait) {
    const float left = impurity(object_above[trait], others_above[trait]) +
                       impurity(1 - object_above[trait], 1 - others_above[trait]);
    if ((allowed >> trait & 1U) != 0 && left < least) {
      least = left;
      best = {static_cast<std::uint8_t>(trait), thresholds[trait]};
    }
  }
  return best;
}

void PixelForest::grow(Tree& tree, int node, std::span<PixelFeatures> object, std::span<PixelFeatures> others,
                       cv::RNG& random) {
  constexpr std::size_t fewest_to_split = 16;
  const std::size_t count = object.size() + others.size();
  if (node >= leaf_count || object.empty() || others.empty() || count < fewest_to_split) {
    while (node < leaf_count) {
      node *= 2;
    }
    tree.shares[node - leaf_count] = cv::saturate_cast<std::uint8_t>(
        255 * (static_cast<double>(object.size()) + 0.25) / (static_cast<double>(count) + 0.5));
    return;
  }
  const Question question = tree.questions[node] = best_question(object, others, random);
  const std::size_t object_below = sort_out(object, question.trait, question.threshold);
  const std::size_t others_below = sort_out(others, question.trait, question.threshold);
  grow(tree, 2 * node, object.first(object_below), others.first(others_below), random);
  grow(tree, 2 * node + 1, object.subspan(object_below), others.subspan(others_below), random);
}

}  // namespace limber::vision
