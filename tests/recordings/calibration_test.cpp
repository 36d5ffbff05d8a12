#include <numbers>
#include <opencv2/imgcodecs.hpp>

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/recordings/calibration/camera_file.hpp"
#include "vision/recordings/calibration/pose_file.hpp"
#include "vision/recordings/calibration/rectifier.hpp"
#include "vision/recordings/devices/primesense.hpp"
#include "vision/recordings/files.hpp"

namespace limber::test {
namespace {

using Eigen::Isometry3d;
using Eigen::Vector2d;
using Eigen::Vector3d;

/// What a camera at `pose` sees of a ball before a wall, in metres.
cv::Mat1f ball_before_wall(const Calibration& calibration, const Isometry3d& pose) {
  const Vector3d centre = pose.inverse() * Vector3d(0.05, 0.02, 0.6);
  cv::Mat1f depth(calibration.size);
  depth.forEach([&](float& value, const int* at) {
    const Vector2d seen = calibration.camera.back_project(Vector2d(at[1], at[0]), 1).head<2>();
    const Vector3d ray = calibration.lens.undistorted(seen).value().homogeneous();
    const double along = ray.dot(centre) / ray.squaredNorm();
    const double inside = 0.01 - (along * ray - centre).squaredNorm();
    value = static_cast<float>(inside > 0 ? along - std::sqrt(inside) / ray.norm()
                                          : (1 - pose.translation().z()) / (pose.linear() * ray).z());
  });
  return depth;
}

TEST_CASE("intrinsics read the same from ROS, OpenCV, Open3D and NumPy") {
  const std::string name = GENERATE("ros.yaml", "opencv.yaml", "open3d.json", "matrix.txt", "padded.txt");
  const Calibration found =
      read_camera(std::filesystem::path(LIMBER_DATA_DIR) / "calibration" / name).calibration;
  const auto& [fx, fy, cx, cy] = found.camera;
  CHECK(std::vector{fx, fy, cx, cy} == std::vector{500.5, 510.0, 15.5, 11.5});
  const Vector2d bent = name.ends_with("yaml") ? Vector2d(0.3799325, -0.28507437) : Vector2d(0.4, -0.3);
  CHECK((found.lens.distorted({0.4, -0.3}) - bent).norm() < 1e-7);
}

TEST_CASE("a text matrix reads the same however it was saved") {
  const ScratchFolder folder;
  const std::string text = GENERATE(
      "500,5;0;15,5\r\n0;510;11,5\r\n0;0;1", "K of camera 2:\n500,5\t0\t15,5\n0\t510\t11,5\n\n0\t0\t1\n",
      "[[500.5, 0, 15.5],\n [0, 510, 11.5],\n [0, 0, 1]]", "500.5 0 15.5 0 510 11.5 0 0 1",
      "\"500,5\",0,\"15,5\"\n0,510,\"11,5\"\n0,0,1\n");
  const auto [fx, fy, cx, cy] = read_camera(folder.write("k.txt", text)).calibration.camera;
  CHECK(std::vector{fx, fy, cx, cy} == std::vector{500.5, 510.0, 15.5, 11.5});
}

TEST_CASE("lenses bend rays as OpenCV's projectPoints does, and the bending can be undone") {
  const auto check = [](const Lens& lens, const Vector2d& seen) {
    CHECK((lens.distorted({0.4, -0.3}) - seen).norm() < 1e-7);
    CHECK((lens.undistorted(seen).value() - Vector2d(0.4, -0.3)).norm() < 1e-6);
  };
  check(Lens("rational_polynomial", std::array{0.5, -0.02, 0.001, -0.002, -0.003, 0.9, 0.09, -0.01}),
        {0.3639127, -0.27305952});
  check(Lens("equidistant", std::array{0.1, -0.05, 0.02, -0.01}), {0.37810042, -0.28357531});
  CHECK_THROWS_AS(Lens("double_sphere", std::array{0.1, 0.2}), Malformed);
}

TEST_CASE("a folder's distortion is undone in colour and in depth") {
  const ScratchFolder folder;
  folder.write("camera.yaml", "K: [100, 0, 79.5, 0, 100, 59.5, 0, 0, 1]\nD: [-0.2, 0, 0, 0, 0]");
  // The ray (0.5, 0.5) is seen at 0.9 of that.
  cv::Mat1w depth(120, 160, 1000);
  cv::rectangle(depth, {123, 103, 4, 4}, 500, cv::FILLED);
  cv::imwrite(folder.write("depth/0.png", ""), depth);
  cv::imwrite(folder.write("color/0.png", ""), cv::Mat(depth == 500));
  const Frame frame = Playback(folder.path()).frames.at(0);
  for (const cv::Mat& spot : {frame.color, cv::Mat(frame.depth == 500)}) {
    const cv::Moments moments = cv::moments(spot);
    CHECK((Vector2d(moments.m10, moments.m01) / moments.m00 - Vector2d(129.5, 109.5)).norm() < 0.6);
  }
  CHECK(cv::countNonZero((frame.depth > 500) & (frame.depth < 1000)) == 0);
}

TEST_CASE("aligned depth is what the colour camera would have measured") {
  const double depth_focal = GENERATE(90.0, 200.0, 320.0);
  const cv::Size depth_size(cvRound(1.3 * depth_focal), cvRound(depth_focal));
  const Rig rig{
      Calibration{{200, 200, 79.5, 59.5}, {160, 120}},
      Calibration{{depth_focal, depth_focal, 0.65 * depth_focal, depth_focal / 2},
                  depth_size,
                  Lens("", std::array{0.1, 0.0, 0.002, 0.0})},
      Eigen::Translation3d(0.03, 0.005, 0.004) * Eigen::AngleAxisd(0.04, Vector3d(1, 2, 3).normalized())};
  Frame frame;
  frame.depth = ball_before_wall(*rig.depth, rig.depth_to_color);
  Rectifier(rig).apply(frame);
  const cv::Mat1f truth = ball_before_wall(*rig.color, Isometry3d::Identity());
  // The rest is the ball's rim, and the wall that the ball hides from the depth camera.
  CHECK(cv::countNonZero(cv::abs(frame.depth - truth) < 0.005) > 0.94 * 160 * 120);
  CHECK(cv::countNonZero((frame.depth > 0.9) & (truth < 0.55)) == 0);
}

TEST_CASE("a PrimeSense camera's unknown turn is found from edges, unless depth was registered") {
  const Calibration depth{{288, 288, 159.5, 119.5}, {320, 240}};
  const Calibration color{{262.6, 262.6, 159.5, 119.5}, {320, 240}};
  const Isometry3d truth = Eigen::Translation3d(-0.025, 0, 0) * Eigen::AngleAxisd(0.025, Vector3d::UnitX());
  Frame frame;
  frame.depth = ball_before_wall(depth, truth);
  cv::cvtColor(ball_before_wall(color, Isometry3d::Identity()) < 0.8, frame.color, cv::COLOR_GRAY2BGR);
  const Rig found = primesense_rig(depth, true, depth, frame);
  CHECK((found.color->camera.project(found.depth_to_color * Vector3d(0, 0, 0.6)) -
         color.camera.project(truth * Vector3d(0, 0, 0.6)))
            .norm() < 1.5);
  frame.depth.rowRange(0, 15) = 0;
  frame.depth.colRange(300, 320) = 0;
  CHECK_FALSE(primesense_rig(depth, true, depth, frame).depth);
}

TEST_CASE("a pose reads the same in each of its forms") {
  const ScratchFolder folder;
  const std::string text =
      GENERATE("0 -1 0 0.1\n1 0 0 0.2\n0 0 1 0.3\n0 0 0 1\n", "0;-1;0;0,1\n1;0;0;0,2\n0;0;1;0,3\n",
               "X,Y,Z,QW,QX,QY,QZ\n0.1,0.2,0.3,0.70711,0,0,0.70711\n",
               "frame,x,y,z,qx,qy,qz,qw\n0,0,0.2,0.3,0,0,0,1\n2,0.2,0.2,0.3,0,0,1,0\n",
               "time,x,y,z,qx,qy,qz,qw\n0,0,0.2,0.3,0,0,0,1\n1,0.2,0.2,0.3,0,0,1,0\n",
               "# timestamp tx ty tz qx qy qz qw\n1000 0 0.2 0.3 0 0 0 1\n1001 0.2 0.2 0.3 0 0 1 0\n",
               "1000 0 0.2 0.3 0 0 0 1\n1001 0.2 0.2 0.3 0 0 1 0\n");
  INFO(text);
  Warnings warnings;
  const Isometry3d pose = read_poses(folder.write("pose.txt", text), {1000, 1}, warnings)({1, 0.5, 1000.5});
  CHECK(pose.isApprox(
      Eigen::Translation3d(0.1, 0.2, 0.3) * Eigen::AngleAxisd(std::numbers::pi / 2, Vector3d::UnitZ()),
      1e-5));
}

TEST_CASE("a pose that states no unit and looks like millimetres is warned of") {
  const auto [text, is_in_doubt] = GENERATE(table<std::string, bool>({
      {"1 0 0 300\n0 1 0 0\n0 0 1 400\n0 0 0 1\n", true},
      {"300 0 400 0 0 0 1\n", true},
      {"1 0 0 0.3\n0 1 0 0\n0 0 1 0.4\n0 0 0 1\n", false},
      {"1 0 0 500000\n0 1 0 4000000\n0 0 1 2\n0 0 0 1\n", false},
      {"1 0 0 0 0 0 1\n300 0 400 0 0 0 1\n", false},
      {"x (m),y (m),z (m),qx,qy,qz,qw\n300,0,400,0,0,0,1\n", false},
  }));
  INFO(text);
  const ScratchFolder folder;
  Warnings warnings;
  static_cast<void>(read_poses(folder.write("pose.txt", text), {0, 1}, warnings));
  REQUIRE(warnings.contains("pose unit") == is_in_doubt);
  if (is_in_doubt) {
    CHECK_THAT(warnings.at("pose unit"), ContainsSubstring("500 m") && ContainsSubstring("millimetres"));
  }
}

TEST_CASE("a pose that cannot be is refused with the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"500 0 320 0\n0 500 240 0\n0 0 1 0\n0 0 0 1", "not a rotation"},
      {"1 0 0 0\n0 1 0 0\n0 0 1 0\n0.1 0.2 0.3 1", "last column"},
      {"1 0 0\n0 1 0\n0 0 1", "3 row(s) of 3"},
      {"x,y,z,qx,qy,qz,qw\n0,0,0,0,0,90,0", "unit quaternion"},
      {"frame,x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,0,1\n1,0,0,0,0,0,0,1", "the recording is at 2"},
  }));
  const ScratchFolder folder;
  const std::filesystem::path file = folder.write("pose.txt", text);
  Warnings warnings;
  CHECK_THAT(input_error([&] {
               read_poses(file, {0, 1}, warnings)({2, 0, 0});
             }),
             ContainsSubstring("pose.txt") && ContainsSubstring(cause));
}

}  // namespace
}  // namespace limber::test
