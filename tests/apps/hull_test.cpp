#include "io/physics/hull.hpp"

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/lattice.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/random.hpp"

namespace limber::test {
namespace {

TEST_CASE("A convex hull is closed, and has every point behind every face") {
  const int seed = GENERATE(range(0, 10));
  const Points points =
      seed == 0 ? block_of({0, 0, 0}, {1, 2, 3}, {2, 2, 2}).vertices : Random(seed).points(4 + 7 * seed);
  const Mesh hull{points, {}, io::convex_hull(points), {}};
  CHECK(is_watertight(hull));
  for (const Triangle& face : hull.triangles) {
    CHECK((area_vector(face, points).transpose() * (points.colwise() - points.col(face[0]))).maxCoeff() <
          1e-3);
  }
}

TEST_CASE("Points on a tilted grid are joined into a sheet that covers it once") {
  const Mesh grid = moved(flat_sheet(5, 4, 0.1), Random(GENERATE(1, 2, 3)).rotation(), {1, 2, 3});
  CHECK(area_of({grid.vertices, {}, io::sheet_through(grid.vertices), {}}) == Approx(0.4 * 0.3));
}

}  // namespace
}  // namespace limber::test
