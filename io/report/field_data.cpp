#include "io/report/field_data.hpp"

#include <algorithm>
#include <cmath>

#include "io/results/field_lines.hpp"
#include "io/results/field_quantities.hpp"
#include "io/results/summary_json.hpp"

namespace limber::io {
namespace {

/// In 16 bits between the least and the most. The highest code is for NaN.
template <typename ValueAt>
Json series_of(std::size_t count, ValueAt value_at) {
  constexpr std::uint16_t missing = 65535;
  double least = std::nan("");
  double most = least;
  for (std::size_t place = 0; place < count; ++place) {
    least = std::fmin(least, value_at(place));
    most = std::fmax(most, value_at(place));
  }
  std::vector<std::uint16_t> codes(count);
  for (std::size_t place = 0; place < count; ++place) {
    const double share = most > least ? (value_at(place) - least) / (most - least) : 0;
    codes[place] = std::isnan(value_at(place))
                       ? missing
                       : static_cast<std::uint16_t>(std::lround(share * (missing - 1)));
  }
  return {{"least", least}, {"most", most}, {"codes", base64(codes)}};
}

Json each_series_of(const std::vector<QuantityValues>& values) {
  Json all;
  for (std::size_t place = 0; place < quantities.size(); ++place) {
    all[std::string(quantities.at(place).name)] =
        series_of(values.size(), [&](std::size_t at) { return values[at].at(place); });
  }
  return all;
}

/// With a comma before each.
std::string members_of(const Json& object) {
  const std::string text = object.dump();
  return ',' + text.substr(1, text.size() - 2);
}

}  // namespace

std::string field_scene_members(const Scene& scene) {
  Json members{
      {"fields", Json::object()}, {"cuts", Json::array()}, {"extensometers", scene.extensometers.size()}};
  for (const auto& [name, is_length] : quantities) {
    members["fields"][std::string(name)] = is_length;
  }
  for (const MaterialLine& line : scene.line_cuts) {
    members["cuts"].push_back(std::vector(line.begin(), line.end()));
  }
  return members_of(members);
}

std::string field_member(const Field& field, std::size_t objects) {
  constexpr int most_vertices = 5000;  // About one to every six pixels of the page, each way.
  constexpr int fewest_vertices = 50;
  const FieldMesh shown(field, std::max(most_vertices / static_cast<int>(objects), fewest_vertices));
  std::vector<std::uint16_t> corners;
  for (const Triangle& triangle : shown.mesh.triangles) {
    corners.insert(corners.end(), triangle.begin(), triangle.end());
  }
  const auto coordinate = [&](int axis) {
    return series_of(shown.values.size(), [&](std::size_t at) {
      return shown.mesh.vertices(axis, static_cast<Eigen::Index>(at));
    });
  };
  return members_of({{"field",
                      {{"u", coordinate(0)},
                       {"v", coordinate(1)},
                       {"triangles", base64(corners)},
                       {"values", each_series_of(shown.values)}}}});
}

std::string line_members(const Scene& scene, const std::vector<Result>& results) {
  Json members{{"extensometers", Json::array()}, {"cuts", Json::array()}};
  const auto pixel_of = [](const CutPoint& point) -> Json {
    const Eigen::Vector2d pixel = point.first_pixel + point.sample.displacement_px.cast<double>();
    return {pixel.x(), pixel.y()};
  };
  for (const MaterialLine& line : scene.extensometers) {
    const std::vector<CutPoint> points = cut_along(line, results);
    members["extensometers"].push_back(
        {{"strain", extension_of(line, results).strain},
         {"ends", Json::array({pixel_of(points.front()), pixel_of(points.back())})}});
  }
  for (const MaterialLine& line : scene.line_cuts) {
    std::vector<QuantityValues> values;
    std::ranges::transform(cut_along(line, results), std::back_inserter(values),
                           [](const CutPoint& point) { return quantities_of(point.sample); });
    members["cuts"].push_back(each_series_of(values));
  }
  return members_of(members);
}

}  // namespace limber::io
