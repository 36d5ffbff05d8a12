#include <utility>

#include "tests/catch.hpp"
#include "tests/common/scene.hpp"
#include "vision/depth/triangulation.hpp"
#include "vision/features/centre_lines.hpp"
#include "vision/features/strands.hpp"

namespace limber::test {
namespace {

using Eigen::Vector2d;

constexpr double radius_px = 4;

/// A curve from `at(-1)` to `at(1)`, in steps of about a pixel.
PixelPath sampled(const std::function<Vector2d(double)>& at) {
  constexpr int steps = 200;
  PixelPath curve;
  for (int i = -steps; i <= steps; ++i) {
    curve.push_back(at(1.0 * i / steps));
  }
  return curve;
}

PixelPath wave() {
  return sampled([](double t) { return Vector2d(160 + 130 * t, 120 + 50 * std::sin(4 * t)); });
}

/// It crosses itself once.
PixelPath loop() {
  return sampled([](double t) {
    return Vector2d(160 + 35 * (3.3 * t - 2 * std::sin(3.3 * t)), 120 + 70 * std::cos(3.3 * t));
  });
}

cv::Mat1b tube_around(const PixelPath& curve) {
  constexpr int fraction_bits = 4;
  cv::Mat1b mask(image_size, 0);
  for (const Vector2d& pixel : curve) {
    cv::circle(mask, nearest_pixel(pixel * (1 << fraction_bits)),
               nearest_int((radius_px - 0.5) * (1 << fraction_bits)), 255, cv::FILLED, cv::LINE_8,
               fraction_bits);
  }
  return mask;
}

/// The number of the curve's point nearest to a pixel.
std::size_t place_on(const PixelPath& curve, const Vector2d& pixel) {
  const auto distance = [&](const Vector2d& point) {
    return std::hypot(point[0] - pixel[0], point[1] - pixel[1]);
  };
  return std::ranges::min_element(curve, {}, distance) - curve.begin();
}

/// The longest leash with which two walkers can go along two curves, neither turning back.
double frechet_distance(const PixelPath& a, const PixelPath& b) {
  std::vector<double> leash(b.size() + 1, 1e9);
  leash[0] = 0;
  for (const Vector2d& point : a) {
    double diagonal = std::exchange(leash[0], 1e9);
    for (std::size_t j = 0; j < b.size(); ++j) {
      const double before = std::min({diagonal, leash[j], leash[j + 1]});
      diagonal =
          std::exchange(leash[j + 1], std::max(before, std::hypot(point[0] - b[j][0], point[1] - b[j][1])));
    }
  }
  return leash.back();
}

/// The strands of a rope `radius_px` thick whose near side is at `depth_m`.
std::vector<Strand> strands_in(const cv::Mat1b& mask, double depth_m) {
  Scene scene;
  scene.add(wall_at(depth_m + 0.05));
  scene.add(wall_at(depth_m), red, mask);
  return find_strands(segmented(scene.observed(), mask), radius_px * depth_m / camera.fx, depth_m);
}

}  // namespace

TEST_CASE("The centre line runs in order from tip to tip") {
  const std::string shape = GENERATE("wave", "loop");
  const std::string flaw = GENERATE("none", "gaps", "pinholes", "specks");
  CAPTURE(shape, flaw);
  const PixelPath truth = shape == "wave" ? wave() : loop();
  cv::Mat1b mask = tube_around(truth);
  for (const int place : {30, 150, 260}) {
    const cv::Point pixel = nearest_pixel(truth[place]);
    if (flaw == "gaps") {
      cv::circle(mask, pixel, 9, 0, cv::FILLED);
    } else if (flaw == "pinholes") {
      mask(cv::Rect(pixel, cv::Size(2, 2))) = 0;
    } else if (flaw == "specks") {
      cv::circle(mask, {place, 10}, 2, 255, cv::FILLED);
    }
  }

  const CentreLines traced = trace_centre_lines(mask);
  REQUIRE(traced.lines.size() == 1);
  const CentreLine& line = traced.lines[0];
  const PixelPath backwards(truth.rbegin(), truth.rend());
  // The round tips reach a radius beyond the curve.
  CHECK(std::min(frechet_distance(line.pixels, truth), frechet_distance(line.pixels, backwards)) <
        radius_px + 1.5);
  CHECK_THAT(traced.radius_px, WithinAbs(radius_px, 0.7));
}

TEST_CASE("A dot has no centre line") {
  CHECK(trace_centre_lines(region(cv::Rect(0, 0, 1, 1))).lines.empty());
}

TEST_CASE("A plain rope is one strand of beads, in order from tip to tip") {
  const PixelPath truth = wave();
  std::vector<Strand> strands = strands_in(tube_around(truth), 0.6);
  std::erase_if(strands, [](const Strand& strand) { return strand.size() == 1; });
  REQUIRE(strands.size() == 1);

  std::vector<std::size_t> places;
  for (const Bead& bead : strands.front()) {
    const std::size_t place = places.emplace_back(place_on(truth, bead.pixel));
    CAPTURE(place);
    CHECK_THAT(bead.depth_m, WithinAbs(0.6, 1e-3));
    if (place >= 10 && place + 10 < truth.size()) {
      CHECK((bead.pixel - truth[place]).norm() < 1.2);
      CHECK(std::abs(bead.tangent.dot((truth[place + 1] - truth[place]).normalized())) > 0.95);
    }
  }
  CHECK((std::ranges::is_sorted(places) || std::ranges::is_sorted(places, std::greater())));
  CHECK((truth[std::ranges::min(places)] - truth.front()).norm() < 2 * radius_px);
  CHECK((truth[std::ranges::max(places)] - truth.back()).norm() < 2 * radius_px);
}

TEST_CASE("No strand turns off at a crossing, and the beads add up to the rope") {
  const PixelPath truth = loop();
  const cv::Mat1b mask = tube_around(truth);
  double diameters = 0;
  for (const Strand& strand : strands_in(mask, 0.6)) {
    for (std::size_t i = 0; i < strand.size(); ++i) {
      diameters += strand[i].length;
      if (i > 0) {
        const std::size_t place = place_on(truth, strand[i].pixel);
        const Vector2d along =
            truth[std::min(place + 1, truth.size() - 1)] - truth[std::max<std::size_t>(place, 1) - 1];
        CHECK(std::abs((strand[i].pixel - strand[i - 1].pixel).normalized().dot(along.normalized())) > 0.85);
      }
    }
  }
  CHECK_THAT(diameters, WithinRel(cv::countNonZero(mask) / square(2 * radius_px), 0.15));
}

TEST_CASE("A blob has no clear beads, and an empty frame has none at all") {
  const cv::Rect blob(100, 80, 80, 80);
  for (const Strand& strand : strands_in(region(blob), 0.6)) {
    CHECK(strand.size() == 1);
    CHECK((strand.front().clarity < 0.5 || !grown(blob, -10).contains(nearest_pixel(strand.front().pixel))));
  }
  CHECK(strands_in(cv::Mat1b(image_size, 0), 0.6).empty());
}

TEST_CASE("Triangles cover a mask once, and leave out its bays and holes") {
  constexpr double spacing_px = 12;
  const std::string shape = GENERATE("whole image", "horseshoe", "star", "ring");
  CAPTURE(shape);
  cv::Mat1b mask(image_size, 255);
  if (shape == "horseshoe") {
    mask =
        region({{40, 30}, {280, 50}, {270, 100}, {110, 90}, {105, 150}, {265, 165}, {260, 215}, {30, 200}});
  } else if (shape == "star") {
    mask =
        region({{160, 10}, {195, 85}, {280, 120}, {195, 155}, {160, 230}, {125, 155}, {40, 120}, {125, 85}});
  } else if (shape == "ring") {
    mask = 0;
    cv::circle(mask, {160, 120}, 75, 255, 60);
  }

  const Triangulation mesh = triangulate(mask, spacing_px);
  cv::Mat1b covered(image_size, 0);
  double area_px = 0;
  std::vector<double> sides_px;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vector2d u = mesh.pixels[b] - mesh.pixels[a];
    const Vector2d v = mesh.pixels[c] - mesh.pixels[a];
    const double anticlockwise_area = (u.y() * v.x() - u.x() * v.y()) / 2;  // The y axis points down.
    CHECK(anticlockwise_area > 0);
    area_px += anticlockwise_area;
    sides_px.push_back(u.norm());
    covered |=
        region({nearest_pixel(mesh.pixels[a]), nearest_pixel(mesh.pixels[b]), nearest_pixel(mesh.pixels[c])});
  }
  CHECK(overlap(covered, mask) > 0.95);
  CHECK_THAT(area_px, WithinRel(cv::countNonZero(mask), 0.025));
  CHECK_THAT(quantile(sides_px, 0.5), WithinRel(spacing_px, 0.1));
  CHECK(quantile(sides_px, 1) < 2 * spacing_px);
}

TEST_CASE("A thread is too thin to triangulate") {
  CHECK(triangulate(region(cv::Rect(20, 100, 200, 1)), 12).triangles.empty());
}

}  // namespace limber::test
