#include "trackers/initialisation/alignment.hpp"

#include "shapes/query/closest.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/random.hpp"
#include "tests/common/scene.hpp"
#include "tests/input_error.hpp"
#include "trackers/observation/rendering.hpp"

namespace limber::test {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

/// A solid about 15 cm long with no symmetry, so that one pose alone is right.
Mesh potato() {
  Mesh mesh = ball(1);
  for (auto vertex : mesh.vertices.colwise()) {
    const Vector3d p = vertex;
    const double lumps = 1 + 0.2 * std::sin(3 * p.x() + 1) * std::cos(2 * p.y() + 0.5) +
                         0.15 * std::sin(4 * p.z() + 2 * p.y());
    vertex = lumps * p.cwiseProduct(Vector3d(0.075, 0.055, 0.045));
  }
  return mesh;
}

/// A solid as it rests on a table, and what the camera sees of it.
struct LabelledFrame {
  LabelledFrame(const Mesh& solid, const Matrix3d& turn) : truth(moved(solid, turn, Vector3d::Zero())) {
    const double lowest_m = (table.normal.transpose() * truth.vertices).minCoeff();
    truth = moved(truth, Matrix3d::Identity(), Vector3d(0.03, 0, 0.55) - lowest_m * table.normal);
    Rendering picture(camera, image_size);
    picture.draw(truth);
    scene.add(table);
    mask = scene.add(picture.depth);
  }

  [[nodiscard]] Mesh aligned(const Mesh& shape) const {
    return align_to_mask(shape, scene.observed(), mask, table);
  }

  Plane table = table_at(0.55, 0.8);
  Mesh truth;
  Scene scene;
  cv::Mat1b mask;
};

/// A mesh as a user might have saved it.
Mesh misplaced(const Mesh& mesh, double metres_per_unit, Random& random) {
  const Matrix3d turn = random.rotation();
  return moved(mesh, turn / metres_per_unit, random.point(2 / metres_per_unit));
}

}  // namespace

TEST_CASE("A mesh in any pose and unit is put where the object is, with its tetrahedra") {
  const auto [seed, metres_per_unit] =
      GENERATE(table<int, double>({{1, 1}, {2, 0.01}, {3, 0.001}, {4, 0.0254}}));
  CAPTURE(metres_per_unit);
  Random random(seed);
  Mesh solid = potato();
  const auto centre = static_cast<int>(solid.vertices.cols());
  solid.vertices.conservativeResize(3, centre + 1);
  solid.vertices.col(centre).setZero();
  for (const auto& [a, b, c] : solid.triangles) {
    solid.tetrahedra.push_back({centre, a, b, c});
  }
  const LabelledFrame labelled(solid, random.rotation());

  const Mesh placed = labelled.aligned(misplaced(solid, metres_per_unit, random));
  REQUIRE(placed.tetrahedra == solid.tetrahedra);
  CHECK(largest_distance(placed.vertices, labelled.truth.vertices) < 0.002);
  CHECK(volume_of(placed) == Approx(volume_of(solid)));
}

TEST_CASE("A mesh is placed in spite of a flaw") {
  Random random(5);
  LabelledFrame labelled(potato(), random.rotation());
  Mesh shape = misplaced(potato(), 1, random);
  SECTION("a scan that is a little too large") {
    shape.vertices *= 1.1;
  }
  SECTION("triangles that face inward") {
    std::ranges::for_each(shape.triangles, std::ranges::reverse);
  }
  SECTION("an arm across the object") {
    labelled.mask &= ~labelled.scene.add(wall_at(0.35), grey, region(cv::Rect(175, 0, 18, 240)));
  }
  const Mesh placed = labelled.aligned(shape);
  REQUIRE(placed.vertices.cols() == shape.vertices.cols());
  CHECK(largest_distance(placed.vertices, labelled.truth.vertices) < 0.003);
  CHECK(volume_of(placed) > 0);
}

TEST_CASE("A box with too few or too many triangles is remeshed and placed") {
  const Mesh block = box(0.16, 0.1, 0.06);
  const LabelledFrame labelled(
      block, (Eigen::AngleAxisd(pi / 2 + 0.8, Vector3d::UnitX()) * Eigen::AngleAxisd(0.4, Vector3d::UnitZ()))
                 .matrix());
  Random random(6);
  const Mesh placed = labelled.aligned(misplaced(subdivide(block, GENERATE(1.0, 0.004)), 0.001, random));

  CHECK(placed.triangles.size() > 1000);
  CHECK(placed.triangles.size() <= 4000);
  CHECK(is_watertight(placed));
  CHECK_THAT(volume_of(placed), WithinRel(volume_of(block), 0.01));
  for (const auto& corner : labelled.truth.vertices.colwise()) {
    CHECK((closest_on_mesh(corner, placed).at.of(placed.vertices) - corner).norm() < 0.002);
  }
}

TEST_CASE("An unusable mesh is refused with the cause") {
  const LabelledFrame labelled(potato(), Matrix3d::Identity());
  const auto complaint = [&](const std::function<void(Mesh&)>& spoil) {
    Mesh shape = potato();
    spoil(shape);
    return input_error([&] { return labelled.aligned(shape); });
  };
  CHECK_THAT(complaint([](Mesh& shape) { shape.triangles.clear(); }), ContainsSubstring("no triangles"));
  CHECK_THAT(complaint([](Mesh& shape) { shape.triangles[3][1] = -1; }), ContainsSubstring("vertex -1"));
  CHECK_THAT(complaint([](Mesh& shape) {
               shape.tetrahedra = {{0, 1, 2, 9999}};
             }),
             ContainsSubstring("vertex 9999"));
  CHECK_THAT(complaint([](Mesh& shape) { shape.vertices(1, 5) = std::nan(""); }),
             ContainsSubstring("finite"));
  CHECK_THAT(complaint([](Mesh& shape) { shape.vertices.setZero(); }), ContainsSubstring("no area"));
  CHECK_THAT(complaint([](Mesh& shape) { shape.vertices *= 1e6; }),
             ContainsSubstring("millimetres or inches"));
  CHECK_THAT(complaint([](Mesh& shape) { shape = box(0.2, 0.02, 0.02); }), ContainsSubstring("does not fit"));
}

}  // namespace limber::test
