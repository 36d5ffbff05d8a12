// Cloths that start folded or covered, drawn from surfaces that are known in closed form.

#include <limber/trackers/shape_files.hpp>

#include "physics/energies/springs.hpp"
#include "physics/stepping/motion_model.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/scene.hpp"
#include "tests/common/states.hpp"
#include "tests/input_error.hpp"
#include "trackers/observation/rendering.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

constexpr double cloth_length_m = 0.4;
constexpr double cloth_width_m = 0.26;
constexpr double cloth_area_m2 = cloth_length_m * cloth_width_m;

/// `along_m` counts from the cloth's right edge, and `flap_m` of it is folded back over the rest.
Vector3d cloth_at(double along_m, double across_m, double flap_m, double raised_m = 0) {
  constexpr double bend_m = 0.01;
  const double past_m = along_m - (cloth_length_m - flap_m);
  const double angle = std::clamp(past_m / bend_m, 0.0, pi);
  const Vector3d on_table(
      0.2 - along_m + std::max(past_m, 0.0) - bend_m * std::sin(angle) + std::max(past_m - pi * bend_m, 0.0),
      across_m - cloth_width_m / 2, 0.002 + raised_m + bend_m * (1 - std::cos(angle)));
  return Eigen::Translation3d(0, 0, 0.6) * Eigen::AngleAxisd(pi / 2 + 1.2, Vector3d::UnitX()) * on_table;
}

Mesh cloth_grid(double flap_m, double raised_m = 0) {
  constexpr int columns = 61;
  constexpr int rows = 27;
  Mesh cloth;
  cloth.vertices.resize(3, columns * rows);
  for (int vertex = 0; vertex < columns * rows; ++vertex) {
    const auto [row, column] = std::div(vertex, columns);
    cloth.vertices.col(vertex) =
        cloth_at(cloth_length_m * column / (columns - 1), cloth_width_m * row / (rows - 1), flap_m, raised_m);
    if (row > 0 && column > 0) {
      cloth.triangles.push_back({vertex, vertex - 1, vertex - columns});
      cloth.triangles.push_back({vertex - 1, vertex - columns - 1, vertex - columns});
    }
  }
  return cloth;
}

/// The frame's `mask` is the true one. Each square of the cloth has a shade of its own.
Frame frame_of(const Mesh& cloth, int index = 0, const cv::Rect& board = {}) {
  tracking::Rendering drawn(camera, image_size);
  drawn.draw(cloth);
  Scene scene;
  scene.add(table_at(0.6, 1.2));
  cv::Mat1b mask = scene.add(drawn.depth);
  mask &= ~scene.add(wall_at(0.4), {150, 170, 190}, region(board));
  const Observation seen = scene.observed(index + 1);
  Frame frame;
  frame.color = seen.color.clone();
  frame.depth = seen.depth.clone();
  frame.mask = mask;
  frame.camera = camera;
  frame.time_s = index / 30.0;
  cv::Mat1d shades(1, static_cast<int>(cloth.triangles.size()));
  cv::RNG(5).fill(shades, cv::RNG::UNIFORM, 0.6, 1.25);
  frame.color.forEach<cv::Vec3b>([&](cv::Vec3b& colour, const int* at) {
    colour *= mask(at[0], at[1]) == 0 ? 1 : shades(drawn.element(at[0], at[1]) / 4);
  });
  cv::GaussianBlur(frame.color, frame.color, {}, 0.7);
  return frame;
}

const Result& track_unmasked(Tracker& tracker, Frame frame) {
  frame.mask.release();
  return tracker.track(frame);
}

TEST_CASE("A folded cloth has its hidden layer from the first frame, and is followed as it is opened") {
  const int given = GENERATE(0, 1, 2);
  CAPTURE(given);
  constexpr double first_flap_m = 0.19;
  Mesh bent_in_mm = cloth_grid(0.1);
  bent_in_mm.vertices *= 1000;
  const std::array<Shape, 3> shapes{Shape(), read_shape("40x26cm"), bent_in_mm};
  const Frame first = frame_of(cloth_grid(first_flap_m));
  Tracker tracker(first, first.mask,
                  {.object = "cloth",
                   .points = {cloth_at(0.35, 0.1, first_flap_m), cloth_at(0.1, 0.1, first_flap_m)},
                   .shape = shapes.at(given)});
  CHECK_THAT(area_of(tracker.result().mesh), WithinRel(cloth_area_m2, 0.1));
  const std::vector<TrackedPoint> start = tracker.result().points;
  CHECK((start[0].visible && !start[1].visible));
  CHECK(start[1].uncertainty > 2 * start[0].uncertainty);
  constexpr int frames = 30;
  constexpr double step_m = 0.003;
  for (int index = 1; index <= frames; ++index) {
    tracker = index == 10 ? Tracker::resume(tracker.save()) : std::move(tracker);
    track_unmasked(tracker, frame_of(cloth_grid(first_flap_m - step_m * index), index));
  }
  const Result& last = tracker.result();
  CHECK(last.status == Status::tracked);
  CHECK((last.points[0].position - cloth_at(0.35, 0.1, first_flap_m - step_m * frames)).norm() < 0.015);
  CHECK((last.points[1].position - start[1].position).norm() < 0.015);
  CHECK(last.points[1].visible);
}

