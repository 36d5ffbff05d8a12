// Knots, rings, harnesses and ropes that show in part, drawn from curves that are known in closed form.

#include <limber/trackers/tracker.hpp>

#include "physics/contact/grasps.hpp"
#include "physics/contact/self_collision.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/mesh/rods.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/scene.hpp"
#include "tests/common/states.hpp"
#include "tests/input_error.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

constexpr double rope_radius_m = 0.007;

/// From a frame whose origin is the middle of the table, and whose z is up, to the camera's.
Eigen::Isometry3d from_table() {
  return Eigen::Translation3d(0, 0, 0.6) * Eigen::AngleAxisd(pi / 2 + 1.2, Vector3d::UnitX());
}

/// `place` takes 0 to 1 to x, y and the height of the rope's underside.
template <typename Place>
Points curve_of(Place place, int count = 400) {
  Points curve(3, count);
  for (int index = 0; index < count; ++index) {
    curve.col(index) =
        from_table() * Vector3d(place(index / (count - 1.0)) + rope_radius_m * Vector3d::UnitZ());
  }
  return curve;
}

Points line_between(const Vector3d& from, const Vector3d& to) {
  return curve_of([&](double t) -> Vector3d { return from + t * (to - from); }, 200);
}

double length_along(const Points& curve) {
  return distances_along(curve).maxCoeff();
}

/// Gauss's double integral: the writhe of one curve, or the linking number of two.
double gauss_integral(const Points& one, const Points& other) {
  double sum = 0;
  for (int i = 1; i < one.cols(); ++i) {
    for (int j = 1; j < other.cols(); ++j) {
      const Vector3d between = (one.col(i) + one.col(i - 1) - other.col(j) - other.col(j - 1)) / 2;
      sum += span_of({i - 1, i}, one).cross(span_of({j - 1, j}, other)).dot(between) /
             (std::pow(between.norm(), 3) + 1e-12);
    }
  }
  return sum / (4 * pi);
}

struct Shot {
  Frame frame;
  cv::Mat1b mask;
};

/// A board may cover a part of the view, and a cloth with the label 2 may lie on the table.
Shot shot_of(const std::vector<Points>& curves, int index = 0, const cv::Rect& board = {},
             const cv::Rect& cloth = {}) {
  Scene scene;
  Plane table = table_at(0.6, 1.2);
  scene.add(table);
  table.offset_m += 0.002;
  cv::Mat1b mask = scene.add(table, {200, 90, 30}, region(cloth)) & 2;
  for (const Points& curve : curves) {
    for (const auto& centre : curve.colwise()) {
      mask.setTo(1, scene.add_ball(centre, rope_radius_m));
    }
  }
  mask.setTo(0, scene.add(wall_at(0.4), {230, 230, 230}, region(board)));
  Frame frame = scene.observed(index + 1).source;
  frame.time_s = index / 30.0;
  return {frame, mask};
}

Tracker tracker_of(const Shot& first, std::vector<Query> points = {}) {
  return {first.frame, first.mask, {.object = "rope", .points = std::move(points)}};
}

}  // namespace

TEST_CASE("A knot is traced with its length, and with the crossings of its hand") {
  const double hand = GENERATE(1, -1);
  const double turn_rad = GENERATE(0.0, 1.0, 2.5);
  const double size_m = GENERATE(0.03, 0.04);
  CAPTURE(hand, turn_rad, size_m);
  const Points knot = curve_of(
      [&](double share) -> Vector3d {
        const double t = 5.5 * share - 2.75;
        return Eigen::AngleAxisd(turn_rad, Vector3d::UnitZ()) *
               Vector3d(size_m * (std::sin(t) + 2 * std::sin(2 * t)),
                        size_m * (std::cos(t) - 2 * std::cos(2 * t)),
                        1.1 * rope_radius_m * (1 + hand * std::sin(3 * t)));
      },
      600);
  const Result result = tracker_of(shot_of({knot})).result();
  CHECK(is_chain(result.mesh));
  CHECK_THAT(length_of(result.mesh), WithinRel(length_along(knot) + 2 * rope_radius_m, 0.03));
  const double writhe = gauss_integral(knot, knot);
  CHECK_THAT(gauss_integral(result.mesh.vertices, result.mesh.vertices), WithinAbs(writhe, 0.5));
  REQUIRE(result.crossings.size() == 3);
  for (const auto& [pixel, over, under, sign] : result.crossings) {
    CHECK(sign * writhe > 0);
    CHECK(result.mesh.vertices(2, nearest_int(over)) < result.mesh.vertices(2, nearest_int(under)));
  }
}

