// What a calibration says of the lens and of units, and how pixels lie in their files.

#include <limber/vision/mask_io.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/catch.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

/// One frame of 200x160 with a white spot, before a wall.
struct SpotFolder : ScratchFolder {
  static constexpr std::string_view matrix = "camera_matrix: [150, 0, 99.5, 0, 150, 79.5, 0, 0, 1]\n";

  Playback play(const std::string& calibration, double spot_u = 100,
                const cv::Mat& depth = cv::Mat1w(160, 200, 800), RecordingOptions options = {}) const {
    cv::Mat1b color(160, 200, uchar{0});
    cv::circle(color, {cvRound(16 * spot_u), 16 * 79 + 8}, 16 * 3, 255, cv::FILLED, cv::LINE_AA, 4);
    std::filesystem::create_directories(path() / "take/color");
    std::filesystem::create_directories(path() / "take/depth");
    cv::imwrite(path() / "take/color/0.png", color);
    cv::imwrite(path() / "take/depth/0.tif", depth);
    options.camera = write("calibration", calibration);
    return Playback(path() / "take", options);
  }

  static double centre_of(const cv::Mat& spot) {
    const cv::Moments moments = cv::moments(spot);
    return moments.m10 / moments.m00;
  }
};

TEST_CASE_METHOD(SpotFolder,
                 "a lens is undone under each of its usual names, in frames, masks and pixels alike") {
  constexpr double x = 0.5;
  const double radial = x * (1 - 0.2 * x * x);
  const double fisheye = std::atan(x) * (1 - 0.2 * std::atan(x) * std::atan(x));
  const std::string own(matrix);
  const auto [calibration, bent] = GENERATE_COPY(table<std::string, double>({
      {own + "distortion: [-0.2, 0, 0, 0, 0]", radial},
      {"{fx: 150, fy: 150, cx: 99.5, cy: 79.5, k1: -0.2, k2: 0, p1: 0, p2: 0}", radial},
      {R"({"mtx": [[150, 0, 99.5], [0, 150, 79.5], [0, 0, 1]], "dist": [[-0.2, 0, 0, 0, 0]]})", radial},
      {"%YAML:1.0\nCamera.type: \"PinHole\"\nCamera.fx: 150\nCamera.fy: 150\nCamera.cx: 99.5\nCamera.cy: "
       "79.5\n"
       "Camera.k1: -0.2\nCamera.k2: 0\nCamera.p1: 0\nCamera.p2: 0\n",
       radial},
      {"cam0:\n  camera_model: pinhole\n  intrinsics: [150, 150, 99.5, 79.5]\n  distortion_model: "
       "equidistant\n"
       "  distortion_coeffs: [-0.2, 0, 0, 0]\n  resolution: [200, 160]\n",
       fisheye},
      {own + "fisheye_model: 1\ndistortion_coefficients: [-0.2, 0, 0, 0]", fisheye},
      {"", radial},
  }));
  cv::FileStorage xml(".xml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  xml << "M" << cv::Mat(cv::Matx33d(150, 0, 99.5, 0, 150, 79.5, 0, 0, 1)) << "D"
      << cv::Mat(cv::Vec4d(-0.2, 0, 0, 0));
  INFO(calibration);
  const Playback played =
      play(calibration.empty() ? xml.releaseAndGetString() : calibration, 99.5 + 150 * bent);
  INFO(played.error);
  REQUIRE(played.frames.size() == 1);
  CHECK(played.warnings.empty());
  const Frame& frame = played.frames.front();
  const double straight_u = frame.camera.project({x, 0, 1}).x();
  CHECK_THAT(centre_of(frame.color), WithinAbs(straight_u, 0.4));
  CHECK_THAT(centre_of(read_mask(path() / "take/color/0.png", frame)), WithinAbs(straight_u, 0.6));
  CHECK_THAT(frame.undistortion.of_pixel({99.5 + 150 * bent, 79.5}).x(), WithinAbs(straight_u, 0.01));
}

TEST_CASE_METHOD(SpotFolder, "the unit of depth may be counts a metre or metres a count, also for floats") {
  const std::string unit = GENERATE("depth_scale: 4000", "depth_scale: 0.00025", "DepthMapFactor: 4000");
  const cv::Mat depth = GENERATE(cv::Mat(cv::Mat1w(160, 200, 3200)), cv::Mat(cv::Mat1f(160, 200, 3200)));
  CHECK(depth_mm(play(std::string(matrix) + unit, 100, depth).frames.at(0))(5, 5) == Approx(800));
  CHECK(depth_mm(play(std::string(matrix), 100, depth, {.depth_counts_per_m = 2000}).frames.at(0))(5, 5) ==
        Approx(1600));
}

TEST_CASE_METHOD(SpotFolder,
                 "a calibration that cannot be of these pictures is refused with the likely cause") {
  CHECK_THAT(play("{fx: 300, fy: 300, cx: 199.5, cy: 159.5}").error, ContainsSubstring("400x320"));
  CHECK_THAT(play("{fx: 0.75, fy: 0.94, cx: 0.5, cy: 0.5}").error, ContainsSubstring("in pixels"));
  CHECK_THAT(play(std::string(matrix), 100, cv::Mat1f(160, 200, 800)).error,
             ContainsSubstring("--depth-scale"));
  CHECK_THAT(play(std::string(matrix) + "undistort_map: left.bin").warnings,
             ContainsSubstring("undistort_map"));
}

TEST_CASE_METHOD(SpotFolder, "video gets square pixels") {
  const Playback played =
      play("{fx: 150, fy: 300, cx: 99.5, cy: 79.5}", 100, cv::Mat1w(160, 200, 800), {.with_depth = false});
  const cv::Moments spot = cv::moments(played.frames.at(0).color);
  CHECK_THAT(std::sqrt(spot.mu20 / spot.mu02), WithinAbs(2, 0.15));
}

TEST_CASE("a photograph is turned as OpenCV's viewer turns it") {
  const int orientation = GENERATE(range(1, 9));
  cv::Mat3b picture(32, 48, cv::Vec3b());
  picture(cv::Rect(0, 0, 16, 8)) = cv::Vec3b(255, 255, 255);
  std::vector<uchar> jpeg;
  cv::imencode(".jpg", picture, jpeg);
  std::string tags(
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0",
      36);
  tags[tags.find('?')] = static_cast<char>(orientation);
  const ScratchFolder folder;
  const auto file = folder.write("0.jpg", std::string(jpeg.begin(), jpeg.end()).insert(2, tags));
  const cv::Mat shown = cv::imread(file);
  REQUIRE((shown.rows > shown.cols) == (orientation > 4));
  CHECK(cv::norm(Playback(folder.path()).frames.at(0).color, shown, cv::NORM_INF) < 3);
  CHECK(cv::boundingRect(read_mask(file)) == cv::boundingRect(cv::imread(file, cv::IMREAD_GRAYSCALE) > 127));
}

TEST_CASE_METHOD(SpotFolder, "the unit of depth may stand in a section or in a file of its own") {
  const cv::Mat1w depth(160, 200, 3200);
  CHECK(depth_mm(play(std::string(matrix) + "depth: {scale: 0.00025}", 100, depth).frames.at(0))(5, 5) ==
        Approx(800));
  write("take/depth_scale.txt", "0.0005\n");
  CHECK(depth_mm(play("150 0 0\n0 150 0\n99.5 79.5 1", 100, depth).frames.at(0))(5, 5) == Approx(1600));
}

TEST_CASE_METHOD(SpotFolder, "a pose's columns are known by their names, in whichever order") {
  const std::string header = GENERATE(
      "time,px,py,pz,q_w,q_x,q_y,q_z", "t,pos_x,pos_y,pos_z,quat_w,quat_x,quat_y,quat_z",
      "#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m],q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z []",
      "%time,field.pose.position.x,field.pose.position.y,field.pose.position.z,field.pose.orientation.w,"
      "field.pose.orientation.x,field.pose.orientation.y,field.pose.orientation.z");
  const Playback played = play(std::string(matrix), 100, cv::Mat1w(160, 200, 800),
                               {.pose = write("pose.csv", header + "\n0,1,2,3,1,0,0,0\n")});
  INFO(header << played.error);
  CHECK(played.frames.at(0).pose.isApprox(Eigen::Isometry3d(Eigen::Translation3d(1, 2, 3))));
}

TEST_CASE("a mask's background may have a colour, and its paint may be half transparent") {
  const auto [ground, paint] = GENERATE(table<cv::Vec4b, cv::Vec4b>({{{84, 1, 68, 255}, {36, 231, 253, 255}},
                                                                     {{1, 1, 1, 255}, {2, 2, 2, 255}},
                                                                     {{0, 0, 0, 0}, {0, 0, 255, 100}}}));
  cv::Mat4b image(40, 60, ground);
  image(cv::Rect(10, 10, 20, 15)) = paint;
  const ScratchFolder folder;
  cv::imwrite(folder / "mask.png", image);
  CHECK(cv::boundingRect(read_mask(folder / "mask.png")) == cv::Rect(10, 10, 20, 15));
}

}  // namespace
}  // namespace limber::test
