#include "vision/features/edges.hpp"

#include <opencv2/imgproc.hpp>

#include "tests/catch.hpp"

namespace limber::test {

TEST_CASE("The edge map peaks between two colours of one brightness, and is zero in a flat picture") {
  cv::Mat3w picture(20, 30, {900, 100, 500});
  CHECK(cv::countNonZero(edge_map(picture, 1.5)) == 0);
  picture.colRange(15, 30) = cv::Vec3w(100, 900, 500);
  const cv::Mat1f edges = edge_map(picture, 1.5);
  CHECK(edges(10, 14) == Approx(1).margin(1e-3));
  CHECK(edges(10, 15) == Approx(1).margin(1e-3));
  CHECK(edges(10, 5) < 1e-3);
}

TEST_CASE("Gradient vector flow is where the diffusion of Xu and Prince ends") {
  constexpr float smoothness = 0.1F;
  cv::Mat1b picture(45, 53, 20);
  cv::circle(picture, {22, 20}, 13, 200, cv::FILLED);
  const cv::Mat1f edges = edge_map(picture, 1);
  cv::Mat1f along_u;
  cv::Mat1f along_v;
  cv::Sobel(edges, along_u, CV_32F, 1, 0, 1, 0.5, 0, cv::BORDER_REPLICATE);
  cv::Sobel(edges, along_v, CV_32F, 0, 1, 1, 0.5, 0, cv::BORDER_REPLICATE);
  const cv::Mat1f hold = along_u.mul(along_u) + along_v.mul(along_v);
  cv::Mat1f expected = along_u.clone();
  for (int step = 0; step < 5000; ++step) {
    cv::Mat1f laplacian;
    cv::Laplacian(expected, laplacian, CV_32F, 1, 1, 0, cv::BORDER_REPLICATE);
    expected += 2 * (smoothness * laplacian - hold.mul(expected - along_u));
  }
  cv::Mat1f found;
  cv::extractChannel(gradient_vector_flow(edges, smoothness), found, 0);
  CHECK(cv::norm(found, expected) < 0.05 * cv::norm(expected));
  CHECK(found(20, 52) < 0);
}

}  // namespace limber::test
