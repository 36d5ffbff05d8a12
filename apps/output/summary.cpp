#include "apps/output/summary.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limber/error.hpp>
#include <nlohmann/json.hpp>

#include "apps/output/file_names.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

double rounded(double value) {
  return std::round(value * 1e4) / 1e4;
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json number_or_null(std::optional<double> number) {
  return number ? Json(*number) : Json();
}

Json head(bool complete) {
  return {{"program", "limber"},
          {"version", LIMBER_VERSION},
          {"format_version", format_version},
          {"complete", complete}};
}

/// Null, the only one, or a list.
template <typename Value>
Json one_or_more(const std::vector<Value>& values) {
  return values.empty() ? Json() : values.size() == 1 ? Json(values.front()) : Json(values);
}

Json settings_json(const TrackSettings& settings) {
  const SourceSettings& input = settings.input;
  return {{"source", one_or_more(input.sources)},
          {"object", settings.object},
          {"model", settings.model},
          {"physics", settings.physics},
          {"material", text_or_null(settings.material)},
          {"calibrate", settings.calibrate},
          {"mask", text_or_null(settings.mask)},
          {"boxes", settings.boxes},
          {"clicks", settings.clicks},
          {"select", settings.select},
          {"points", text_or_null(settings.points)},
          {"grippers", text_or_null(settings.grippers)},
          {"masks", text_or_null(settings.masks)},
          {"shape", text_or_null(settings.shape)},
          {"camera", one_or_more(input.cameras)},
          {"color_topic", one_or_more(input.color_topics)},
          {"depth_topic", one_or_more(input.depth_topics)},
          {"start", text_or_null(input.start)},
          {"end", text_or_null(input.end)},
          {"pose", one_or_more(input.poses)},
          {"world", text_or_null(input.world)},
          {"ignore", one_or_more(settings.ignore)},
          {"length_m", number_or_null(length_m("--length", settings.length))},
          {"depth_scale", input.depth_scales.empty() ? number_or_null(settings.depth_counts_per_m)
                                                     : one_or_more(input.depth_scales)},
          {"fps", number_or_null(input.fps)},
          {"pixel_size_m", number_or_null(pixel_size_m(settings))},
          {"grows", settings.grows},
          {"particles", settings.particles},
          {"smooth", settings.smooth},
          {"periodic", settings.periodic},
          {"down", settings.down.empty() ? Json() : Json(settings.down)},
          {"threads", settings.threads},
          {"video", settings.video},
          {"mcap", settings.mcap},
          {"show", settings.show},
          {"realtime", settings.realtime},
          {"record", text_or_null(settings.record)}};
}

Json object_json(int label, ObjectSummary object) {
  Json json = {{"label", label},
               {"parent", object.parent},
               {"first_frame", object.first_frame},
               {"points", object.points},
               {"down", nullptr}};
  if (object.down) {
    json["down"] = {rounded(object.down->x()), rounded(object.down->y()), rounded(object.down->z())};
  }
  for (const Status status : {Status::tracked, Status::occluded, Status::lost}) {
    json[fmt::format("frames_{}", to_string(status))] = object.frames_by_status[status];
  }
  return json;
}

/// A line for each object that was occluded or lost, up to a few.
std::string describe_troubles(const RunSummary& summary) {
  constexpr int most_lines = 6;
  std::string text;
  int lines = 0;
  for (const auto& [label, object] : summary.objects) {
    const std::string name =
        summary.objects.size() == 1 ? "The " + summary.settings.object : fmt::format("Object {}", label);
    for (const auto& [status, frames] : object.frames_by_status) {
      if (status != Status::tracked && ++lines <= most_lines) {
        text += fmt::format("{} was {} in {} of them.\n", name, to_string(status), frames);
      }
    }
  }
  return lines <= most_lines
             ? text
             : text + fmt::format("{} lists {} more such cases.\n", file_names::summary, lines - most_lines);
}

std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';  // A path need not be UTF-8.
}

}  // namespace

