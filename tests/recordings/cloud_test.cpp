#include <sstream>

#include "tests/catch.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"
#include "vision/observation.hpp"

namespace limber::test {
namespace {

struct ColouredPoint {
  Eigen::Vector3d position;
  cv::Vec3b bgr;
};

std::vector<ColouredPoint> sample_points(int frame, bool with_gaps) {
  const Sample sample(frame);
  std::vector<ColouredPoint> points;
  for (int v = 0; v < sample.depth.rows; ++v) {
    for (int u = 0; u < sample.depth.cols; ++u) {
      if (sample.depth(v, u) > 0 || with_gaps) {
        const double depth_m = sample.depth(v, u) > 0 ? sample.depth(v, u) / 1000.0 : std::nan("");
        points.push_back({Sample::camera.back_project(Eigen::Vector2d(u, v), depth_m), sample.color(v, u)});
      }
    }
  }
  return points;
}

template <typename Real>
std::string binary_pcd(const std::vector<ColouredPoint>& points, std::size_t height) {
  std::ostringstream file;
  file << "VERSION 0.7\nFIELDS x y z rgb\nSIZE " << sizeof(Real) << ' ' << sizeof(Real) << ' ' << sizeof(Real)
       << " 4\nTYPE F F F F\nCOUNT 1 1 1 1\nWIDTH " << points.size() / height << "\nHEIGHT " << height
       << "\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS " << points.size() << "\nDATA binary\n";
  for (const auto& [position, bgr] : points) {
    const Eigen::Vector3<Real> stored = position.template cast<Real>();
    file.write(reinterpret_cast<const char*>(stored.data()), sizeof(stored))
        << bgr[0] << bgr[1] << bgr[2] << '\0';
  }
  return file.str();
}

std::string text_ply(const std::vector<ColouredPoint>& points, const std::string& real) {
  std::ostringstream file;
  file << "ply\nformat ascii 1.0\nelement vertex " << points.size() << "\nproperty " << real
       << " x\nproperty " << real << " y\nproperty " << real
       << " z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n";
  for (const auto& [position, bgr] : points) {
    file << position.x() << ' ' << position.y() << ' ' << position.z() << ' ' << +bgr[2] << ' ' << +bgr[1]
         << ' ' << +bgr[0] << '\n';
  }
  return file.str();
}

TEST_CASE(
    "clouds of a camera's pixels become that camera's pictures, organised or not, in either precision") {
  const int form = GENERATE(range(0, 6));
  const ScratchFolder folder;
  if (GENERATE(false, true)) {
    folder.write("camera.yaml", "K: [20, 0, 7.5, 0, 20, 5.5, 0, 0, 1]");
  }
  for (const int frame : {0, 1}) {
    const bool is_organised = form < 2;
    const std::vector<ColouredPoint> points = sample_points(frame, is_organised);
    const std::string name = std::to_string(9 + frame) + (form < 4 ? ".pcd" : ".PLY");
    folder.write(name, form >= 4       ? text_ply(points, form == 4 ? "float" : "double")
                       : form % 2 == 0 ? binary_pcd<float>(points, is_organised ? 12 : 1)
                                       : binary_pcd<double>(points, is_organised ? 12 : 1));
  }
  const Playback played(folder.path());
  INFO(form << played.error);
  REQUIRE(played.frames.size() == 2);
  Frame frame = played.frames[1];
  // Without a camera the image may have a margin.
  const cv::Rect part(nearest_pixel({frame.camera.cx - 7.5, frame.camera.cy - 5.5}), cv::Size(16, 12));
  frame.color = frame.color(part);
  frame.depth = frame.depth(part);
  CHECK(Sample(1).is_in(frame));
  CHECK_THAT(frame.camera.fx, WithinAbs(20, 1e-3));
}

TEST_CASE("scattered points become a closed surface in their own frame, less the strays") {
  const Eigen::Vector3d centre =
      GENERATE(Eigen::Vector3d(0, 0, 0.8), Eigen::Vector3d(0, 0, -0.8), Eigen::Vector3d(900, 40, 0.7));
  cv::RNG random(1);
  std::vector<ColouredPoint> points(6000, {centre, {10, 20, 200}});
  for (ColouredPoint& point : points) {
    point.position += Eigen::Vector3d{random.uniform(-0.15, 0.15), random.uniform(-0.1, 0.1), 0};
  }
  points.push_back({centre + Eigen::Vector3d(0.02, 0.01, 0.2), {}});
  const ScratchFolder folder;
  const Playback played(folder.write("sheet.pcd", binary_pcd<double>(points, 1)));
  INFO(played.error);
  const Frame& frame = played.frames.at(0);
  Observation seen;
  seen.load(frame);
  Eigen::AlignedBox3d extent;
  for (const Eigen::Vector3d& point : points_under(seen.depth > 0, seen, 1'000'000)) {
    extent.extend(frame.pose * point - centre);
  }
  CHECK((extent.max() - Eigen::Vector3d(0.15, 0.1, 0)).norm() < 0.005);
  CHECK((extent.min() + Eigen::Vector3d(0.15, 0.1, 0)).norm() < 0.005);
  const double pixel_m = seen.pixel_size_m((frame.pose.inverse() * centre).z());
  CHECK_THAT(cv::countNonZero(seen.depth) * square(pixel_m), WithinRel(0.06, 0.06));
  CHECK(cv::mean(frame.color, seen.depth > 0)[2] > 198);
  const Playback placed(folder / "sheet.pcd",
                        {.pose = folder.write("pose.txt", "1 0 0 5\n0 1 0 0\n0 0 1 0\n")});
  CHECK(placed.frames.at(0).pose.isApprox(Eigen::Translation3d(5, 0, 0) * frame.pose));
}

TEST_CASE("a cloud without points is a frame without depth") {
  const ScratchFolder folder;
  const bool is_ply = GENERATE(false, true);
  for (const int frame : {0, 1, 2}) {
    const std::vector<ColouredPoint> points =
        frame == 1 ? std::vector<ColouredPoint>() : sample_points(0, false);

    folder.write(std::to_string(frame) + (is_ply ? ".ply" : ".pcd"),
                 is_ply ? text_ply(points, "float") : binary_pcd<float>(points, 1));
  }
  const Playback played(folder.path());
  CHECK(played.error.empty());
  CHECK(cv::countNonZero(played.frames.at(1).depth) == 0);
}

TEST_CASE("a cloud that is damaged or too large is refused by name, unless a crash left it last") {
  const ScratchFolder folder;
  const std::string whole = binary_pcd<float>(sample_points(0, true), 12);
  folder.write("0.pcd", whole);
  CHECK_THAT(Playback(folder.write("1.pcd", whole.substr(0, 900))).error,
             ContainsSubstring("1.pcd: cannot be read"));
  CHECK_THAT(Playback(folder.path()).warnings, ContainsSubstring("is cut off"));
  CHECK_THAT(Playback(folder.write(
                          "a.ply",
                          "ply\nformat ascii 1.0\nelement vertex 4000000000\nproperty float x\nend_header\n"))
                 .error,
             ContainsSubstring("a.ply: is over the limit"));
}

}  // namespace
}  // namespace limber::test
