#include <Eigen/Geometry>

#include "shapes/query/closest.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/scene.hpp"
#include "tests/input_error.hpp"
#include "trackers/initialisation/rope.hpp"
#include "trackers/initialisation/solid.hpp"
#include "trackers/initialisation/surface.hpp"
#include "trackers/observation/rendering.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::test {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr double pitch_rad = 0.9;
constexpr double distance_m = 0.6;

Plane table() {
  return table_at(distance_m, pitch_rad);
}

/// Takes a mesh from a frame whose origin is the middle of the table, and whose z is up, to the camera's.
Mesh on_table(const Mesh& mesh, const Vector3d& shift) {
  const Matrix3d tilt = Eigen::AngleAxisd(pi / 2 + pitch_rad, Vector3d::UnitX()).matrix();
  return moved(mesh, tilt, Vector3d(0, 0, distance_m) + tilt * shift);
}

Rendering drawn(const Mesh& mesh) {
  Rendering picture(camera, image_size);
  picture.draw(mesh);
  return picture;
}

cv::Mat1b silhouette_of(const Mesh& mesh) {
  return drawn(mesh).element >= 0;
}

double mean_depth_error_m(const Rendering& picture, const Scene& scene, const cv::Mat1b& where) {
  return cv::norm(picture.depth, scene.depth(), cv::NORM_L1, where) / cv::countNonZero(where);
}

cv::Mat1b add_rope(Scene& scene, const Mesh& rope, double radius_m) {
  const Points beads = resample(rope.vertices, nearest_int(4 * length_of(rope) / radius_m));
  cv::Mat1b mask(image_size, 0);
  for (const auto& centre : beads.colwise()) {
    mask |= scene.add_ball(centre, radius_m);
  }
  return mask;
}

double farthest_from(const Mesh& truth, const Points& points) {
  double farthest = 0;
  for (const auto& point : points.colwise()) {
    farthest = std::max(farthest, (closest_on_mesh(point, truth).at.of(truth.vertices) - point).norm());
  }
  return farthest;
}

Mesh solid_from(const Scene& scene, const cv::Mat1b& mask, const std::optional<Plane>& support) {
  const Observation frame = scene.observed();
  return complete_solid(surface_from_mask(frame, mask, 300), frame, support);
}

}  // namespace

TEST_CASE("A slanted sheet is drawn at its depth in perspective, from either side, with no cracks") {
  Mesh sheet = on_table(flat_sheet(5, 5, 0.05), {-0.1, -0.1, 0});
  if (GENERATE(false, true)) {
    std::ranges::for_each(sheet.triangles, std::ranges::reverse);
  }
  const Rendering picture = drawn(sheet);
  std::vector<cv::Point2f> outline;
  for (const int corner : {0, 4, 24, 20}) {
    const Eigen::Vector2d pixel = camera.project(sheet.vertices.col(corner));
    outline.emplace_back(pixel.x(), pixel.y());
  }
  int wrong = 0;
  for (int v = 0; v < image_size.height; ++v) {
    for (int u = 0; u < image_size.width; ++u) {
      wrong += static_cast<int>(picture.covers({u, v}) !=
                                (cv::pointPolygonTest(outline, cv::Point2f(u, v), false) > 0));
    }
  }
  CHECK(wrong == 0);
  Scene scene;
  scene.add(table());
  CHECK(mean_depth_error_m(picture, scene, picture.element >= 0) < 1e-6);
  for (int i = 0; i < std::ssize(sheet.triangles); ++i) {
    CHECK(picture.element(nearest_pixel(camera.project(centre_of(sheet.triangles[i]).of(sheet.vertices)))) ==
          i);
  }
}

TEST_CASE("A ball is drawn with its near side, also where it leaves the image") {
  const Vector3d centre(GENERATE(0.0, 0.3), -0.05, 0.6);
  const Rendering picture = drawn(moved(ball(0.1, 16), Matrix3d::Identity(), centre));
  Scene scene;
  const cv::Mat1b mask = scene.add_ball(centre, 0.1);
  CHECK(overlap(picture.element >= 0, mask) > 0.99);
  CHECK(mean_depth_error_m(picture, scene, mask & (picture.element >= 0)) < 5e-4);
}

TEST_CASE("A rope is drawn as a round tube") {
  Mesh rope = on_table(straight_rope(12, 0.4), {-0.2, 0, 0});
  rope.radius_m = 0.01;
  const Rendering picture = drawn(rope);
  Scene scene;
  const cv::Mat1b mask = add_rope(scene, rope, rope.radius_m);
  CHECK(overlap(picture.element >= 0, mask) > 0.93);
  CHECK(mean_depth_error_m(picture, scene, mask & (picture.element >= 0)) < 5e-4);
}

TEST_CASE("Drawing replaces the picture, and what is out of view leaves it empty") {
  const Vector3d away = GENERATE(Vector3d(0, 0, -1), Vector3d(1e9, 0, 1), Vector3d(0, -5, 1));
  Rendering picture = drawn(on_table(box(0.1, 0.1, 0.1), Vector3d::Zero()));
  picture.draw(moved(box(0.1, 0.1, 0.1), Matrix3d::Identity(), away));
  CHECK(cv::countNonZero(picture.element >= 0) == 0);
  CHECK(cv::countNonZero(picture.depth < 1e9) == 0);
}

