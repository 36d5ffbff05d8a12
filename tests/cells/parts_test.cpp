#include "tests/catch.hpp"
#include "trackers/cells/candidates.hpp"
#include "trackers/cells/perceptron.hpp"
#include "trackers/cells/set_packing.hpp"
#include "trackers/cells/watershed.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::test {

TEST_CASE("Set packing finds what trying every choice does") {
  constexpr int count = 12;
  cv::RNG random(5);
  int best_found = 0;
  for (int trial = 0; trial < 100; ++trial) {
    // Items 0 to 3 are cells, which move to one of 4 to 9 or divide into two.
    std::vector<cells::Hypothesis> hypotheses;
    for (int index = 0; index < count; ++index) {
      const int item = random.uniform(4, 9);
      hypotheses.push_back(
          {index % 3 == 0 ? std::vector{index % 4, item, item + 1} : std::vector{index % 4, item},
           random.uniform(-5.0, 8.0)});
    }
    const auto cost_of = [&](unsigned choice) {
      std::vector<int> uses(10);
      double cost = 0;
      for (int index = 0; index < count; ++index) {
        if ((choice >> index & 1U) != 0) {
          cost += hypotheses[index].cost - 2.0 * static_cast<double>(hypotheses[index].items.size());
          std::ranges::for_each(hypotheses[index].items, [&](int item) { ++uses[item]; });
        }
      }
      return std::ranges::max(uses) > 1 ? HUGE_VAL : cost;
    };
    double least = 0;
    for (unsigned choice = 0; choice < 1U << count; ++choice) {
      least = std::min(least, cost_of(choice));
    }
    unsigned chosen = 0;
    std::ranges::for_each(cells::pack(hypotheses, std::vector(10, 2.0)).chosen,
                          [&](int index) { chosen |= 1U << index; });
    REQUIRE(std::isfinite(cost_of(chosen)));
    best_found += static_cast<int>(cost_of(chosen) < least + 0.2);
  }
  CHECK(best_found >= 90);  // The others have no whole solution of the linear programme.
}

TEST_CASE("The perceptron learns odds that no line can give") {
  using cells::Perceptron;
  cv::RNG random(2);
  std::vector<Perceptron::Batch> batches(300);
  for (auto& [features, targets] : batches) {
    features.setZero();
    for (int lane = 0; lane < Perceptron::lanes; ++lane) {
      features.col(lane).head<3>() << 1, random.uniform(-1.0F, 1.0F), random.uniform(-1.0F, 1.0F);
      const float product = features(1, lane) * features(2, lane);
      targets.col(lane) << static_cast<float>(product > 0), 1 / (1 + std::exp(-2 * product));
    }
  }
  Perceptron perceptron(random);
  perceptron.train(std::span(batches).subspan(1), 3000, random);
  const auto odds = perceptron.log_odds(batches[0].features);
  const Eigen::ArrayXXf products = batches[0].features.row(1).cwiseProduct(batches[0].features.row(2));
  CHECK((odds.row(0).array() * products > 0).count() >= 62);
  CHECK((odds.row(1).array() - 2 * products).abs().mean() < 0.1);
}

TEST_CASE("A binary mask is cut at waists, and nowhere else") {
  cv::Mat1b mask(80, 160, uchar{0});
  cv::circle(mask, {30, 30}, 12, 255, cv::FILLED);
  cv::circle(mask, {50, 32}, 12, 255, cv::FILLED);
  cv::ellipse(mask, {110, 40}, {40, 8}, 25, 0, 360, 255, cv::FILLED);
  const cv::Mat1w labels = cells::separated({mask.size()}, mask);
  CHECK(cells::count_of(labels) == 3);
  CHECK(labels(30, 36) != labels(32, 44));
  CHECK(cv::countNonZero((labels != 0) != mask) == 0);
}

TEST_CASE("Fragments whose borders are all alike give few candidates, and not every subset") {
  constexpr int count = 16;
  std::vector<cells::Region> fragments;
  cells::Borders borders;
  for (int one = 0; one < count; ++one) {
    fragments.push_back({one});
    for (int other = 0; other < one; ++other) {
      borders[{other, one}] = -1;
    }
  }
  const auto candidates = cells::candidates_of({{count, 1}}, fragments, borders, cv::Mat1f(1, count, 1), {});
  CHECK(candidates.size() < count * count * count);
  CHECK(candidates.back().fragments.size() > 3);
}

}  // namespace limber::test