TEST_CASE("A crossing that the first depth does not show is decided by shading, or by later frames") {
  const double hand = GENERATE(1, -1);
  const bool is_shaded = GENERATE(false, true);
  CAPTURE(hand, is_shaded);
  const Points curl = curve_of([&](double share) {
    const double t = 3.4 * share - 1.7;
    return Vector3d(0.07 * (t * t * t - t), 0.08 * (1.3 - t * t),
                    2.2 * rope_radius_m * std::exp(-square((t - hand) / 0.4)));
  });
  Shot first = shot_of({curl});
  const cv::Point middle = nearest_pixel(camera.project(from_table() * Vector3d(0, 0.024, rope_radius_m)));
  cv::circle(first.frame.depth, middle, 30, 0, cv::FILLED);
  if (is_shaded) {  // Darker towards the outline of the strand that shows.
    Scene scene;
    cv::Mat1i owner(image_size, -1);
    for (int index = 0; index < curl.cols(); ++index) {
      owner.setTo(index, scene.add_ball(curl.col(index), rope_radius_m));
    }
    owner.forEach([&](int index, const int* at) {
      if (index >= 0) {
        const double off_px = (camera.project(curl.col(index)) - Eigen::Vector2d(at[1], at[0])).norm();
        first.frame.color.at<cv::Vec3b>(at) *= 1 - 0.03 * square(off_px);
      }
    });
  }
  Tracker tracker = tracker_of(first);
  for (int index = 1; index <= (is_shaded ? 0 : 40); ++index) {
    tracker.track(shot_of({curl}, index).frame);
  }
  REQUIRE(tracker.result().crossings.size() == 1);
  CHECK(tracker.result().crossings[0].sign * gauss_integral(curl, curl) > 0);
}

TEST_CASE("A ring is closed, also under a cover, and a rope whose ends show is not") {
  const bool has_gap = GENERATE(false, true);
  const bool is_covered = GENERATE(false, true);
  CAPTURE(has_gap, is_covered);
  const Points ring = curve_of([&](double t) {
    const double angle = has_gap ? 0.2 + (2 * pi - 0.4) * t : 2 * pi * t;
    return Vector3d(0.14 * std::cos(angle), 0.14 * std::sin(angle), 0);
  });
  const Mesh mesh =
      tracker_of(shot_of({ring}, 0, is_covered ? cv::Rect(40, 110, 80, 20) : cv::Rect())).result().mesh;
  CHECK(is_loop(mesh) != has_gap);
  CHECK_THAT(length_of(mesh), WithinRel(length_along(ring), 0.03));
}

TEST_CASE("The part of a ring that rests on the table does not run along itself") {
  // One part is drawn out and the next pushed in, so that rope runs from one to the other.
  const auto ring_at = [](int index) {
    return curve_of([&](double t) {
      const double angle = 2 * pi * t;
      const double bulge = 0.002 * index * std::exp(-square((angle - 2.2) / 0.3)) -
                           0.002 * index * std::exp(-square((angle - 3.4) / 0.3));
      return Vector3d((0.14 + bulge) * std::cos(angle), (0.14 + bulge) * std::sin(angle), 0);
    });
  };
  const Vector3d resting = ring_at(0).col(0);
  Tracker tracker = tracker_of(shot_of({ring_at(0)}), {resting});
  for (int index = 1; index <= 12; ++index) {
    tracker.track(shot_of({ring_at(index)}, index).frame);
  }
  CHECK((tracker.result().points[0].position - resting).norm() < 0.003);
}

