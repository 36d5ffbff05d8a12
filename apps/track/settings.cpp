#include "apps/track/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limber/error.hpp>
#include <limber/physics/material_file.hpp>
#include <limber/trackers/shape_files.hpp>
#include <opencv2/core/utility.hpp>

#include "trackers/models/mixed_kinds.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/recordings/text/text.hpp"
#include "vision/recordings/text/units.hpp"

namespace limber::apps {
namespace {

/// The place of `value` among `choices`. No value means the first.
std::size_t choose(std::string_view flag, std::string_view value,
                   const std::vector<std::string_view>& choices) {
  const auto choice = value.empty() ? choices.begin() : std::ranges::find(choices, value);
  if (choice == choices.end()) {
    throw InputError(
        fmt::format("{} {} is not on offer. Choose from: {}.", flag, value, fmt::join(choices, ", ")));
  }
  return choice - choices.begin();
}

bool is_direction(const std::vector<double>& xyz) {
  return xyz.size() == 3 && std::isnormal(xyz[0] * xyz[0] + xyz[1] * xyz[1] + xyz[2] * xyz[2]);
}

ObjectKind kind_of(const TrackSettings& settings) {
  const std::vector<ObjectKind> kinds = object_kinds();
  std::vector<std::string_view> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), &ObjectKind::name);
  // The kinds of a mixed scene take the same flags.
  const std::string& object = settings.object;
  return kinds[choose("--object",
                      tracking::is_mixed(object) ? tracking::kinds_by_label(object).begin()->second : object,
                      names)];
}

void require_one_way_of_marking(const TrackSettings& settings) {
  const std::array ways{!settings.mask.empty(), !settings.boxes.empty() || !settings.clicks.empty(),
                        settings.select};
  if (!settings.excluded.empty() && !ways[1]) {
    throw InputError("--not goes with --box or --click. Give one of those, or leave it out.");
  }
  if (std::ranges::count(ways, true) > 1) {
    throw InputError(
        "the object must be marked in one way. Give --mask, or --select, or any number of --box and "
        "--click.");
  }
}

/// The rest of a list that was typed with spaces would pass for further sources.
void require_no_stray_number(const std::vector<std::filesystem::path>& sources) {
  for (const std::filesystem::path& source : sources) {
    std::error_code unreadable;
    if (sources.size() > 1 && recordings::parse_number(source.string()) &&
        !std::filesystem::exists(source, unreadable)) {
      throw InputError(
          fmt::format("{} belongs to no option. Join a list of numbers with commas and no spaces, "
                      "as in --box 10,20,60,40.",
                      source.string()));
    }
  }
}

/// A flag that would be ignored is refused, since the user expects something of it.
void require_flags_to_suit(const ObjectKind& kind, const TrackSettings& settings) {
  struct Flag {
    std::string_view name;
    bool is_given;
    bool needs_depth;
  };
  for (const Flag& flag :
       {Flag{"--grippers", !settings.grippers.empty(), true}, Flag{"--down", !settings.down.empty(), true},
        Flag{"--material", !settings.material.empty(), true}, Flag{"--calibrate", settings.calibrate, true},
        Flag{"--ignore", !settings.ignore.empty(), true}, Flag{"--pose", !settings.input.poses.empty(), true},
        Flag{"--gripper-frame", !settings.input.gripper_frames.empty(), true},
        Flag{"--world", !settings.input.world.empty(), true},
        Flag{"A second SOURCE", settings.input.sources.size() > 1, true},
        Flag{"--pixel-size", !settings.pixel_size.empty(), false}, Flag{"--grows", settings.grows, false},
        Flag{"--particles", settings.particles != 0, false}, Flag{"--periodic", settings.periodic, false},
        Flag{"--smooth", settings.smooth, false}}) {
    if (flag.is_given && flag.needs_depth != kind.needs_depth) {
      throw InputError(fmt::format("{} is for objects {}, not for --object {}. Leave it out.", flag.name,
                                   flag.needs_depth ? "tracked with depth" : "in ordinary video", kind.name));
    }
  }
}

