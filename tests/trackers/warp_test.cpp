#include <limber/trackers/warp.hpp>
#include <opencv2/imgproc.hpp>

#include "shapes/mesh/lattice.hpp"
#include "shapes/mesh/primitives.hpp"
#include "tests/catch.hpp"
#include "tests/input_error.hpp"

namespace limber::test {

TEST_CASE("A picture follows an affine mesh as OpenCV's own warp has it") {
  cv::Mat3b picture(60, 80);
  cv::randu(picture, 0, 255);
  cv::GaussianBlur(picture, picture, {}, 2);
  const Mesh sheet = sheet_of({-5, -5, 0}, {90, 0, 0}, {0, 70, 0}, {5, 4});
  Eigen::Matrix3d map;
  map << 1.2, 0.1, 0, -0.15, 1.3, 0, 0, 0, 1;
  cv::Mat expected;
  cv::warpAffine(picture, expected, cv::Matx23d(1.2, 0.1, -8, -0.15, 1.3, -3), picture.size());
  const cv::Mat warped =
      warp_picture(picture, sheet, (map * sheet.vertices).colwise() + Eigen::Vector3d(-8, -3, 0));
  CHECK(cv::norm(warped, expected, cv::NORM_L1) / static_cast<double>(picture.total()) < 0.3);
  CHECK_THAT(input_error([&] { return warp_picture(picture, sheet, sheet.vertices.leftCols(3)); }),
             ContainsSubstring("same surface"));
}

TEST_CASE("Where a sheet folds over, its nearer part shows") {
  cv::Mat1b picture(10, 41, 50);
  picture.colRange(21, 41) = 200;
  const Mesh sheet = sheet_of({0, 0, 0}, {40, 0, 0}, {0, 9, 0}, {3, 2});
  const double flap_z = GENERATE(-1, 1);
  Points folded = sheet.vertices;
  folded.rightCols<2>().colwise() += Eigen::Vector3d(-40, 0, flap_z);
  const cv::Mat1b warped = warp_picture(picture, sheet, folded);
  CHECK(warped(5, 10) == (flap_z < 0 ? 200 : 50));
  CHECK(warped(5, 30) == 0);
}

TEST_CASE("A volume follows a stretched solid, with or without tetrahedra") {
  std::vector<cv::Mat> slices(20);
  for (int z = 0; z < 20; ++z) {
    slices[z] = cv::Mat1w(16, 16).setTo(1000 * z);
    slices[z].col(8) += 500;
  }
  Mesh solid = block_of({2, 2, 2}, {10, 10, 8}, {2, 2, 2});
  if (GENERATE(false, true)) {
    solid.tetrahedra.clear();
  }
  Points after = solid.vertices;
  after.row(2) *= 1.5;
  after.row(0).array() += 2;
  const std::vector<cv::Mat> warped = warp_volume(slices, solid, after);
  CHECK(warped[10].at<std::uint16_t>(7, 6) == Approx(10000 / 1.5).margin(2));
  CHECK(warped[9].at<std::uint16_t>(7, 10) == Approx(6500).margin(2));
  CHECK(warped[18].at<std::uint16_t>(7, 6) == 0);
}

}  // namespace limber::test
