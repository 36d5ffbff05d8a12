#include <limber/pcl.hpp>
#include <limber/trackers/tracker.hpp>
#include <opencv2/core.hpp>

#include "simulation/simulated_recording.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/input_error.hpp"

namespace limber::test {
namespace {

using ColourCloud = pcl::PointCloud<pcl::PointXYZRGB>;

/// As a camera's driver would give it, in the frame in which the camera has that pose.
ColourCloud organised(const Frame& frame, const Eigen::Isometry3d& pose = Eigen::Isometry3d::Identity()) {
  ColourCloud cloud(frame.depth.cols, frame.depth.rows);
  cloud.header.stamp = std::llround(frame.time_s * 1e6);
  cloud.sensor_origin_.head<3>() = pose.translation().cast<float>();
  cloud.sensor_orientation_ = pose.linear().cast<float>();
  for (int v = 0; v < frame.depth.rows; ++v) {
    for (int u = 0; u < frame.depth.cols; ++u) {
      const double z = frame.depth.at<std::uint16_t>(v, u) / frame.depth_counts_per_m;
      const cv::Vec3b bgr = frame.color.at<cv::Vec3b>(v, u);
      const Eigen::Vector3f point = (pose * frame.camera.back_project({u, v}, z > 0 ? z : NAN)).cast<float>();
      cloud(u, v) = {point.x(), point.y(), point.z(), bgr[2], bgr[1], bgr[0]};
    }
  }
  return cloud;
}

pcl::Indices indices_under(const cv::Mat1b& mask) {
  pcl::Indices indices;
  for (int index = 0; index < static_cast<int>(mask.total()); ++index) {
    if (mask(index) != 0) {
      indices.push_back(index);
    }
  }
  return indices;
}

simulation::SimulationOptions small_cloth() {
  return {.object = "cloth", .size = {240, 180}, .frames = 60};
}

}  // namespace

TEST_CASE("An organised cloud gives back the frame that it came from") {
  const auto [original, truth, to_table] = simulation::SimulatedRecording(small_cloth()).next().value();
  ColourCloud cloud = organised(original);
  cloud.header.stamp = 1'500'000;
  cloud.header.seq = 45;
  const PclCamera camera(cloud, GENERATE(true, false) ? std::optional(original.camera) : std::nullopt);
  const Frame frame = camera.frame_of(cloud);

  CHECK_THAT(frame.camera.fx, WithinRel(original.camera.fx, 1e-4));
  CHECK_THAT(frame.camera.cy, WithinAbs(original.camera.cy, 1e-2));
  CHECK(cv::norm(frame.color, original.color, cv::NORM_INF) == 0);
  CHECK(cv::norm(1000 * frame.depth, cv::Mat1f(original.depth), cv::NORM_INF) < 1e-2);
  CHECK(frame.time_s == 1.5);
  CHECK(frame.index == 45);
  CHECK(cv::norm(camera.mask_of(cloud, indices_under(truth.mask)), truth.mask & (original.depth > 0)) == 0);
}

TEST_CASE("A tracker follows clouds in a robot's frame, organised or not, and answers in that frame") {
  const bool is_organised = GENERATE(true, false);
  CAPTURE(is_organised);
  const Eigen::Isometry3d pose =
      Eigen::Translation3d(0.3, -1, 2) * Eigen::AngleAxisd(2, Eigen::Vector3d::UnitX());
  const auto cloud_of = [&](const Frame& frame) {
    ColourCloud cloud = organised(frame, pose);
    cloud.width *= is_organised ? 1 : std::exchange(cloud.height, 1);
    return cloud;
  };
  simulation::SimulatedRecording recording(small_cloth());
  simulation::SimulatedFrame now = recording.next().value();
  const Points start = now.truth.vertices;
  TrackerOptions options{.object = "cloth"};
  for (const auto& vertex : start.colwise()) {
    options.points.emplace_back(Eigen::Vector3d(pose * Eigen::Vector3d(vertex)));
  }
  const ColourCloud first = cloud_of(now.frame);
  const PclCamera camera(first);
  Tracker tracker(camera.frame_of(first), camera.mask_of(first, indices_under(now.truth.mask)), options);
  for (int frame = 0; frame < 20; ++frame) {
    now = recording.next().value();
    tracker.track(camera.frame_of(cloud_of(now.frame)));
  }

  const pcl::PointCloud<pcl::PointXYZL> points = to_pcl(tracker.result());
  CHECK(points.back().label == start.cols() - 1);
  CHECK_THAT(static_cast<double>(points.header.stamp), WithinAbs(1e6 * now.frame.time_s, 1));
  const double error_m = (from_pcl(points) - moved(now.truth.vertices, pose.linear(), pose.translation()))
                             .colwise()
                             .norm()
                             .mean();
  CHECK(error_m < 0.008);
  CHECK(error_m < (now.truth.vertices - start).colwise().norm().mean() / 2);
}

TEST_CASE("Meshes go to PCL and back") {
  const Mesh mesh = GENERATE(true, false) ? flat_sheet(4, 3, 0.25) : straight_rope(5, 1);
  const pcl::PolygonMesh converted = to_pcl(mesh);
  pcl::PointCloud<pcl::PointXYZ> vertices;
  pcl::fromPCLPointCloud2(converted.cloud, vertices);
  CHECK(vertices.back().x == mesh.vertices(0, mesh.vertices.cols() - 1));
  CHECK(converted.polygons.size() == mesh.triangles.size() + mesh.segments.size());

  const Mesh back = from_pcl(converted);
  CHECK(back.vertices == mesh.vertices);
  CHECK(back.triangles == mesh.triangles);
  CHECK(back.segments == mesh.segments);
}

TEST_CASE("A polygon that is not convex keeps its area") {
  Points corners(3, 6);
  corners << 2, 1, 1, 0, 0, 2, 1, 1, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0;
  pcl::PolygonMesh ell;
  pcl::toPCLPointCloud2(to_pcl(corners), ell.cloud);
  ell.polygons.emplace_back().vertices = {0, 1, 2, 3, 4, 5};
  CHECK_THAT(area_of(from_pcl(ell)), WithinAbs(3, 1e-9));

  ell.polygons.front().vertices.push_back(6);
  CHECK_THAT(input_error([&] { return from_pcl(ell); }), ContainsSubstring("has 6 vertices"));
  ell.cloud = {};
  CHECK_THAT(input_error([&] { return from_pcl(ell); }), ContainsSubstring("no x, y and z"));
}

TEST_CASE("A cloud that cannot be a frame is refused with the cause") {
  const auto wall = to_pcl(moved(flat_sheet(20, 20, 0.01).vertices, Eigen::Matrix3d::Identity(), {0, 0, 1}));
  CHECK_THAT(input_error([] { return PclCamera(ColourCloud()); }), ContainsSubstring("fewer than 10 points"));
  CHECK_THAT(input_error([] { return PclCamera(pcl::PointCloud<pcl::Normal>(20, 20)); }),
             ContainsSubstring("no x, y and z"));
  CHECK_THAT(input_error([&] { return PclCamera(wall, Camera()); }), ContainsSubstring("focal lengths"));
  CHECK_THAT(input_error([&] { return PclCamera(wall).mask_of(wall, {400}); }), ContainsSubstring("has 400"));
  // A later one that is empty only shows nothing.
  CHECK(cv::countNonZero(PclCamera(wall).frame_of(ColourCloud()).depth) == 0);
}

}  // namespace limber::test