void require_flags_to_suit_cells(const TrackSettings& settings) {
  if (!is_population(settings) &&
      !(settings.corrections.empty() && settings.edits.empty() && settings.slice_spacing.empty())) {
    throw InputError(
        fmt::format("--corrections, --edits and --slice-spacing are for --object cells, not for --object {}. "
                    "Leave them out; a mask of --masks corrects any other object in video.",
                    settings.object));
  }
  if (is_population(settings) &&
      (settings.smooth || settings.periodic || settings.grows || !settings.points.empty())) {
    throw InputError(
        "--smooth, --periodic, --grows and --points are not for --object cells. Leave them out.");
  }
}

void require_run_to_be_possible(const TrackSettings& settings) {
  if (settings.out.empty() &&
      (settings.video || settings.mcap || !(settings.show || settings.stream || settings.publish))) {
    throw InputError(
        "--out is missing. Name a folder for the result; only --show, --stream and --publish do without.");
  }
  if (settings.smooth &&
      (is_live(settings) || settings.stream || settings.publish || (settings.show && !settings.select))) {
    throw InputError(
        "--smooth has no result until the recording has ended. Leave it out to use a camera, "
        "--realtime, --stream, --publish or --show.");
  }
  if ((!settings.grippers.empty() && !settings.input.gripper_frames.empty()) ||
      (!settings.masks.empty() && !settings.input.mask_topic.empty())) {
    throw InputError("grippers or masks are given both as files and from ROS 2. Leave one of the two out.");
  }
  const bool has_key_frames = !settings.smooth && tracking::is_found_by_masks(settings.object);
  if (!settings.network.empty() &&
      (is_population(settings) || (!has_key_frames && settings.boxes.empty() && settings.clicks.empty()))) {
    throw InputError(
        "--network would do nothing here: it draws a --click or a --box other than on cells, and without "
        "--smooth helps an outline or an object with depth. Leave it out.");
  }
  if (!settings.length.empty() && settings.object != "rope") {
    throw InputError(
        fmt::format("--length is for a rope, not for --object {}. Leave it out.", settings.object));
  }
  if (!tracking::has_field(settings.object) &&
      !(settings.gauge.empty() && settings.extensometers.empty() && settings.line_cuts.empty())) {
    throw InputError(
        fmt::format("--gauge, --extensometer and --line-cut are for a patch, not for --object {}. Give "
                    "--object patch, or leave them out.",
                    settings.object));
  }
}

void name_model_and_physics(const ObjectKind& kind, TrackSettings& settings) {
  std::vector<std::string_view> names(kind.models.size());
  std::ranges::transform(kind.models, names.begin(), &ModelKind::name);
  choose("--model", settings.model, names);
  try {
    settings.model = tracking::chosen_model(
        {.object = settings.object, .model = settings.model, .shape = settings.shape_read});
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "{}: {}.", settings.shape.empty() ? "--shape is missing" : settings.shape.string(), error.what()));
  }
  const std::vector<std::string_view>& offered =
      kind.models[choose("--model", settings.model, names)].physics;
  if (settings.material_read && (settings.physics.empty() || settings.physics == "auto")) {
    settings.physics = settings.material_read->physics;
  } else if (settings.physics == "auto") {
    throw InputError(
        "--physics auto is chosen by `limber calibrate`. Run that, and give its result as --material.");
  }
  settings.physics = offered[choose("--physics", settings.physics, offered)];
}

}  // namespace

int available_cores() {
  return cv::getNumberOfCPUs();
}