TEST_CASE("A rope is built with its length, radius and course") {
  constexpr double radius_m = 0.007;
  const double curl = GENERATE(0.0, 2.0);  // Above 1 it crosses itself.
  const bool is_covered = GENERATE(false, true);
  CAPTURE(curl, is_covered);
  Mesh truth = straight_rope(60, 1);
  for (auto point : truth.vertices.colwise()) {
    const double t = 6.6 * point.x() - 3.3;
    point = Vector3d(0.06 * (t - curl * std::sin(t)), 0.1 * std::cos(t),
                     2 * radius_m * std::exp(-square(t - 1.9)));
  }
  truth = on_table(truth, {0, 0, radius_m});
  Scene scene;
  scene.add(table());
  cv::Mat1b mask = add_rope(scene, truth, radius_m);
  if (is_covered) {
    mask &= ~scene.add(wall_at(0.4), grey, region(cv::Rect(205, 0, 16, 240)));
  }

  const Mesh rope = rope_from_mask(observation_in_3d(), scene.observed(), mask).mesh;
  CHECK_THAT(length_of(rope), WithinRel(length_of(truth) + 2 * radius_m, 0.025));
  CHECK_THAT(rope.radius_m, WithinRel(radius_m, 0.1));
  // Its round tips reach a radius beyond the centre line.
  CHECK(farthest_from(truth, rope.vertices) < 1.3 * radius_m);
  CHECK(farthest_from(rope, truth.vertices) < radius_m);
}

TEST_CASE("A wire keeps its length where it has the depth of the wall behind it") {
  const int from = GENERATE(60, 130, 200);
  const cv::Mat1b mask = region(cv::Rect(60, 118, 200, 4));
  Scene scene;
  scene.add(wall_at(1));
  scene.add(wall_at(0.7), red, mask & ~region(cv::Rect(from, 0, 60, 240)));
  CHECK_THAT(length_of(rope_from_mask(observation_in_3d(), scene.observed(), mask).mesh),
             WithinRel(200 * 0.7 / camera.fx, 0.05));
}

TEST_CASE("A mask of the wrong kind is refused") {
  Scene scene;
  scene.add(table());
  const Observation frame = scene.observed();
  const cv::Mat1b line = region(cv::Rect(40, 100, 200, 1));
  CHECK_THAT(input_error([&] {
               return rope_from_mask(observation_in_3d(), frame, region(cv::Rect(80, 60, 120, 90)));
             }),
             ContainsSubstring("not rope-like"));
  CHECK_THAT(input_error([&] { return rope_from_mask(observation_in_3d(), Scene().observed(), line); }),
             ContainsSubstring("no depth"));
  CHECK_THAT(input_error([&] { return surface_from_mask(frame, line, 200); }), ContainsSubstring("too thin"));
}

TEST_CASE("A sheet is built on its plane, with its area, facing the camera") {
  const Mesh truth = on_table(flat_sheet(4, 3, 0.1), {-0.15, -0.1, 0});
  Scene scene;
  scene.add(table());

  const Mesh sheet = surface_from_mask(scene.observed(), silhouette_of(truth), 200);
  CHECK_THAT(area_of(sheet), WithinRel(0.3 * 0.2, 0.03));
  CHECK_THAT(static_cast<double>(sheet.vertices.cols()), WithinRel(200, 0.4));
  CHECK(farthest_from(truth, sheet.vertices) < 0.003);
  CHECK((table().normal.transpose() * vertex_normals(sheet)).minCoeff() > 0.98);
}

TEST_CASE("A bay in a sheet's mask is filled only if something covers it") {
  const cv::Mat1b whole = silhouette_of(on_table(flat_sheet(4, 3, 0.1), {-0.15, -0.1, 0}));
  const cv::Mat1b bay = region(cv::Rect(140, 0, 40, 130));
  Scene scene;
  scene.add(table());
  const auto built = [&] { return silhouette_of(surface_from_mask(scene.observed(), whole & ~bay, 200)); };
  CHECK(overlap(built(), whole & ~bay) > 0.97);
  scene.add(wall_at(0.45), grey, bay);
  CHECK(overlap(built(), whole) > 0.97);
}

TEST_CASE("A sausage in the air is completed with a round back") {
  constexpr double radius_m = 0.025;
  constexpr double length_m = 0.3;
  Scene scene;
  scene.add(table_at(1, pitch_rad));
  const Mesh axis = moved(straight_rope(2, length_m), Matrix3d::Identity(), {-length_m / 2, 0, 0.5});
  const cv::Mat1b mask = add_rope(scene, axis, radius_m);
  const Mesh solid = solid_from(scene, mask, GENERATE(std::optional<Plane>(), table_at(1, pitch_rad)));
  CHECK(is_watertight(solid));
  CHECK_THAT(volume_of(solid), WithinRel(pi * square(radius_m) * (length_m + 4 * radius_m / 3), 0.25));
  CHECK(overlap(silhouette_of(solid), mask) > 0.95);
}

TEST_CASE("A block on the table is completed down to it") {
  const Matrix3d turn = Eigen::AngleAxisd(GENERATE(0.0, 0.6), Vector3d::UnitZ()).matrix();
  const Mesh truth = on_table(moved(box(0.2, 0.14, 0.06), turn, Vector3d::Zero()), {0, 0, 0.03});
  Scene scene;
  scene.add(table());
  const cv::Mat1b mask = scene.add(drawn(truth).depth);

  const Mesh solid = solid_from(scene, mask, table());
  CHECK(is_watertight(solid));
  CHECK_THAT(volume_of(solid), WithinRel(volume_of(truth), 0.15));
  CHECK_THAT((table().normal.transpose() * solid.vertices).minCoeff(), WithinAbs(table().offset_m, 0.004));
}

}  // namespace limber::test
