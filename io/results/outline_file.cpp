#include "io/results/outline_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "io/results/file_names.hpp"
#include "shapes/mesh/polylines.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::io {
namespace {

constexpr int outline_format_version = 1;

struct Ring {
  std::vector<cv::Point2f> corners;  ///< A closed ring's first is repeated.
  double area = 0;                   ///< Negative for a hole.
};

Ring ring_of(const shapes::Polyline& polyline, const Points& vertices) {
  Ring ring;
  const Points path = shapes::path_of(polyline, vertices);
  for (const auto& vertex : path.colwise()) {
    ring.corners.emplace_back(vertex.x(), vertex.y());
  }
  ring.area = cv::contourArea(ring.corners, true);
  return ring;
}

std::string coordinates(const Ring& ring) {
  std::string text;
  for (const cv::Point2f& corner : ring.corners) {
    fmt::format_to(std::back_inserter(text), "{}[{:.2f},{:.2f}]", text.empty() ? '[' : ',', corner.x,
                   corner.y);
  }
  return text + ']';
}

/// Each outer ring, largest first, with the holes for which it is the smallest around them.
std::vector<std::string> polygons_of(std::vector<Ring> rings) {
  std::ranges::stable_sort(rings, std::greater(), &Ring::area);
  std::vector<std::string> polygons;
  for (const Ring& ring : rings) {
    if (ring.area > 0) {
      polygons.push_back('[' + coordinates(ring));
    }
    for (std::size_t outer = polygons.size(); ring.area < 0 && outer-- > 0;) {
      if (cv::pointPolygonTest(rings[outer].corners, ring.corners.front(), false) > 0) {
        polygons[outer] += ',' + coordinates(ring);
        break;
      }
    }
  }
  for (std::string& polygon : polygons) {
    polygon += ']';
  }
  return polygons;
}

std::string geometry_json(const Mesh& mesh) {
  std::vector<Ring> rings;
  for (const shapes::Polyline& polyline : shapes::polylines_of(mesh)) {
    rings.push_back(ring_of(polyline, mesh.vertices));
    if (!polyline.is_closed) {
      return fmt::format(R"({{"type":"LineString","coordinates":{}}})", coordinates(rings.back()));
    }
  }
  return fmt::format(R"({{"type":"MultiPolygon","coordinates":[{}]}})",
                     fmt::join(polygons_of(std::move(rings)), ","));
}

}  // namespace

OutlineFile::OutlineFile(const std::filesystem::path& folder)
    : file_(folder / file_names::outlines, "\n]}\n") {
  file_.write(fmt::format(R"({{"type":"FeatureCollection","format_version":{},"features":[)",
                          outline_format_version));
}

void OutlineFile::add(const SceneFrame& frame) {
  for (const Result& result : frame.results) {
    file_.write(fmt::format(
        R"({}{{"type":"Feature","properties":{{"frame":{},"object":{},"parent":{},"status":"{}"}},"geometry":{}}})",
        has_features_ ? ",\n" : "\n", frame.input.index, result.label, result.parent,
        to_string(result.status), geometry_json(result.mesh)));
    has_features_ = true;
  }
}

}  // namespace limber::io