TrackSettings completed(TrackSettings settings) {
  for (std::string* const name : {&settings.object, &settings.model, &settings.physics}) {
    *name = recordings::lower_case(*name);
  }
  const ObjectKind kind = kind_of(settings);
  require_no_stray_number(settings.input.sources);
  options_for(settings.input, 0);  // Its errors come before a window opens.
  require_one_for_each("--ignore", settings.ignore.size(), settings.input);
  require_one_way_of_marking(settings);
  require_flags_to_suit(kind, settings);
  require_flags_to_suit_cells(settings);
  settings.smooth = settings.smooth || settings.periodic;
  settings.show = settings.show || settings.select;
  require_run_to_be_possible(settings);
  if (!settings.shape.empty() && settings.shape_read.index() == 0) {
    settings.shape_read = read_shape(settings.shape);
  }
  if (!settings.material.empty() && !settings.material_read) {
    settings.material_read = read_material(settings.material, settings.object);
  }
  if (!settings.network.empty() && !settings.network_read) {
    settings.network_read.emplace(settings.network,
                                  is_live(settings) ? 1 : std::min(settings.threads, available_cores()));
  }
  if (!tracking::is_mixed(settings.object)) {
    name_model_and_physics(kind, settings);
  }

  static_cast<void>(down_of(settings));
  return settings;
}

std::optional<Eigen::Vector3d> down_of(const TrackSettings& settings) {
  if (!settings.down.empty() && !is_direction(settings.down)) {
    throw InputError(
        fmt::format("--down {} is not a direction. Give three numbers, not all zero, such as 0,1,0.",
                    fmt::join(settings.down, ",")));
  }
  return settings.down.empty() ? std::nullopt
                               : std::optional(Eigen::Vector3d(settings.down.data()).normalized());
}

bool is_video(const TrackSettings& settings) {
  return !kind_of(settings).needs_depth;
}

bool is_population(const TrackSettings& settings) {
  return tracking::is_population(settings.object);
}

bool is_marked(const TrackSettings& settings) {
  return !settings.mask.empty() || !settings.boxes.empty() || !settings.clicks.empty() || settings.select;
}

io::OutputPlan output_plan(const TrackSettings& settings) {
  return {.folder = settings.out,
          .overwrite = settings.overwrite,
          .is_video = is_video(settings),
          .has_overlay_video = settings.video,
          .has_mcap = settings.mcap,
          .has_covariance = settings.covariance,
          .has_material = settings.calibrate,
          .is_smoothed = settings.smooth,
          .has_fields = tracking::has_field(settings.object),
          .has_lineage = is_population(settings)};
}

bool is_live(const TrackSettings& settings) {
  return settings.realtime || settings.input.is_camera();
}

std::optional<double> length_m(std::string_view flag, std::string_view text) {
  if (text.empty()) {
    return std::nullopt;
  }
  const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
  const std::string_view unit = recordings::trimmed(text.substr(unit_start));
  const double metres = recordings::parse_number(text.substr(0, unit_start)).value_or(0) *
                        (unit.empty() ? 1 : recordings::metres_per(unit).value_or(0));
  if (metres < 1e-12 || metres > 1e6) {
    throw InputError(
        fmt::format("{} {} is not a length. Give metres, or a number with its unit, such as 0.65um or 1.4mm.",
                    flag, text));
  }
  return metres;
}

std::optional<double> length_px(std::string_view flag, std::string_view text, std::string_view pixel_size) {
  if (text.empty()) {
    return std::nullopt;
  }
  const std::optional<double> pixel_size_m = length_m("--pixel-size", pixel_size);
  const bool is_in_pixels = text.ends_with("px");
  const std::optional<double> number =
      recordings::parse_number(recordings::trimmed(text.substr(0, text.size() - (is_in_pixels ? 2 : 0))));
  // Elsewhere a bare length is in metres, and here one that small can be nothing else.
  if (number && (is_in_pixels || !pixel_size_m || *number >= 1)) {
    return number;
  }
  if (!pixel_size_m) {
    throw InputError(fmt::format(
        "{} {} is no number of pixels. Give one, such as 40, or give --pixel-size too.", flag, text));
  }
  return length_m(flag, text).value_or(0) / *pixel_size_m;
}

}  // namespace limber::apps
