#include <numbers>
#include <opencv2/imgproc.hpp>

#include "tests/catch.hpp"
#include "tests/level_set/clips.hpp"
#include "trackers/level_set/evolution.hpp"
#include "trackers/level_set/keyframe.hpp"
#include "trackers/level_set/window.hpp"
#include "vision/flow/affine_motion.hpp"
#include "vision/flow/optical_flow.hpp"
#include "vision/segmentation/pixel_forest.hpp"

namespace limber::test {
namespace {

double mean_error(const Flow& flow, const cv::Vec2f& truth, const cv::Mat1b& chosen) {
  std::array<cv::Mat, 2> errors;
  cv::split(flow - cv::Scalar(truth[0], truth[1]), errors.data());
  cv::magnitude(errors[0], errors[1], errors[0]);
  return cv::mean(errors[0], chosen)[0];
}

/// The signed distance to a circle in the middle of a grid of 64 x 64 cells.
cv::Mat1f circle_depth(double radius) {
  cv::Mat1f depth(64, 64);
  for (int y = 0; y < depth.rows; ++y) {
    for (int x = 0; x < depth.cols; ++x) {
      depth(y, x) = static_cast<float>(radius - std::hypot(x - 31.3, y - 31.6));
    }
  }
  return depth;
}

TEST_CASE("The flow finds a fraction of a pixel, and a small thing that moves far the other way") {
  const Paint ground({90, 120, 100}, 20, 1);
  const Paint ball({100, 110, 150}, 20, 2);
  const cv::Vec2f pan(-2.3F, 0.6F);
  const cv::Vec2f leap(21.5F, -9.25F);
  const Drawing first = draw({160, 120}, ground, {}, {{1, &ball, {60, 65}, {18, 18}}}, 1);
  const Drawing second =
      draw({160, 120}, ground, pan, {{1, &ball, {60 + leap[0], 65 + leap[1]}, {18, 18}}}, 2);
  const Flow flow =
      optical_flow(pyramid_of(features_of(first.picture)), pyramid_of(features_of(second.picture)), {});
  cv::Mat1b core;
  cv::Mat1b disturbed;
  cv::erode(first.labels, core, cv::Mat1b::ones(7, 7));
  cv::dilate(first.labels | second.labels, disturbed, cv::Mat1b::ones(15, 15));
  CHECK(mean_error(flow, leap, core) < 0.3);
  CHECK(mean_error(flow, pan, disturbed == 0) < 0.15);
}

TEST_CASE("The dominant motion ignores a third of the pixels that move otherwise") {
  const AffineMotion truth{{0.02F, -0.01F, 3, 0.015F, 0.03F, -2}};
  Flow flow = truth.flow({90, 60});
  flow.colRange(0, 30) = cv::Vec2f(-15, 12);
  const AffineMotion found = dominant_motion(flow, cv::Mat1b(flow.size(), 255)).value_or(AffineMotion());
  CHECK(cv::norm(found.flow(flow.size()), truth.flow(flow.size()), cv::NORM_INF) < 0.05);
  CHECK_FALSE(dominant_motion(flow, cv::Mat1b(flow.size(), 0)));
}

TEST_CASE("A forest learns a rule that no one trait tells") {
  cv::RNG random(1);
  const auto any_pixel = [&] {
    PixelFeatures traits{};
    std::generate_n(traits.begin(), 3, [&] { return random.uniform(0, 256); });
    return traits;
  };
  const auto is_object = [](const PixelFeatures& traits) { return (traits[0] > 100) != (traits[1] > 160); };
  std::vector<PixelFeatures> object;
  std::vector<PixelFeatures> others;
  for (int index = 0; index < 3000; ++index) {
    const PixelFeatures traits = any_pixel();
    (is_object(traits) ? object : others).push_back(traits);
  }
  const PixelForest forest(object, others, random);
  int right = 0;
  for (int index = 0; index < 1000; ++index) {
    const PixelFeatures traits = any_pixel();
    right += static_cast<int>((forest.probability(traits) > 0.5) == is_object(traits));
  }
  CHECK(right > 920);
}

TEST_CASE("On a plain picture, a disc loses level in proportion to its curvature") {
  const cv::Mat1f plain(64, 64, 100.F);
  const auto evolved = [&](double radius) {
    cv::Mat1f evidence(plain.size(), -1.F);
    evidence.setTo(1, circle_depth(radius) > 0);
    return evolve(evidence, {plain, plain, plain, plain}, cv::Mat1b(plain.size(), 255));
  };
  CHECK(overlap(evolved(16) > 0, circle_depth(16) > 0) > 0.95);
  CHECK(cv::countNonZero(evolved(2) > 0) == 0);
  const auto loss = [&](double radius) { return 1 - cv::mean(evolved(radius), circle_depth(radius) > 0)[0]; };
  CHECK(std::abs(loss(8) / loss(16) - 2) < 0.3);
}

TEST_CASE("Along an edge of the picture, even a small outline is kept") {
  const cv::Mat1b spot = circle_depth(2) > 0;
  const cv::Mat1f plain(spot.size(), 100.F);
  cv::Mat1f picture = plain.clone();
  cv::Mat1f evidence(spot.size(), -1.F);
  picture.setTo(200, spot);
  evidence.setTo(1, spot);
  CHECK(overlap(evolve(evidence, {picture, plain, plain, plain}, cv::Mat1b(spot.size(), 255)) > 0, spot) ==
        1);
}

TEST_CASE("Redistancing keeps an outline to a fraction of a cell") {
  const cv::Mat1f truth = circle_depth(20);
  const cv::Mat1f depth = depth_inside(cv::Mat1f(7 * truth));
  CHECK(cv::norm(depth, truth, cv::NORM_INF, cv::abs(truth) < 0.5) < 0.05);
  CHECK(cv::norm(depth, truth, cv::NORM_INF) < 1.5);
}

TEST_CASE("A keyframe carries its mask to a picture that is like it, and to no other") {
  const cv::Size size(64, 64);
  const Paint ground({90, 120, 100}, 10, 1);
  const auto ball = [&](double radius, int pattern, int seed) {
    const Paint paint({100, 110, 190}, 15, pattern);
    return features_of(draw(size, ground, {}, {{1, &paint, {31.3, 31.6}, {radius, radius}}}, seed).picture);
  };
  const Keyframe keyframe(Window({{}, size}, size, 40'000), ball(18, 2, 1), circle_depth(18), {31.3F, 31.6F});
  const auto noise =
      static_cast<float>(cv::mean(difference(planes_of(ball(18, 2, 1)), planes_of(ball(18, 2, 2))))[0]);
  const cv::Mat1f depth = keyframe.recognise(ball(19, 2, 3), noise);
  REQUIRE_FALSE(depth.empty());
  CHECK(overlap(depth > 0, circle_depth(19) > 0) > 0.96);
  CHECK(keyframe.recognise(ball(18, 7, 4), noise).empty());
}

TEST_CASE("A window's cost is bounded, and its maps stay in place on the frame") {
  const cv::Size frame(3840, 2160);
  const Window large({-50, 100, 3000, 2500}, frame, 40'000);
  const Window small({1000, 700, 90, 60}, frame, 40'000);
  CHECK(large.box() == cv::Rect(0, 100, 2950, 2060));
  CHECK(large.cells().area() < 40'500);
  CHECK(small.cells() == cv::Size(90, 60));
  cv::Mat1f columns(large.cells());
  for (int x = 0; x < columns.cols; ++x) {
    columns.col(x) = large.to_pixel(cv::Vec2f(x, 0))[0];
  }
  CHECK(std::abs(small.take(columns, large, -1)(5, 17) - 1017) < 0.01);
  CHECK(std::abs(large.enlarge(columns, small.box())(5, 17) - 1017) < 0.01);
}

}  // namespace
}  // namespace limber::test
