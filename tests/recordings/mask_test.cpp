#include <png.h>

#include <limber/vision/mask_io.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

const cv::Rect left_box(20, 20, 40, 50);
const cv::Rect right_box(100, 30, 40, 40);

cv::Mat two_boxes(int type, const cv::Scalar& left, const cv::Scalar& right) {
  cv::Mat image = cv::Mat::zeros(100, 160, type);
  image(left_box) = left;
  image(right_box) = right;
  return image;
}

cv::Mat saved_and_read(const cv::Mat& image) {
  const ScratchFolder folder;
  cv::imwrite(folder / "mask.png", image);
  return read_mask(folder / "mask.png");
}

cv::Mat saved_with_palette_and_read(const cv::Mat& indices, const std::vector<cv::Vec3b>& palette) {
  const ScratchFolder folder;
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = indices.cols;
  image.height = indices.rows;
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = palette.size();
  REQUIRE(png_image_write_to_file(&image, (folder / "mask.png").c_str(), 0, indices.data, 0, palette.data()));
  return read_mask(folder / "mask.png");
}

int differences(const cv::Mat& a, const cv::Mat& b) {
  return cv::countNonZero(a != b);
}

TEST_CASE("flat values are labels, even where they touch or are thin") {
  cv::Mat labels = two_boxes(CV_8U, 1, 2);
  labels(cv::Rect(60, 20, 20, 50)) = 3;
  cv::line(labels, {5, 80}, {150, 95}, 200, 1);
  CHECK(differences(saved_and_read(labels), labels) == 0);
  CHECK(mask_labels(labels) == std::vector{1, 2, 3, 200});
}

TEST_CASE("hundreds of small cells keep their labels, through reading and writing") {
  const int step = GENERATE(1, 2, 250);
  cv::Mat1w cells(100, 100, ushort{0});
  for (int cell = 0; cell < 240; ++cell) {
    cv::circle(cells, {3 + cell % 16 * 6, 3 + cell / 16 * 6}, 2 + cell % 2, step * (1 + cell * 7 % 240),
               cv::FILLED);
  }
  const ScratchFolder folder;
  write_mask(folder / "cells.png", cells);
  const cv::Mat mask = read_mask(folder / "cells.png");
  CHECK(mask_labels(mask).size() == 240);
  CHECK(differences(cv::Mat1w(mask), cells) == 0);
}

TEST_CASE("a soft edge is no object, and is cut where the hard one was") {
  const double sigma_px = GENERATE(0.5, 1.0, 2.0);
  const cv::Mat hard = GENERATE(two_boxes(CV_8U, 255, 255), two_boxes(CV_8U, 120, 255));
  cv::Mat soft;
  cv::GaussianBlur(hard, soft, {}, sigma_px);
  const cv::Mat mask = saved_and_read(soft);
  CHECK(mask_labels(mask) == mask_labels(hard));
  CHECK(differences(mask, hard) < 50);  // Blurring rounds the corners.
}

TEST_CASE("a thin antialiased line is one object") {
  cv::Mat line = cv::Mat::zeros(100, 160, CV_8U);
  cv::ellipse(line, {80, 50}, {60, 30}, 0, 0, 270, 255, GENERATE(1, 2, 5), cv::LINE_AA);
  const cv::Mat mask = saved_and_read(line);
  CHECK(mask_labels(mask).size() == 1);
  cv::Mat parts;
  CHECK(cv::connectedComponents(mask, parts) == 2);  // The line and the background.
}

TEST_CASE("JPEG's ringing is not part of a mask") {
  const ScratchFolder folder;
  cv::Mat hard = two_boxes(CV_8U, 255, 255);
  cv::ellipse(hard, {80, 80}, {70, 12}, 0, 0, 180, 255, 4);
  cv::imwrite(folder / "mask.jpg", hard, {cv::IMWRITE_JPEG_QUALITY, GENERATE(60, 75, 90, 95, 100)});
  CHECK(differences(read_mask(folder / "mask.jpg"), hard) == 0);
}

TEST_CASE("palette indices are labels, whatever their colours") {
  cv::Mat indices = two_boxes(CV_8U, 1, 2);
  CHECK(differences(saved_with_palette_and_read(indices, {{0, 0, 0}, {128, 0, 0}, {0, 128, 0}}), indices) ==
        0);

  SECTION("but 255 is void") {
    const cv::Mat expected = indices.clone();
    indices.row(90) = 255;
    CHECK(differences(saved_with_palette_and_read(indices, std::vector(256, cv::Vec3b(9, 0, 0))), expected) ==
          0);
  }
}

TEST_CASE("a black and white palette is read by its colours when white comes first") {
  const cv::Mat expected = two_boxes(CV_8U, 255, 255);
  const cv::Mat indices = (expected == 0) / 255;
  CHECK(differences(saved_with_palette_and_read(indices, {{255, 255, 255}, {0, 0, 0}}), expected) == 0);
}

TEST_CASE("masks in other pixel formats mark the same pixels") {
  const auto [image, objects] = GENERATE(table<cv::Mat, std::size_t>({
      {two_boxes(CV_16U, 65535, 65535), 1},
      {two_boxes(CV_16U, 1, 2), 2},
      {two_boxes(CV_16U, 1, 1000), 2},
      {two_boxes(CV_8UC3, {0, 0, 255}, {0, 255, 0}), 2},
      {two_boxes(CV_8UC3, {1, 0, 0}, {1, 0, 0}), 1},
      {two_boxes(CV_8UC4, {0, 0, 0, 255}, {0, 0, 0, 255}), 1},
      {two_boxes(CV_8UC4, {255, 255, 255}, {255, 255, 255}) + cv::Scalar(0, 0, 0, 255), 1},
  }));
  const cv::Mat mask = saved_and_read(image);
  CHECK(differences(mask != 0, two_boxes(CV_8U, 255, 255)) == 0);
  CHECK(mask_labels(mask).size() == objects);
}

TEST_CASE("a file that is no mask is refused by name") {
  const ScratchFolder folder;
  const auto error_for = [](const auto& file) { return input_error([&] { (void)read_mask(file); }); };
  CHECK_THAT(error_for(folder / "absent.png"), ContainsSubstring("absent.png: there is no such file"));
  CHECK_THAT(error_for(folder.path()), ContainsSubstring("is a folder"));
  CHECK_THAT(error_for(folder.write("empty.png", "")), ContainsSubstring("empty.png: cannot be read"));
  CHECK_THAT(error_for(folder.write("words.png", "words")), ContainsSubstring("words.png: cannot be read"));
  cv::imwrite(folder / "wide.png", cv::Mat::zeros(1, 8193, CV_8U));
  CHECK_THAT(error_for(folder / "wide.png"), ContainsSubstring("8193x1 is over the limit"));
}

}  // namespace
}  // namespace limber::test
