#include <cmath>
#include <map>
#include <numbers>
#include <opencv2/core.hpp>

#include "tests/catch.hpp"
#include "trackers/results/labels.hpp"
#include "trackers/results/outline_measures.hpp"

namespace limber::test {
namespace {

using std::numbers::pi;

/// Adds an arc, which closes if it is a whole turn. A negative turn makes a hole.
void add_arc(Mesh& mesh, double u, double v, double radius, double turn_rad) {
  constexpr int steps = 400;
  const bool is_closed = std::abs(turn_rad) == 2 * pi;
  const int count = is_closed ? steps : steps + 1;
  const int start = static_cast<int>(mesh.vertices.cols());
  mesh.vertices.conservativeResize(3, start + count);
  for (int i = 0; i < count; ++i) {
    const double angle = turn_rad * i / steps;
    mesh.vertices.col(start + i) << u + radius * std::cos(angle), v + radius * std::sin(angle), 0;
  }
  for (int i = steps - 1; i >= 0; --i) {
    mesh.segments.push_back({start + i, start + (i + 1) % count});
  }
}

std::map<std::string_view, double> by_name(const std::vector<Measure>& measures) {
  std::map<std::string_view, double> values;
  for (const auto& [name, value] : measures) {
    values[name] = value;
  }
  return values;
}

}  // namespace

TEST_CASE("A disc with a hole has the measures of the closed forms") {
  Mesh ring;
  add_arc(ring, 100, 50, 40, 2 * pi);
  add_arc(ring, 110, 50, 20, -2 * pi);
  const auto measures = by_name(OutlineMeasures({}).next(ring, 0, Status::tracked));
  CHECK_THAT(measures.at("area_px2"), WithinRel(1200 * pi, 1e-3));
  CHECK_THAT(measures.at("perimeter_px"), WithinRel(120 * pi, 1e-3));
  CHECK_THAT(measures.at("centroid_u_px"), WithinAbs(100 - 10 / 3.0, 1e-3));
  CHECK_THAT(measures.at("curvature_per_px"), WithinRel(1 / 30.0, 1e-3));
  CHECK(measures.at("speed_px_per_s") == 0);
}

TEST_CASE("A moving half circle has the measures of the closed forms, in metres") {
  Mesh arc;
  add_arc(arc, 100, 50, 40, pi);
  OutlineMeasures measurer(1e-3);
  CHECK(by_name(measurer.next(arc, 1, Status::tracked)).at("speed_m_per_s") == 0);
  arc.vertices.colwise() += Eigen::Vector3d(3, 4, 0);
  const auto measures = by_name(measurer.next(arc, 1.5, Status::tracked));
  CHECK_THAT(measures.at("length_m"), WithinRel(0.04 * pi, 1e-3));
  CHECK_THAT(measures.at("centroid_v_m"), WithinRel(0.054 + 0.08 / pi, 1e-3));
  CHECK_THAT(measures.at("curvature_per_m"), WithinRel(25, 1e-3));
  CHECK_THAT(measures.at("speed_m_per_s"), WithinRel(0.01, 1e-6));
}

TEST_CASE("A region that has vanished has no size, and stays where it was") {
  Mesh disc;
  add_arc(disc, 100, 50, 40, 2 * pi);
  OutlineMeasures measurer({});
  const double centre = by_name(measurer.next(disc, 0, Status::tracked)).at("centroid_u_px");
  const auto measures = by_name(measurer.next(Mesh(), 1, Status::tracked));
  CHECK(measures.at("centroid_u_px") == centre);
  CHECK(measures.at("area_px2") + measures.at("curvature_per_px") + measures.at("speed_px_per_s") == 0);
}

TEST_CASE("Labels split into masks and back, and a pixel finds the nearest as brute force does") {
  cv::RNG random(3);
  cv::Mat1w labels(40, 50, ushort{0});
  for (int label = 1000; label < 1030; ++label) {
    labels(cv::Rect(random.uniform(0, 45), random.uniform(0, 37), 6, 4)) = label;
  }
  const std::map<int, Mask> masks = masks_by_label(labels);
  std::vector<Result> results;
  for (const auto& [label, mask] : masks) {
    results.emplace_back().label = label;
    results.back().mask = mask;
  }
  CHECK(cv::norm(label_image(results, labels.size()), labels) == 0);

  std::vector<cv::Point> painted;
  cv::findNonZero(labels, painted);
  for (int trial = 0; trial < 50; ++trial) {
    const cv::Point2d pixel(random.uniform(-5.0, 55.0), random.uniform(-5.0, 45.0));
    const cv::Point nearest =
        std::ranges::min(painted, {}, [&](cv::Point each) { return cv::norm(cv::Point2d(each) - pixel); });
    CHECK(nearest_label(masks, {pixel.x, pixel.y}) == labels(nearest));
  }
}

}  // namespace limber::test