TEST_CASE("A harness has its junctions, and each branch is followed") {
  const auto harness = [](int index) {
    const double angle = 1 + 0.04 * index;
    return std::vector{
        line_between({-0.24, 0, 0}, {0.24, 0, 0}), line_between({0.08, 0, 0}, {0.13, -0.14, 0}),
        line_between({-0.1, 0, 0}, {-0.1 + 0.16 * std::cos(angle), 0.16 * std::sin(angle), 0})};
  };
  Tracker tracker = tracker_of(shot_of(harness(0)), {Vector3d(harness(0)[2].rightCols<1>())});
  const Result first = tracker.result();
  CHECK_THAT(length_of(first.mesh), WithinRel(0.48 + 0.149 + 0.16 + 4 * rope_radius_m, 0.03));
  CHECK((tips_of(first.mesh).size() == 4 && first.crossings.empty()));
  REQUIRE(first.junctions.size() == 2);
  for (const int junction : first.junctions) {
    const Vector3d place = from_table().inverse() * Vector3d(first.mesh.vertices.col(junction));
    CHECK(std::min(std::abs(place.x() - 0.08), std::abs(place.x() + 0.1)) < 0.02);
  }
  for (int index = 1; index <= 15; ++index) {
    tracker = index == 8 ? Tracker::resume(tracker.save()) : std::move(tracker);
    CHECK(tracker.track(shot_of(harness(index), index).frame).status == Status::tracked);
  }
  CHECK((tracker.result().points[0].position - harness(15)[2].rightCols<1>()).norm() < 0.006);
  const Shot shot = shot_of(harness(0));
  CHECK_THAT(input_error([&] { return Tracker(shot.frame, shot.mask, {.object = "rope", .length_m = 2}); }),
             ContainsSubstring("is branched"));
  CHECK_THAT(input_error(
                 [&] { return Tracker(shot.frame, shot.mask, {.object = "rope", .learns_material = true}); }),
             ContainsSubstring("leave the material out"));
}

TEST_CASE("A rope grows as its cover is drawn off, and its points keep their ids and places") {
  const bool is_left = GENERATE(false, true);
  const int step_px = GENERATE(8, 200);
  CAPTURE(is_left, step_px);
  const Points rope = curve_of([](double t) { return Vector3d(0.5 * t - 0.25, 0.04 * std::sin(7 * t), 0); });
  const auto shot_at = [&](int index) {
    const int width = std::max(125 - step_px * index, 0);
    return shot_of({rope}, index, {is_left ? 0 : 320 - width, 40, width, 160});
  };
  Tracker tracker = tracker_of(shot_at(0));
  const Result first = tracker.result();
  CHECK(length_of(first.mesh) < 0.7 * length_along(rope));
  for (int index = 1; index <= 16; ++index) {
    if (index % 6 == 0) {
      const Result before = tracker.result();
      tracker = Tracker::resume(tracker.save());
      CHECK(are_same(tracker.result(), before));
    }
    tracker.track(shot_at(index).frame);
  }
  Result last = tracker.result();
  CHECK(last.status == Status::tracked);
  CHECK_THAT(length_of(last.mesh), WithinRel(length_along(rope) + 2 * rope_radius_m, 0.03));
  CHECK(tracker.forecast().shape().vertices.cols() == last.mesh.vertices.cols());
  REQUIRE(last.points.size() > first.points.size());
  last.points.resize(first.points.size());
  CHECK(gap_between(first, last) < 0.6 * rope_radius_m);
}