std::string to_json(const RunSummary& summary) {
  Json json = head(summary.outcome.is_complete);
  json["stopped_by"] = text_or_null(summary.outcome.stopped_by);
  json["frames"] = summary.frames;
  json["time_source"] = summary.time_source;
  json["track_ms_median"] = rounded(summary.track_ms_median);
  json["track_ms_p99"] = rounded(summary.track_ms_p99);
  const auto if_live = [&](const Json& value) { return is_live(summary.settings) ? value : Json(); };
  json["frames_dropped"] = if_live(summary.frames_dropped);
  json["latency_ms_median"] = if_live(rounded(summary.latency_ms_median));
  json["latency_ms_p99"] = if_live(rounded(summary.latency_ms_p99));
  json["stage_ms_median"] = Json::object();
  for (const Measure& stage : summary.stage_ms_median) {
    json["stage_ms_median"][std::string(stage.name)] = rounded(stage.value);
  }
  json["start_ms"] = rounded(summary.start_ms);
  json["wall_s"] = rounded(summary.outcome.wall_s);
  json["peak_memory_mb"] = rounded(summary.peak_memory_mb);
  for (const auto& [label, object] : summary.objects) {
    json["objects"].push_back(object_json(label, object));
  }
  json["warnings"] = summary.outcome.warnings;
  json["settings"] = settings_json(summary.settings);
  return to_text(json);
}

std::string to_json(const SegmentSettings& settings, const Segmentation& found, double fit_cpu_ms) {
  Json json = head(true);
  json["slices"] = found.masks.size();
  json["settled"] = found.settled;
  json["fit_cpu_ms"] = rounded(fit_cpu_ms);
  for (const Measure& measure : found.measures) {
    json["measures"][std::string(measure.name)] = measure.value;
  }
  json["settings"] = {{"source", settings.source.string()},
                      {"box", settings.box},
                      {"circle", settings.circle},
                      {"mask", text_or_null(settings.mask)},
                      {"model", settings.model},
                      {"force", settings.force},
                      {"balloon", number_or_null(settings.balloon)},
                      {"smoothness", number_or_null(settings.smoothness_px)},
                      {"blur", number_or_null(settings.blur_px)},
                      {"pixel_size", text_or_null(settings.pixel_size)},
                      {"slice_spacing", text_or_null(settings.slice_spacing)}};
  return to_text(json);
}

std::string to_json(const SimulationSummary& summary) {
  Json json = head(true);
  json["frames"] = summary.frames;
  json["simulated_s"] = rounded(summary.simulated_s);
  json["simulate_ms"] = rounded(summary.simulate_ms);
  json["times_real_time"] = rounded(summary.times_real_time());
  json["error_m"] =
      summary.misfit && summary.misfit->position_m > 0 ? Json(summary.misfit->position_m) : Json();
  json["force_error_n"] = number_or_null(summary.misfit ? summary.misfit->force_n : std::nullopt);
  json["settings"] = summary.settings;
  return to_text(json);
}

std::string to_json(const PlanSummary& summary) {
  Json json = head(true);
  json["reached"] = summary.hindrance.empty();
  json["hindrance"] = text_or_null(std::string(summary.hindrance));
  json["error_m"] = summary.error_m;
  json["first_error_m"] = summary.first_error_m;
  json["frames"] = summary.frames;
  json["duration_s"] = rounded(summary.duration_s);
  json["settings"] = summary.settings;
  return to_text(json);
}

std::string to_json(std::string_view demo, const std::map<std::string, double>& figures) {
  Json json = head(true);
  json["demo"] = demo;
  json["figures"] = figures;
  return to_text(json);
}

std::string describe(const RunSummary& summary) {
  std::string text = fmt::format("Tracked {} frames in {:.1f} s ({:.1f} ms of tracking per frame).\n",
                                 summary.frames, summary.outcome.wall_s, summary.track_ms_median);
  if (is_live(summary.settings)) {
    text += fmt::format("{} were dropped. The latency was {:.1f} ms, and {:.1f} ms at the 99th percentile.\n",
                        summary.frames_dropped, summary.latency_ms_median, summary.latency_ms_p99);
  }
  text += describe_troubles(summary);
  if (summary.time_source == recordings::time_sources::assumed) {
    text += assumed_rate(summary.settings.input.fps.value()) + '\n';
  }
  return summary.settings.out.empty()
             ? text + "There is no --out, so no result was kept."
             : text + fmt::format("Open {} to see the result.",
                                  (summary.settings.out / file_names::report).string());
}

std::string placeholder_summary() {
  return to_text(head(false));
}

std::string tracked_kind(const std::filesystem::path& file) {
  const Json json = Json::parse(recordings::read_bytes(file, 32), nullptr, false);
  const Json::json_pointer kind("/settings/object");
  if (!json.contains(kind) || !json[kind].is_string()) {
    recordings::reject(file, "is not the summary of a finished `limber track`. Track the recording again.");
  }
  return json[kind];
}

bool is_limber_summary(const std::filesystem::path& file) {
  try {
    const Json json = Json::parse(
        std::filesystem::is_regular_file(file) ? recordings::read_bytes(file, 32) : "", nullptr, false);
    return json.contains("program") && json["program"] == "limber";
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace limber::apps
