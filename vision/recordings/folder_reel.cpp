#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vision/recordings/camera_file.hpp"
#include "vision/recordings/clouds/cloud_camera.hpp"
#include "vision/recordings/clouds/cloud_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/layout.hpp"
#include "vision/recordings/pose_file.hpp"
#include "vision/recordings/text.hpp"

namespace limber {
namespace {

namespace fs = std::filesystem;

constexpr double tum_counts_per_m = 5000;
constexpr double tum_widest_gap_s = 0.02;

/// The numbers in the files' names, if each has one and they rise.
std::vector<double> numbers_of(const std::vector<fs::path>& files) {
  std::vector<double> numbers;
  for (const fs::path& file : files) {
    const std::optional<std::size_t> number = number_in(file);
    if (!number || (!numbers.empty() && static_cast<double>(*number) <= numbers.back())) {
      return {};
    }
    numbers.push_back(static_cast<double>(*number));
  }
  return numbers;
}

/// Where most names count evenly, a gap in them is a dropped frame.
std::vector<double> counted_times_s(const std::vector<fs::path>& files) {
  constexpr double most_gaps = 1.0 / 3;
  const std::vector<double> numbers = numbers_of(files);
  std::multiset<double> steps;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    steps.insert(numbers[i] - numbers[i - 1]);
  }
  const bool is_even = !steps.empty() && static_cast<double>(steps.size() - steps.count(*steps.begin())) <=
                                             most_gaps * static_cast<double>(steps.size());
  std::vector<double> times_s(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    times_s[i] = (is_even ? (numbers[i] - numbers[0]) / *steps.begin() : static_cast<double>(i)) / usual_fps;
  }
  return times_s;
}

/// Leaves the files that have a partner, in pairs: by the numbers in their names, or else by their order.
void match_by_name(Series& color, Series& depth, const Reel& reel) {
  const std::vector<double> color_numbers = numbers_of(color.files);
  const std::vector<double> depth_numbers = numbers_of(depth.files);
  std::vector<double> shared;
  std::ranges::set_intersection(color_numbers, depth_numbers, std::back_inserter(shared));
  const std::size_t colors = color.files.size();
  const std::size_t depths = depth.files.size();
  // One stream may count from 0 and the other from 1.
  const bool is_shifted = colors == depths && !shared.empty() &&
                          color_numbers.front() != depth_numbers.front() &&
                          color_numbers.back() != depth_numbers.back();
  if (is_shifted || 2 * shared.size() < std::min(colors, depths)) {
    if (colors != depths) {
      reject(reel.path,
             fmt::format("has {} pictures in color/ but {} in depth/, and their names do not tell "
                         "which belong together. Number partners alike, or remove those without one.",
                         colors, depths));
    }
    return;
  }
  for (Series* const series : {&color, &depth}) {
    std::erase_if(series->files, [&](const fs::path& file) {
      return !std::ranges::binary_search(shared, static_cast<double>(number_in(file).value()));
    });
  }
  if (colors + depths > 2 * shared.size()) {
    warn_of_lone(*reel.warnings, reel.path, colors - shared.size(), depths - shared.size());
  }
}

/// Takes the times of `series` from the table that RecordingWriter writes, and the poses if it has any.
void read_timeline(const fs::path& file, Series& series, Reel& reel) {
  CsvReader table(file, {{"frame", "time"}});
  require_known_version(file, table.stated_version(), recording_format_version);
  std::map<std::size_t, double> times_s;
  while (table.next_row()) {
    times_s[table.index("frame")] = table.number("time");
  }
  series.times_s.clear();
  std::vector<std::size_t> rows;
  for (const fs::path& picture : series.files) {
    const auto row = times_s.find(number_in(picture).value_or(SIZE_MAX));
    if (row == times_s.end()) {
      reject(file, fmt::format("has no row for {}. Add one, or remove the table.", picture.string()));
    }
    rows.push_back(row->first);
    series.times_s.push_back(row->second);
  }
  if (table.has({"qw"})) {
    reel.pose = [rows, poses = read_poses(file, 0)](std::size_t frame, double time_s) {
      return poses(rows.at(frame), time_s);
    };
  }
}

Shots shots_of(const Series& series, std::string Shot::*name,
               const std::function<Frame(const fs::path&)>& read) {
  std::vector<Shot> shots(series.files.size());
  for (std::size_t i = 0; i < shots.size(); ++i) {
    shots[i] = {series.times_s[i], [read, file = series.files[i].string()] { return read(file); }};
    shots[i].*name = series.files[i];
  }
  return shots.empty() ? Shots() : one_by_one(std::move(shots));
}

/// Gives each file a time, such that partners have the same one or were taken at about the same.
void set_times(Layout& layout, Reel& reel) {
  Series& color = layout.color;
  Series& depth = layout.depth;
  const bool has_both = !color.files.empty() && !depth.files.empty();
  if (has_both && !color.times_s.empty() && !depth.times_s.empty()) {
    return;
  }
  if (has_both) {
    match_by_name(color, depth, reel);
  }
  Series& leader = !color.files.empty() ? color : !depth.files.empty() ? depth : layout.clouds;
  if (!layout.timeline.empty()) {
    read_timeline(layout.timeline, leader, reel);
  } else if (leader.times_s.size() != leader.files.size()) {
    leader.times_s = counted_times_s(leader.files);
    reel.fps = usual_fps;
  }
  if (has_both) {
    depth.times_s = color.times_s;
  }
}

Shots picture_shots(const Layout& layout, double counts_per_m, const Reel& reel) {
  const Shots color = shots_of(layout.color, &Shot::color_name, [](const fs::path& file) {
    Frame frame;
    frame.color = read_color(file);
    return frame;
  });
  const Shots depth = shots_of(layout.depth, &Shot::depth_name, [=](const fs::path& file) {
    Frame frame;
    frame.depth = read_depth(file);
    frame.depth_counts_per_m = counts_per_m;
    return frame;
  });
  const bool are_partners = layout.color.times_s == layout.depth.times_s;
  return paired(color, depth, reel,
                are_partners    ? 0
                : layout.is_tum ? std::optional(tum_widest_gap_s)
                                : std::nullopt);
}

Shots cloud_shots(const Series& clouds, const RecordingOptions& options, Reel& reel) {
  const double units_per_m = options.depth_counts_per_m.value_or(1);
  const auto camera =
      std::make_shared<CloudCamera>(read_cloud(clouds.files.front(), units_per_m), reel.rig.color);
  camera->describe_in(reel);
  return shots_of(clouds, &Shot::depth_name,
                  [=](const fs::path& file) { return camera->picture_of(read_cloud(file, units_per_m)); });
}

Reel reel_of(Layout layout, const fs::path& path, const RecordingOptions& options) {
  if (!options.with_depth && !layout.color.files.empty()) {
    layout.depth = {};
    layout.camera.clear();
  }
  if (layout.depth.files.empty() && layout.color.files.size() == 1 &&
      lower_case(layout.color.files.front().extension().string()).starts_with(".tif")) {
    return open_stack(layout.color.files.front(), options);  // Its pages are what the user means.
  }
  Reel reel{.path = path, .format = layout.format, .has_plain_pictures = true};
  double counts_per_m = layout.is_tum ? tum_counts_per_m : 1000;
  if (const fs::path file = options.camera.empty() ? layout.camera : options.camera; !file.empty()) {
    const CameraFile content = read_camera(file);
    reel.rig.color = content.calibration;
    counts_per_m = content.depth_counts_per_m.value_or(counts_per_m);
  } else if (layout.is_tum && !layout.depth.files.empty()) {
    reel.rig.color = {.camera = {525, 525, 319.5, 239.5}, .size = {640, 480}, .origin = "TUM's usual camera"};
    reel.warn("camera",
              "has no intrinsics, so those of TUM's Kinect are assumed. Give better ones with --camera.");
  }
  set_times(layout, reel);
  const Shots all = layout.clouds.files.empty() ? picture_shots(layout, counts_per_m, reel)
                                                : cloud_shots(layout.clouds, options, reel);
  std::vector<Shot> shots;
  while (std::optional<Shot> shot = all()) {
    reel.frame_names.push_back(shot->color_name.empty() ? shot->depth_name : shot->color_name);
    shots.push_back(*std::move(shot));
  }
  reel.count = shots.size();
  reel.shots = one_by_one(std::move(shots));
  return reel;
}

}  // namespace

Reel open_folder(const fs::path& folder, const RecordingOptions& options) {
  return reel_of(layout_of_folder(folder, options.not_a_frame), folder, options);
}

Reel open_pattern(const fs::path& pattern, const RecordingOptions& options) {
  return reel_of(layout_of_pattern(pattern, options.not_a_frame), pattern, options);
}

}  // namespace limber