TEST_CASE("Each label of a mixed scene has its own kind and measures") {
  const auto shot_at = [](int index) {
    return shot_of({line_between({-0.25, 0.002 * index, 0.002}, {0.05, 0.002 * index, 0.002})}, index, {},
                   {140, 70, 110, 100});
  };
  const Shot first = shot_at(0);
  SceneTracker tracker(first.frame, first.mask, {.object = "1=rope, 2=cloth"});
  for (int index = 1; index <= 6; ++index) {
    tracker = index == 3 ? SceneTracker::resume(tracker.save()) : std::move(tracker);
    tracker.track(shot_at(index).frame);
  }
  const Result& rope = tracker.results().at(0);
  const Result& cloth = tracker.results().at(1);
  CHECK((rope.status == Status::tracked && cloth.status == Status::tracked));
  CHECK((rope.mesh.triangles.empty() && cloth.mesh.segments.empty()));
  CHECK(std::ranges::equal(rope.measures, cloth.measures, {}, &Measure::name, &Measure::name));
  CHECK_THAT(rope.measures.at(0).value, WithinRel(0.3 + 2 * rope_radius_m, 0.03));
  CHECK(std::isnan(cloth.measures.at(0).value));
  CHECK_THAT((from_table().inverse() * Vector3d(rope.mesh.vertices.rowwise().mean())).y(),
             WithinAbs(0.012, 0.002));

  for (const auto& [kinds, problem] : {std::pair("1=rope", "no kind for the mask's label 2"),
                                       {"1=rope,2=cloth,3=solid", "no label 3"},
                                       {"1=rope,1=cloth", "each label once"},
                                       {"rope=1", "no list"},
                                       {"1=rope,2=patch", "by itself"},
                                       {"1=rope,2=towel", "no object"}}) {
    CHECK_THAT(input_error(
                   [&, object = kinds] { return SceneTracker(first.frame, first.mask, {.object = object}); }),
               ContainsSubstring(problem));
  }
}

TEST_CASE("No step takes a ring through another") {
  constexpr int count = 16;
  Mesh rings;
  rings.vertices.resize(3, 2 * count);
  for (const int ring : {0, 1}) {
    for (int place = 0; place < count; ++place) {
      const double angle = 2 * pi * place / count;
      rings.vertices.col(ring * count + place) << ring + std::cos(angle), (1 - ring) * std::sin(angle),
          ring * std::sin(angle);
      rings.segments.push_back({ring * count + place, ring * count + (place + 1) % count});
    }
  }
  const auto links = [&](const Points& vertices) {
    Mesh moved = rings;
    moved.vertices = vertices;
    const std::vector<Rod> rods = rods_of(rings.segments);
    return std::abs(
        gauss_integral(resample(path_of(rods[0], moved), 500), resample(path_of(rods[1], moved), 500)));
  };
  cv::RNG random(3);
  for (int trial = 0; trial < 10; ++trial) {
    Points end = rings.vertices;
    end.rightCols(count).colwise() +=
        Vector3d(2.5 + random.gaussian(0.3), random.gaussian(0.3), random.gaussian(0.3));
    REQUIRE(links(end) < 0.1);
    CHECK_THAT(links(physics::short_of_passing(rings, rings.vertices, end, 0.2)), WithinAbs(1, 0.2));
  }
  const Points carried = rings.vertices.array() + 5;
  CHECK(physics::short_of_passing(rings, rings.vertices, carried, 0.2) == carried);
}

TEST_CASE("A doubtful grasp draws a point only once that has moved with the gripper") {
  const bool follows = GENERATE(false, true);
  Mesh rope = straight_rope(10, 0.5);
  Gripper gripper{.position = rope.vertices.col(0) + Vector3d(0, 0, 0.01)};
  physics::Grasps grasps;
  grasps.update({gripper}, rope, 0.005);
  CHECK(grasps.pins(std::array{gripper}, 1).empty());
  gripper.position.y() += 0.03;
  rope.vertices.row(1).array() += follows ? 0.03 : 0;
  grasps.update({gripper}, rope, 0.005);
  CHECK(grasps.pins(std::array{gripper}, 1).empty() != follows);
}

}  // namespace limber::test
