#include "io/results/json_line.hpp"

#include "io/results/summary_json.hpp"

namespace limber::io {
namespace {

constexpr int stream_format_version = 1;

Json streamed_point(const Scene& scene, const TrackedPoint& point) {
  Json json = {{"id", scene.point_ids.empty() ? std::to_string(point.id) : scene.point_ids.at(point.id)},
               {"u", to_places(point.pixel.x(), 3)},
               {"v", to_places(point.pixel.y(), 3)},
               {"visible", point.visible}};
  if (!scene.is_video) {
    json["x"] = to_places(point.position.x(), 6);
    json["y"] = to_places(point.position.y(), 6);
    json["z"] = to_places(point.position.z(), 6);
  }
  json["uncertainty"] = to_places(point.uncertainty, scene.is_video ? 3 : 6);
  return json;
}

}  // namespace

std::string json_line(const Scene& scene, const SceneFrame& frame) {
  Json line = {{"format_version", stream_format_version},
               {"frame", frame.input.index},
               {"time", to_places(frame.input.time_s, 6)},
               {"time_source", scene.time_source},
               {"latency_ms", frame.latency_ms ? Json(to_places(*frame.latency_ms, 2)) : Json()}};
  for (const Result& result : frame.results) {
    Json object = {{"object", result.label},
                   {"status", to_string(result.status)},
                   {"confidence", to_places(result.confidence, 3)}};
    for (const Measure& measure : result.measures) {
      object[std::string(measure.name)] = measure.value;
    }
    object["points"] = Json::array();
    for (const TrackedPoint& point : result.points) {
      object["points"].push_back(streamed_point(scene, point));
    }
    line["objects"].push_back(std::move(object));
  }
  return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace limber::io
