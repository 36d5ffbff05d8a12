// Clicks on drawn things whose parts differ in colour, and whose outlines are known.

#include "tests/catch.hpp"
#include "tests/common/scene.hpp"
#include "trackers/initialisation/marker.hpp"

namespace limber::test {
namespace {

cv::Mat3b speckled(const cv::Scalar& colour, int seed) {
  cv::Mat1b grain(image_size);
  cv::RNG(seed).fill(grain, cv::RNG::UNIFORM, 0, 120);
  cv::GaussianBlur(grain, grain, {}, 1.2);
  cv::Mat3b image;
  cv::cvtColor(grain, image, cv::COLOR_GRAY2BGR);
  return image + colour;
}

const cv::Rect upper(100, 60, 70, 50);
const cv::Rect lower(100, 110, 70, 60);

/// A red part on a blue one, which move together by 2 pixels a frame.
Frame two_parts_at(int index) {
  Frame frame;
  frame.color = speckled({40, 90, 50}, 1);
  speckled({10, 10, 130}, 2)(upper).copyTo(frame.color(upper + cv::Point(2 * index, 0)));
  speckled({130, 40, 10}, 3)(lower).copyTo(frame.color(lower + cv::Point(2 * index, 0)));
  return frame;
}

}  // namespace

TEST_CASE("A click takes all that moves with it, and further clicks add and take away") {
  const std::array later{two_parts_at(2), two_parts_at(4)};
  const Marker moving(two_parts_at(0), {.object = "outline"}, later);
  const Marker still(two_parts_at(0), {.object = "outline"});
  const cv::Point on_upper(130, 80);
  const cv::Point on_lower(140, 145);
  CHECK(overlap(moving.object_of({.on = {on_upper}}).mask, region(upper | lower)) > 0.9);
  CHECK(overlap(moving.object_of({.on = {on_upper}, .off = {on_lower}}).mask, region(upper)) > 0.85);
  CHECK(overlap(still.object_of({.on = {on_upper, on_lower}}).mask, region(upper | lower)) > 0.9);
}

TEST_CASE("A mask holds its click and not the excluded pixel, or is empty") {
  cv::RNG random(4);
  const Marker marker(two_parts_at(0), {.object = "outline"});
  int found = 0;
  for (int trial = 0; trial < 5; ++trial) {
    const cv::Point on{random.uniform(90, 180), random.uniform(50, 180)};
    const cv::Point off{random.uniform(90, 180), random.uniform(50, 180)};
    const cv::Mat1b mask = marker.object_of({.on = {on}, .off = {off}}).mask;
    found += static_cast<int>(cv::countNonZero(mask) > 0);
    CHECK((cv::countNonZero(mask) == 0 || (mask(on) != 0 && mask(off) == 0)));
  }
  CHECK(found > 0);
}

TEST_CASE("A clear outline is sure, and a blurred one is in doubt") {
  for (const bool is_blurred : {false, true}) {
    Scene scene;
    scene.add(wall_at(1));
    const cv::Mat1b ball = scene.add_ball({0, 0, 0.8}, 0.1);
    Frame frame;
    cv::GaussianBlur(scene.observed().color, frame.color, {}, is_blurred ? 12 : 0.5);
    const Guess guess = Marker(frame, {.object = "outline"}).object_of({.on = {{160, 120}}});
    CHECK(overlap(guess.mask, ball) > (is_blurred ? 0.5 : 0.9));
    CHECK(guess.is_doubtful == is_blurred);
  }
}

TEST_CASE("An edge in depth parts an object from a larger one of its colour behind it") {
  Scene scene;
  scene.add(wall_at(1.5), {230, 230, 230});
  scene.add(wall_at(0.9), grey, region(cv::Rect(80, 0, 170, 240)));
  const cv::Mat1b bar = scene.add(wall_at(0.7), grey, region(cv::Rect(60, 100, 210, 36)));
  CHECK(overlap(Marker(scene.observed().source, {.object = "solid"}).object_of({.on = {{150, 118}}}).mask,
                bar) > 0.9);
}

}  // namespace limber::test
