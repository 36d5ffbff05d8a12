#include "io/results/summary.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>
#include <set>

#include "io/results/file_names.hpp"
#include "io/results/summary_json.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/raw_stream.hpp"

namespace limber::io {
namespace {

Json object_json(int label, ObjectSummary object, const Outcome& outcome) {
  Json json = {{"label", label},
               {"parent", object.parent},
               {"first_frame", object.first_frame},
               {"last_frame", object.last_frame},
               {"points", object.points},
               {"down", nullptr}};
  if (object.down) {
    json["down"] = {to_4_places(object.down->x()), to_4_places(object.down->y()),
                    to_4_places(object.down->z())};
  }
  if (const auto found = outcome.hand_eyes.find(label); found != outcome.hand_eyes.end()) {
    const auto& [delay_s, offset_m, pose_delay_s] = found->second;
    const auto rounded = [](double value) { return to_4_places(value) + 0.0; };  // So that it is never -0.
    json["gripper_delay_s"] = rounded(delay_s);
    json["gripper_offset_m"] = {rounded(offset_m.x()), rounded(offset_m.y()), rounded(offset_m.z())};
    json["pose_delay_s"] = rounded(pose_delay_s);
  }
  for (const Status status : {Status::tracked, Status::occluded, Status::lost}) {
    json[fmt::format("frames_{}", to_string(status))] = object.frames_by_status[status];
  }
  return json;
}

/// A line for each object that was occluded or lost, up to a few.
std::string describe_troubles(const RunSummary& summary, const std::string& kind) {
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
  const auto was_lost = [](const auto& each) { return each.second.frames_by_status.contains(Status::lost); };
  if (kind == "curve" && std::ranges::any_of(summary.objects, was_lost)) {
    text += "After a stretch in which it was lost its ends may be swapped, so check those in the report.\n";
  }
  return lines <= most_lines
             ? text
             : text + fmt::format("{} lists {} more such cases.\n", file_names::summary, lines - most_lines);
}

std::string describe_lineage(const RunSummary& summary) {
  std::set<int> parents{0};
  int doubtful = 0;
  for (const auto& [label, cell] : summary.objects) {
    parents.insert(cell.parent);
    doubtful += static_cast<int>(std::ranges::any_of(
        cell.frames_by_status, [](const auto& count) { return count.first != Status::tracked; }));
  }
  return fmt::format("There are {} tracks, with {} divisions. {} have a doubtful frame: see {}.\n",
                     summary.objects.size(), parents.size() - 1, doubtful, file_names::lineage);
}

}  // namespace

std::string to_json(const RunSummary& summary) {
  Json json = summary_head(summary.outcome.is_complete);
  json["stopped_by"] = text_or_null(summary.outcome.stopped_by);
  json["frames"] = summary.frames;
  json["time_source"] = summary.time_source;
  json["track_ms_median"] = to_4_places(summary.track_ms_median);
  json["track_ms_p99"] = to_4_places(summary.track_ms_p99);
  const auto if_live = [&](const Json& value) { return summary.is_live ? value : Json(); };
  json["frames_dropped"] = if_live(summary.frames_dropped);
  json["latency_ms_median"] = if_live(to_4_places(summary.latency_ms_median));
  json["latency_ms_p99"] = if_live(to_4_places(summary.latency_ms_p99));
  json["stage_ms_median"] = Json::object();
  for (const Measure& stage : summary.stage_ms_median) {
    json["stage_ms_median"][std::string(stage.name)] = to_4_places(stage.value);
  }
  json["start_ms"] = to_4_places(summary.start_ms);
  json["wall_s"] = to_4_places(summary.outcome.wall_s);
  json["peak_memory_mb"] = to_4_places(summary.peak_memory_mb);
  for (const auto& [label, object] : summary.objects) {
    json["objects"].push_back(object_json(label, object, summary.outcome));
  }
  json["warnings"] = summary.outcome.warnings;
  json["settings"] = Json::parse(summary.settings_json);
  return json_text(json);
}

std::string describe(const RunSummary& summary, const std::string& kind, double fps) {
  std::string text = fmt::format("Tracked {} frames in {:.1f} s ({:.1f} ms of tracking per frame).\n",
                                 summary.frames, summary.outcome.wall_s, summary.track_ms_median);
  if (summary.is_live) {
    text += fmt::format("{} were dropped. The latency was {:.1f} ms, and {:.1f} ms at the 99th percentile.\n",
                        summary.frames_dropped, summary.latency_ms_median, summary.latency_ms_p99);
  }
  text += kind == "cells" ? describe_lineage(summary) : describe_troubles(summary, kind);
  for (const auto& [label, found] : summary.outcome.hand_eyes) {
    for (const auto& [value, words] : {std::pair(found.gripper_delay_s, "The grippers came {:.0f} ms late"),
                                       {found.gripper_offset_m.norm(), "The grippers were {:.0f} mm off"},
                                       {found.pose_delay_s, "The poses came {:.0f} ms late"}}) {
      text += std::abs(value) < 1e-3
                  ? ""
                  : fmt::format(fmt::runtime(words), 1000 * value) + ", which was allowed for.\n";
    }
  }
  if (summary.time_source == recordings::time_sources::assumed) {
    text += assumed_rate(fps) + '\n';
  }
  return text;
}

std::string assumed_rate(double fps) {
  return fmt::format(
      "Nothing states the frames' times, so all times and speeds assume {:g} frames a second. Give the true "
      "rate with --fps.",
      fps);
}

std::string placeholder_summary() {
  return json_text(summary_head(false));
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

}  // namespace limber::io
