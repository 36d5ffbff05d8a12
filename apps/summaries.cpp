#include "apps/summaries.hpp"

#include <fmt/core.h>

#include "io/results/file_names.hpp"
#include "io/results/summary_json.hpp"

namespace limber::apps {
namespace {

/// Null, the only one, or a list.
template <typename Value>
io::Json one_or_more(const std::vector<Value>& values) {
  return values.empty() ? io::Json() : values.size() == 1 ? io::Json(values.front()) : io::Json(values);
}

/// A line for each object that was occluded or lost, up to a few.
std::string describe_troubles(const io::RunSummary& summary, const std::string& kind) {
  constexpr int most_lines = 6;
  std::string text;
  int lines = 0;
  for (const auto& [label, object] : summary.objects) {
    const std::string name = summary.objects.size() == 1 ? "The " + kind : fmt::format("Object {}", label);
    for (const auto& [status, frames] : object.frames_by_status) {
      if (status != Status::tracked && ++lines <= most_lines) {
        text += fmt::format("{} was {} in {} of them.\n", name, to_string(status), frames);
      }
    }
  }
  return lines <= most_lines ? text
                             : text + fmt::format("{} lists {} more such cases.\n", io::file_names::summary,
                                                  lines - most_lines);
}

}  // namespace

std::string settings_json(const TrackSettings& settings) {
  const SourceSettings& input = settings.input;
  return io::json_text(
      {{"source", one_or_more(input.sources)},
       {"object", settings.object},
       {"model", settings.model},
       {"physics", settings.physics},
       {"material", io::text_or_null(settings.material)},
       {"calibrate", settings.calibrate},
       {"mask", io::text_or_null(settings.mask)},
       {"boxes", settings.boxes},
       {"clicks", settings.clicks},
       {"select", settings.select},
       {"points", io::text_or_null(settings.points)},
       {"grippers", io::text_or_null(settings.grippers)},
       {"masks", io::text_or_null(settings.masks)},
       {"shape", io::text_or_null(settings.shape)},
       {"camera", one_or_more(input.cameras)},
       {"color_topic", one_or_more(input.color_topics)},
       {"depth_topic", one_or_more(input.depth_topics)},
       {"start", io::text_or_null(input.start)},
       {"end", io::text_or_null(input.end)},
       {"pose", one_or_more(input.poses)},
       {"world", io::text_or_null(input.world)},
       {"ignore", one_or_more(settings.ignore)},
       {"length_m", io::number_or_null(length_m("--length", settings.length))},
       {"depth_scale", input.depth_scales.empty() ? io::number_or_null(settings.depth_counts_per_m)
                                                  : one_or_more(input.depth_scales)},
       {"fps", io::number_or_null(input.fps)},
       {"pixel_size_m", io::number_or_null(pixel_size_m(settings))},
       {"grows", settings.grows},
       {"particles", settings.particles},
       {"smooth", settings.smooth},
       {"periodic", settings.periodic},
       {"down", settings.down.empty() ? io::Json() : io::Json(settings.down)},
       {"threads", settings.threads},
       {"video", settings.video},
       {"mcap", settings.mcap},
       {"covariance", settings.covariance},
       {"show", settings.show},
       {"realtime", settings.realtime},
       {"record", io::text_or_null(settings.record)}});
}

std::string to_json(const SegmentSettings& settings, const Segmentation& found, double fit_cpu_ms) {
  io::Json json = io::summary_head(true);
  json["slices"] = found.masks.size();
  json["settled"] = found.settled;
  json["fit_cpu_ms"] = io::to_4_places(fit_cpu_ms);
  for (const Measure& measure : found.measures) {
    json["measures"][std::string(measure.name)] = measure.value;
  }
  json["settings"] = {{"source", settings.source.string()},
                      {"box", settings.box},
                      {"circle", settings.circle},
                      {"mask", io::text_or_null(settings.mask)},
                      {"model", settings.model},
                      {"force", settings.force},
                      {"balloon", io::number_or_null(settings.balloon)},
                      {"smoothness", io::number_or_null(settings.smoothness_px)},
                      {"blur", io::number_or_null(settings.blur_px)},
                      {"pixel_size", io::text_or_null(settings.pixel_size)},
                      {"slice_spacing", io::text_or_null(settings.slice_spacing)}};
  return io::json_text(json);
}

std::string to_json(const SimulationSummary& summary) {
  io::Json json = io::summary_head(true);
  json["frames"] = summary.frames;
  json["simulated_s"] = io::to_4_places(summary.simulated_s);
  json["simulate_ms"] = io::to_4_places(summary.simulate_ms);
  json["times_real_time"] = io::to_4_places(summary.times_real_time());
  json["error_m"] =
      summary.misfit && summary.misfit->position_m > 0 ? io::Json(summary.misfit->position_m) : io::Json();
  json["force_error_n"] = io::number_or_null(summary.misfit ? summary.misfit->force_n : std::nullopt);
  json["settings"] = summary.settings;
  return io::json_text(json);
}

std::string to_json(const PlanSummary& summary) {
  io::Json json = io::summary_head(true);
  json["reached"] = summary.hindrance.empty();
  json["hindrance"] = io::text_or_null(std::string(summary.hindrance));
  json["error_m"] = summary.error_m;
  json["first_error_m"] = summary.first_error_m;
  json["frames"] = summary.frames;
  json["duration_s"] = io::to_4_places(summary.duration_s);
  json["settings"] = summary.settings;
  return io::json_text(json);
}

std::string to_json(std::string_view demo, const std::map<std::string, double>& figures) {
  io::Json json = io::summary_head(true);
  json["demo"] = demo;
  json["figures"] = figures;
  return io::json_text(json);
}

std::string describe(const io::RunSummary& summary, const TrackSettings& settings) {
  std::string text = fmt::format("Tracked {} frames in {:.1f} s ({:.1f} ms of tracking per frame).\n",
                                 summary.frames, summary.outcome.wall_s, summary.track_ms_median);
  if (is_live(settings)) {
    text += fmt::format("{} were dropped. The latency was {:.1f} ms, and {:.1f} ms at the 99th percentile.\n",
                        summary.frames_dropped, summary.latency_ms_median, summary.latency_ms_p99);
  }
  text += describe_troubles(summary, settings.object);
  if (summary.time_source == recordings::time_sources::assumed) {
    text += io::assumed_rate(settings.input.fps.value()) + '\n';
  }
  return settings.out.empty() ? text + "There is no --out, so no result was kept."
                              : text + fmt::format("Open {} to see the result.",
                                                   (settings.out / io::file_names::report).string());
}

}  // namespace limber::apps
