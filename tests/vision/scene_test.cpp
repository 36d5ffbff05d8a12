#include "tests/common/scene.hpp"

#include <Eigen/Geometry>
#include <limits>

#include "tests/catch.hpp"
#include "vision/depth/survey.hpp"
#include "vision/features/patch_alignment.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/segmentation/segmenter.hpp"

namespace limber::test {
namespace {

using Eigen::Matrix2d;
using Eigen::Vector2d;
using Eigen::Vector3d;

/// A frame's pyramid, given the grey value at each pixel of a square object.
Pyramid pyramid_of(const std::function<double(double, double)>& grey_at) {
  const cv::Rect object(70, 30, 180, 180);
  Observation frame = segmented(Scene().observed(), region(object));
  for (int v = object.y; v < object.br().y; ++v) {
    for (int u = object.x; u < object.br().x; ++u) {
      frame.color(v, u) = cv::Vec3b::all(cv::saturate_cast<std::uint8_t>(grey_at(u, v)));
    }
  }
  Pyramid pyramid;
  pyramid.build(frame);
  return pyramid;
}

/// Waves of many lengths and directions, defined between pixels too.
double texture(double u, double v) {
  double value = 128;
  for (int wave = 1; wave <= 9; ++wave) {
    value +=
        14 * std::sin(0.8 * std::pow(0.75, wave - 1) * (u * std::cos(2.4 * wave) + v * std::sin(2.4 * wave)) +
                      wave);
  }
  return value;
}

/// A scene, and where it shows the object.
struct LazyFrame {
  Scene scene;
  cv::Mat1b mask;
};

/// What the segmenter makes of `later`, when it has learned `first` and expects that nothing has moved.
Observation segment(const LazyFrame& first, const LazyFrame& later, const Plane& table,
                    bool has_colour = true, const cv::Mat1b& given_mask = {}) {
  Observation start = segmented(first.scene.observed(1), first.mask);
  Observation frame = later.scene.observed(2);
  frame.given_mask = given_mask;
  if (!has_colour) {
    start.color.release();
    frame.color.release();
  }
  Expectation expected{first.scene.depth().clone(), cv::boundingRect(first.mask), 0.02, 0.08};
  expected.depth.setTo(std::numeric_limits<double>::infinity(), ~first.mask);
  Segmenter(start, first.mask, table).segment(frame, expected);
  return frame;
}

cv::Mat1b object_in(const Observation& frame) {
  return frame.object >= Observation::likely;
}

LazyFrame ball_over(const Plane& table, double x_m, const cv::Vec3b& colour) {
  LazyFrame shot;
  shot.scene.add(table);
  shot.mask = shot.scene.add_ball(Vector3d(x_m, 0, 0.7) + 0.06 * table.normal, 0.06, colour);
  return shot;
}

}  // namespace

TEST_CASE("Depth noise is measured from the roughness of surfaces") {
  const double noise_per_m = GENERATE(2e-3, 8e-3);
  const LazyFrame shot = ball_over(table_at(0.7, 0.9), 0, red);
  const double estimate = estimate_noise_per_m(shot.scene.observed(1, noise_per_m).depth, 0.7);
  // It errs high on purpose, since a real sensor's noise is partly smooth.
  CHECK(estimate > noise_per_m);
  CHECK(estimate < 1.6 * noise_per_m);
}

TEST_CASE("Flawless depth is still given some noise") {
  CHECK(estimate_noise_per_m(cv::Mat1f(image_size, 1.F), 1) > 1e-4);
}

TEST_CASE("The table is the plane under the object, not the floor or the wall") {
  const double pitch_rad = GENERATE(0.5, 1.0, 1.57);
  CAPTURE(pitch_rad);
  const Plane table = table_at(0.7, pitch_rad);
  Scene scene;
  scene.add(table_at(1.6, pitch_rad));
  scene.add(table_at(1.2, pitch_rad - 1.57));
  scene.add(table, grey, region(cv::Rect(70, 70, 180, 120)));
  const cv::Mat1b mask = scene.add_ball(Vector3d(0, 0, 0.7) + 0.03 * table.normal, 0.03);

  const Plane found = find_table(scene.observed(), mask, std::nullopt).value_or(Plane{});
  CHECK((found.normal - table.normal).norm() < 0.005);
  CHECK_THAT(found.height_of({0, 0, 0.7}), WithinAbs(0, 5e-4));
  CHECK_THAT(depth_of(table, camera, {80, 180}), WithinAbs(scene.depth()(180, 80), 1e-6));
}

TEST_CASE("A wall is no table, unless gravity points into it") {
  Scene scene;
  scene.add(wall_at(1.2));
  const cv::Mat1b mask = scene.add_ball({0, 0, 0.7}, 0.06);
  CHECK_FALSE(find_table(scene.observed(), mask, std::nullopt));
  CHECK_FALSE(find_table(scene.observed(), mask, Vector3d::UnitY()));
  CHECK(find_table(scene.observed(), mask, Vector3d::UnitZ()));
}

TEST_CASE("A patch is found to a fraction of a pixel after a shift, a warp and a change of light") {
  const Vector2d spot = GENERATE(Vector2d(160, 120), Vector2d(131.4, 142.7));
  const Vector2d shift = GENERATE(Vector2d(0.3, -0.6), Vector2d(-5.25, 4.5));
  const double angle_rad = GENERATE(0.0, 0.5);
  CAPTURE(spot.x(), shift.x(), angle_rad);
  const Matrix2d warp = Eigen::Rotation2Dd(angle_rad).matrix() * Vector2d(1 + angle_rad / 3, 1).asDiagonal();
  const Vector2d truth = spot + shift;
  const Pyramid before = pyramid_of(texture);
  const Pyramid now = pyramid_of([&](double u, double v) {
    const double x = u - truth.x();
    const double y = v - truth.y();
    return 30 + 0.6 * texture(spot.x() + warp(0, 0) * x + warp(0, 1) * y,
                              spot.y() + warp(1, 0) * x + warp(1, 1) * y);
  });

  const auto match = find_patch({&before, spot, warp}, now, spot, 2);
  CHECK((match ? (match->pixel - truth).norm() : 1e9) < 0.1);
}

TEST_CASE("A patch of stripes is sure only across them") {
  const Pyramid stripes = pyramid_of([](double u, double /*v*/) { return 128 + 60 * std::sin(u / 2); });
  const auto match = find_patch({&stripes, {160, 120}, Matrix2d::Identity()}, stripes, {161, 120}, 0);
  const PatchMatch found = match.value_or(PatchMatch{Vector2d::Zero(), Matrix2d::Zero()});
  CHECK_THAT(found.pixel.x(), WithinAbs(160, 0.1));
  CHECK(found.covariance(1, 1) > 100 * found.covariance(0, 0));
}

TEST_CASE("A patch is not found if it is blank, changed or off the object") {
  const Pyramid textured = pyramid_of(texture);
  const Pyramid blank = pyramid_of([](double /*u*/, double /*v*/) { return 128; });
  const Pyramid other = pyramid_of([](double u, double v) { return texture(3 * v, 3 * u); });
  const Vector2d spot(160, 120);
  const Patch patch{&textured, spot, Matrix2d::Identity()};
  CHECK_FALSE(find_patch({&blank, spot, Matrix2d::Identity()}, blank, spot, 2));
  CHECK_FALSE(find_patch(patch, blank, spot, 2));
  CHECK_FALSE(find_patch(patch, other, spot, 2));
  CHECK_FALSE(find_patch(patch, textured, {-500, 20}, 2));
}

TEST_CASE("Colour alone finds a sheet that lies flat on the table") {
  const Plane table = table_at(0.7, 1);
  const auto sheet_at = [&](int left) {
    LazyFrame shot;
    shot.mask = shot.scene.add(table, red, region(cv::Rect(left, 80, 100, 80)));
    shot.scene.add(table, grey, ~shot.mask);
    return shot;
  };
  const LazyFrame later = sheet_at(113);
  const Observation frame = segment(sheet_at(100), later, table);
  CHECK(overlap(object_in(frame), later.mask) > 0.97);
  CHECK((frame.region & cv::boundingRect(later.mask)) == cv::boundingRect(later.mask));
}

TEST_CASE("Depth alone finds a ball that has the table's colour, or no colour") {
  const Plane table = table_at(0.7, 1);
  const bool has_colour = GENERATE(true, false);
  CAPTURE(has_colour);
  const LazyFrame later = ball_over(table, 0.02, grey);
  CHECK(overlap(object_in(segment(ball_over(table, 0, grey), later, table, has_colour)), later.mask) > 0.95);
}

TEST_CASE("What passes in front is neither object nor background, whatever its colour") {
  const Plane table = table_at(0.7, 1);
  const cv::Vec3b colour = GENERATE(cv::Vec3b(200, 120, 40), red);
  CAPTURE(colour);
  const LazyFrame first = ball_over(table, 0, red);
  LazyFrame later = ball_over(table, 0.005, red);
  const cv::Mat1b arm = later.scene.add(wall_at(0.45), colour, region(cv::Rect(155, 0, 20, 240)));

  const Observation frame = segment(first, later, table);
  CHECK(overlap(object_in(frame), later.mask & ~arm) > 0.95);
  CHECK(cv::mean(frame.background >= Observation::likely, arm & later.mask)[0] < 0.05 * 255);
}

TEST_CASE("A model that has slid onto clutter does not make the clutter's colour the object's") {
  const Plane table = table_at(0.7, 1);
  LazyFrame shot = ball_over(table, 0, red);
  const cv::Mat1b gripper =
      shot.scene.add_ball(Vector3d(0.1, 0, 0.7) + 0.06 * table.normal, 0.04, cv::Vec3b(200, 120, 40));
  const auto expecting = [&](const cv::Mat1b& mask) {
    Expectation expected{shot.scene.depth().clone(), cv::boundingRect(mask), 0.1, 0.1};
    expected.depth.setTo(std::numeric_limits<double>::infinity(), ~mask);
    return expected;
  };
  Segmenter segmenter(segmented(shot.scene.observed(1), shot.mask), shot.mask, table);
  const Observation slid = segmented(shot.scene.observed(2), gripper);
  for (int frame = 0; frame < 120; ++frame) {
    segmenter.learn(slid, expecting(gripper));
  }
  Observation frame = shot.scene.observed(3);
  segmenter.segment(frame, expecting(shot.mask));
  CHECK(overlap(object_in(frame), shot.mask) > 0.9);
}

TEST_CASE("A given mask overrules the segmenter") {
  const Plane table = table_at(0.7, 1);
  const LazyFrame shot = ball_over(table, 0, red);
  const cv::Mat1b given = region(cv::Rect(10, 10, 150, 110));
  CHECK(overlap(object_in(segment(shot, shot, table, true, given)), given) == 1);
}

}  // namespace limber::test