TEST_CASE("A cloth that lies on something else gains no second layer") {
  const Frame first = frame_of(cloth_grid(0, GENERATE(0.0, 0.02, 0.05)));
  CHECK_THAT(area_of(Tracker(first, first.mask, {.object = "cloth"}).result().mesh),
             WithinRel(cloth_area_m2, 0.07));
}

TEST_CASE("A cloth grows as its cover is drawn off, and its points keep their ids and places") {
  const auto frame_at = [](int index) {
    return frame_of(cloth_grid(0), index, {0, 0, std::max(140 - 8 * index, 0), 240});
  };
  Tracker tracker(frame_at(0), frame_at(0).mask, {.object = "cloth"});
  const Result first = tracker.result();
  CHECK(area_of(first.mesh) < 0.7 * cloth_area_m2);
  for (int index = 1; index <= 16; ++index) {
    if (index % 6 == 0) {
      const Result before = tracker.result();
      tracker = Tracker::resume(tracker.save());
      CHECK(are_same(tracker.result(), before));
    }
    track_unmasked(tracker, frame_at(index));
  }
  Result last = tracker.result();
  CHECK(last.status == Status::tracked);
  CHECK_THAT(area_of(last.mesh), WithinRel(cloth_area_m2, 0.1));
  REQUIRE(last.points.size() > first.points.size());
  last.points.resize(first.points.size());
  CHECK(gap_between(first, last) < 0.005);
}

TEST_CASE("A shape that cannot be the cloth's is refused with the reason") {
  const Frame first = frame_of(cloth_grid(0));
  const auto refusal_of = [&](const Shape& shape) {
    return input_error([&] { return Tracker(first, first.mask, {.object = "cloth", .shape = shape}); });
  };
  CHECK_THAT(refusal_of(read_shape("0.1x0.1m")), ContainsSubstring("the mask shows"));
  CHECK_THAT(refusal_of(read_shape("1.5x0.07m")), ContainsSubstring("does not fit"));
  Mesh dome = cloth_grid(0);
  dome.vertices.row(2) += 8 * (dome.vertices.topRows<2>().colwise().squaredNorm());
  CHECK_THAT(refusal_of(dome), ContainsSubstring("cannot lie flat"));
  for (const char* const size : {"0.4x0.3", "0x0.3m", "4x3furlongs"}) {
    CHECK_THAT(input_error([&] { return read_shape(size); }), ContainsSubstring("is no size"));
  }
}

TEST_CASE("A rope rests on a cloth, and is carried along by it") {
  const Mesh rope = straight_rope(10, 0.2);
  const physics::Body body = physics::thin_body(rope, {.mass_kg = 0.02, .thickness_m = 0.01, .stretch = {}});
  const Vector3d velocity(0, 0.05, 0);
  Mesh tray = std::get<Mesh>(read_shape("1x1m"));
  tray.vertices.colwise() += Vector3d(rope.vertices.rowwise().mean()) - Vector3d(0.5, 0.5, 0.005);
  physics::ImplicitEuler model(body, {.gravity = {0, 0, -physics::standard_gravity}}, 10, 8);
  physics::Motion motion(rope.vertices);
  const physics::Springs no_pins;
  constexpr double step_s = 1.0 / 30;
  for (int step = 0; step < 30; ++step) {
    const physics::Neighbour neighbour{tray, velocity.replicate(1, 4)};
    motion.move_to(model.predict(motion, step_s, {no_pins, {}, {&neighbour, 1}}).position, step_s);
    tray.vertices.colwise() += step_s * velocity;
  }
  const Vector3d move = (motion.position - rope.vertices).rowwise().mean();
  CHECK_THAT(move.z(), WithinAbs(0, 0.001));
  CHECK_THAT(move.y(), WithinRel(velocity.y(), 0.2));
}

}  // namespace
}  // namespace limber::test
