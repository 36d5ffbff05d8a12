#include "vision/image/normaliser.hpp"

#include "tests/catch.hpp"
#include "tests/video/footage.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/segmentation/marking.hpp"

namespace limber::test {

TEST_CASE("A window of an ordinary picture is that picture, with its border repeated") {
  const cv::Mat image = film({{false, {60, 50}}}, 0).frame.color;
  cv::Mat padded;
  cv::copyMakeBorder(image, padded, 50, 50, 50, 50, cv::BORDER_REPLICATE);
  const cv::Rect window = GENERATE(cv::Rect(30, 20, 50, 40), cv::Rect(-10, 120, 40, 60),
                                   cv::Rect(-40, -40, 9, 9), cv::Rect(210, -5, 20, 170));
  const Normaliser picture(image);
  CHECK(picture.has_color());
  CHECK(cv::norm(picture.color(image, window), padded(window + cv::Point(50, 50))) == 0);
}

TEST_CASE("A small dim object fills the range, whatever a hot pixel says, and later frames keep that range") {
  cv::Mat1w image(500, 500, 2000);
  image(cv::Rect(10, 10, 4, 4)) = 2300;
  image(99, 99) = 65535;
  const Normaliser picture(image);
  CHECK_FALSE(picture.has_color());
  const cv::Rect corner(0, 0, 20, 20);
  const cv::Mat1b grey = picture.grey(image, corner);
  CHECK(grey(11, 11) - grey(0, 0) > 200);
  CHECK(grey(11, 11) < 255);
  CHECK(picture.grey(cv::Mat1w(500, 500, 2300), corner)(0, 0) == grey(11, 11));
}

TEST_CASE("A box or a click marks the object, and not its twin") {
  const bool is_worm = GENERATE(false, true);
  const bool is_grey = GENERATE(false, true);
  const Take take = film({{is_worm, {60, 40}, 0.3}, {is_worm, {140, 110}, 0, 0, 2}}, 0);
  cv::Mat picture = take.frame.color;
  if (is_grey) {
    cv::cvtColor(picture, picture, cv::COLOR_BGR2GRAY);
    cv::cvtColor(picture, picture, cv::COLOR_GRAY2BGR);
  }
  const cv::Mat truth = take.labels == 1;
  const cv::Rect loose_box = cv::boundingRect(truth) - cv::Point(4, 4) + cv::Size(8, 8);
  CHECK(cv::countNonZero(object_in_box(picture, loose_box) != truth) < cv::countNonZero(truth) / 10);
  CHECK(cv::countNonZero(object_at_pixel(picture, {60, 40}) != truth) < cv::countNonZero(truth) / 10);
}

TEST_CASE("A box finds a small object whose grey occurs all around it") {
  cv::Mat1b grey(80, 80);
  cv::RNG(1).fill(grey, cv::RNG::UNIFORM, 0, 256);
  cv::GaussianBlur(grey, grey, {}, 3);
  cv::normalize(grey, grey, 0, 255, cv::NORM_MINMAX);
  cv::Mat1b truth(grey.size(), 0);
  cv::circle(truth, {40, 40}, 12, 255, cv::FILLED);
  cv::circle(grey, {40, 40}, 14, 60, cv::FILLED);
  cv::Mat1b inside(grey.size());
  cv::RNG(2).fill(inside, cv::RNG::NORMAL, 140, 6);
  inside.copyTo(grey, truth);
  cv::Mat3b picture;
  cv::cvtColor(grey, picture, cv::COLOR_GRAY2BGR);
  CHECK(cv::countNonZero(object_in_box(picture, {25, 25, 31, 31}) != truth) < cv::countNonZero(truth) / 5);
}

TEST_CASE("Nothing stands out in a blank picture") {
  const cv::Mat3b blank(40, 40, cv::Vec3b(9, 9, 9));
  CHECK(cv::countNonZero(object_at_pixel(blank, {5, 5})) == 0);
  CHECK(cv::countNonZero(object_in_box(blank, {5, 5, 20, 20})) == 0);
}

}  // namespace limber::test
