#include "shapes/level_set/level_set.hpp"

#include "shapes/level_set/runs.hpp"
#include "shapes/level_set/zero_level.hpp"
#include "shapes/mesh/loops.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/random.hpp"

namespace limber::test {
namespace {

const Grid image_grid{{64, 60, 1}};
const Grid volume_grid{{40, 42, 22}, {1, 1, 2}};

Eigen::Vector3f place_of(const Grid& grid, int index) {
  return grid.cell(index).cast<float>() * grid.spacing;
}

/// The exact signed distance to a disc or a ball near the middle of the grid.
Field round_region(const Grid& grid, float radius) {
  const Eigen::Vector3f middle = 0.49F * place_of(grid, grid.count() - 1);
  Field field(grid);
  for (int index = 0; index < grid.count(); ++index) {
    field.values[index] = (place_of(grid, index) - middle).norm() - radius;
  }
  return field;
}

double enclosed_area(const Mesh& outlines) {
  double area = 0;
  for (const auto& [from, to] : outlines.segments) {
    area += outlines.vertices.col(from).cross(outlines.vertices.col(to)).z() / 2;
  }
  return area;
}

double radius_of(const Field& field) {
  return field.grid.axes() == 2 ? std::sqrt(enclosed_area(contours(field)) / pi)
                                : std::cbrt(volume_of(isosurface(field)) * 3 / (4 * pi));
}

void evolve(LevelSet& region, float speed, float smoothing, int steps) {
  for (int step = 0; step < steps; ++step) {
    std::vector<float> outwards;
    for (const LevelSet::Cell& cell : region.front()) {
      const auto [normal, curvature] = region.slope(cell);
      outwards.push_back((speed - smoothing * curvature) / region.cell_length(normal));
    }
    region.advance(outwards);
  }
}

}  // namespace

TEST_CASE("Signed distances are those of a search through every cell") {
  const Grid grid = GENERATE(Grid{{17, 12, 1}}, Grid{{7, 9, 5}, {1, 1, 2.5}}, Grid{{1, 30, 1}});
  Random random(3);
  std::vector<std::uint8_t> inside(grid.count());
  std::ranges::generate(inside, [&] { return random.below(8) == 0 ? 255 : 0; });
  const Field field = signed_distance(grid, inside);
  for (int index = 0; index < grid.count(); ++index) {
    float nearest = 1e9;
    for (int other = 0; other < grid.count(); ++other) {
      if (inside[other] != inside[index]) {
        nearest = std::min(nearest, (place_of(grid, index) - place_of(grid, other)).norm() - 0.5F);
      }
    }
    REQUIRE_THAT(field.values[index], WithinAbs(inside[index] != 0 ? -nearest : nearest, 1e-4));
  }
}

TEST_CASE("A level set finds the distances and the curvature of a round region from its zero level") {
  const Grid grid = GENERATE(as<Grid>(), image_grid, Grid{{40, 42, 41}});
  const Field exact = round_region(grid, 15);
  Field steeper = exact;
  std::ranges::for_each(steeper.values, [](float& value) { value *= 7; });
  const LevelSet region(steeper);
  CHECK_THAT(radius_of(region.distance()), WithinAbs(15, 0.05));
  for (const LevelSet::Cell& cell : region.band()) {
    REQUIRE_THAT(region[cell], WithinAbs(exact.values[cell.index], 0.45));
  }
  double curvature = 0;
  for (const LevelSet::Cell& cell : region.front()) {
    curvature += region.slope(cell).curvature / static_cast<double>(region.front().size());
  }
  CHECK_THAT(curvature, WithinRel((grid.axes() - 1) / 15.0, 0.1));
}

TEST_CASE("Under its curvature, the squared radius of a round region falls at a steady rate") {
  const Grid grid = GENERATE(image_grid, volume_grid);
  const int sides = grid.axes() - 1;
  LevelSet region(round_region(grid, 17));
  evolve(region, 0, 0.2F / sides, 400);
  CHECK_THAT(radius_of(region.distance()), WithinRel(std::sqrt(17 * 17 - 2 * 0.2 * 400), 0.03));
  evolve(region, 0, 0.2F / sides, 400);
  CHECK(region.band().empty());
}

TEST_CASE("A front that moves along its normal goes as far as it is told") {
  const Grid grid = GENERATE(image_grid, volume_grid);
  const float speed = GENERATE(-0.4F, 0.4F);
  LevelSet region(round_region(grid, 12));
  evolve(region, speed, 0, 15);
  CHECK_THAT(radius_of(region.distance()), WithinAbs(12 + 15 * speed, 0.2 * grid.spacing.maxCoeff()));
}

TEST_CASE("Contours keep holes, and close along the sides of the picture") {
  Field ring = round_region(image_grid, 15);
  std::ranges::for_each(ring.values, [](float& value) { value = std::abs(value) - 5; });
  CHECK_THAT(enclosed_area(contours(ring)), WithinRel(pi * (20 * 20 - 10 * 10), 1e-3));
  // Each corner loses an eighth of a cell.
  CHECK(enclosed_area(contours(Field(image_grid, -1))) == Approx(image_grid.count() - 0.5));
  CHECK(contours(Field(image_grid, 1)).segments.empty());
}

TEST_CASE("The isosurface of noise is closed, with two triangles at every edge") {
  Random random(GENERATE(1, 2, 3));
  Field noise(Grid{{9, 8, 7}});
  std::ranges::generate(noise.values, [&] { return random.below(9) - 4; });
  const Mesh surface = isosurface(noise);
  CHECK(is_watertight(surface));
  CHECK(2 * edges_of(surface.triangles).size() == 3 * surface.triangles.size());
}

TEST_CASE("The cells within the zero level of noise are its negative ones") {
  Random random(4);
  Field noise(GENERATE(as<Grid>(), image_grid, Grid{{9, 8, 7}, {1, 1, 3}}));
  std::ranges::generate(noise.values, [&] { return random.below(2) == 0 ? -1 : 1; });
  const Mesh border = noise.grid.axes() == 2 ? contours(noise) : isosurface(noise);
  CHECK(field_around(runs_inside(border, noise.grid), noise.grid).values == noise.values);
  CHECK(field_around(runs_inside(noise), noise.grid).values == noise.values);
}

TEST_CASE("Untangling a figure of eight leaves the half that turns left") {
  Points eight = circle(10, 401);
  eight.row(1).array() *= eight.row(0).array() / 10;
  CHECK_THAT(shoelace_area(eight), WithinAbs(0, 0.1));
  CHECK_THAT(shoelace_area(untangle(eight)), WithinRel(200.0 / 3, 0.01));
}

}  // namespace limber::test
