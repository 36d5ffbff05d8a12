#include "vision/recordings/folders/folder_timing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "vision/recordings/calibration/pose_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/exif.hpp"
#include "vision/recordings/text/csv_reader.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

namespace fs = std::filesystem;
using Numbers = std::vector<std::size_t>;

Numbers counting_to(std::size_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Numbers shared_by(const Numbers& one, const Numbers& other) {
  Numbers shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return shared;
}

/// Numbers that rise in long steps are readings of a clock, on which partners are near each other. Gives
/// `depth` with its partners' numbers.
Numbers by_nearest(const Numbers& color, Numbers depth) {
  std::size_t step = SIZE_MAX;
  for (const Numbers& numbers : {color, depth}) {
    for (std::size_t place = 1; place < numbers.size(); ++place) {
      step = std::min(step, numbers[place] - numbers[place - 1]);
    }
  }
  const std::size_t reach = step == SIZE_MAX ? 0 : (step - 1) * 2 / 5;
  for (std::size_t& number : depth) {
    const auto near = std::ranges::lower_bound(color, number - std::min(number, reach));
    number = near != color.end() && *near <= number + reach ? *near : number;
  }
  return depth;
}

/// The numbers by which colour and depth are partners: their own, unless each stream has its own count.
std::pair<Numbers, Numbers> partner_numbers(const Layout& layout, const RawStream& stream) {
  const Numbers& color = layout.color.numbers;
  const Numbers depth = by_nearest(color, layout.depth.numbers);
  const std::size_t colors = layout.color.files.size();
  const std::size_t depths = layout.depth.files.size();
  const std::size_t shared = shared_by(color, depth).size();
  const Numbers color_frames = frames_counted_by(color);
  const Numbers depth_frames = frames_counted_by(depth);
  const bool are_counted = !color_frames.empty() && !depth_frames.empty();

  // One stream may count from 0 and the other from 1, or each may lack the frame at one end.
  const bool is_one_off = are_counted && colors == depths && color.front() + depth.front() == 1 &&
                          color_frames == depth_frames && layout.timeline.empty();
  if (2 * shared >= std::min(colors, depths) && !is_one_off) {
    return {color, depth};
  }
  if (are_counted && shared == 0 && color_frames.back() == depth_frames.back()) {
    return {color_frames, depth_frames};
  }
  if (colors != depths || (are_counted && shared > 0)) {
    reject(stream.path,
           fmt::format("has {} pictures in color/ but {} in depth/, from {} and from {}, and their names do "
                       "not tell which belong together. Number partners alike, or remove those without one.",
                       colors, depths, layout.color.files.front().filename().string(),
                       layout.depth.files.front().filename().string()));
  }
  const Numbers by_order = color.empty() ? counting_to(colors) : color;
  return {by_order, by_order};
}

template <typename Value>
void keep_those_of(const Numbers& wanted, const Numbers& own, std::vector<Value>& values) {
  std::vector<Value> kept;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (std::ranges::binary_search(wanted, own[place])) {
      kept.push_back(values[place]);
    }
  }
  values = std::move(kept);
}

/// The frames of files with these numbers. Without an even count there is nothing to go by but their order.
Numbers frames_of(const Numbers& numbers, std::size_t files, bool has_times, const RawStream& stream) {
  constexpr double most_jitter = 1.5;
  if (Numbers frames = frames_counted_by(numbers); !frames.empty()) {
    return frames;
  }
  if (!has_times && !numbers.empty()) {
    Numbers steps(numbers.size());
    std::adjacent_difference(numbers.begin(), numbers.end(), steps.begin());
    const auto [least, most] = std::minmax_element(steps.begin() + 1, steps.end());
    if (static_cast<double>(*most) > most_jitter * static_cast<double>(*least)) {
      stream.warn(
          "uneven",
          fmt::format("the numbers in its names rise by {} to {}, yet the frames are taken to be evenly "
                      "spaced. If they are not, give their times in {}.",
                      *least, *most, timeline_name));
    }
  }
  return counting_to(files);
}

/// Leaves the files that have a partner, and returns their frames.
Numbers match_by_name(Layout& layout, bool has_times, const RawStream& stream) {
  const auto [color, depth] = partner_numbers(layout, stream);
  const Numbers shared = shared_by(color, depth);
  Numbers all;
  std::ranges::set_union(color, depth, std::back_inserter(all));
  Numbers frames = frames_of(all, all.size(), has_times, stream);
  keep_those_of(shared, all, frames);
  for (const auto& [series, own] : {std::pair(&layout.color, &color), {&layout.depth, &depth}}) {
    keep_those_of(shared, *own, series->files);
    keep_those_of(shared, *own, series->times_s);
    keep_those_of(shared, *own, series->numbers);
  }
  if (all.size() > shared.size()) {
    warn_of_lone(*stream.warnings, stream.path, color.size() - shared.size(), depth.size() - shared.size());
  }
  return frames;
}

/// Takes the times of `series` from the table that RecordingWriter writes, and the poses if it has any. A
/// row's `frame` is the number in a file's name, or else counts from 0.
void read_timeline(const fs::path& file, Series& series, FolderTiming& timing, RawStream& stream) {
  CsvReader table(file, {{"frame", "time"}});
  require_known_version(file, parse_number(table.remark("format_version")).value_or(0),
                        recording_format_version);
  std::map<std::size_t, double> times_s;
  while (table.next_row()) {
    if (!times_s.emplace(table.index("frame"), table.time_s()).second) {
      table.reject_row("this frame has a time already. Remove one of the two rows.");
    }
  }
  const auto is_listed = [&](std::size_t row) { return times_s.contains(row); };
  const bool is_by_name = !series.numbers.empty() && (std::ranges::all_of(series.numbers, is_listed) ||
                                                      !std::ranges::all_of(timing.frames, is_listed));
  const Numbers& rows = is_by_name ? series.numbers : timing.frames;
  const PoseTrack poses = table.has({"qw"}) ? read_poses(file, {}, *stream.warnings) : nullptr;
  series.times_s.clear();
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (!is_listed(rows[place])) {
      reject(file,
             fmt::format("has no row for {}. Add one, or remove the table.", series.files[place].string()));
    }
    if (place > 0 && times_s[rows[place]] <= series.times_s.back()) {
      reject(file,
             fmt::format(
                 "the time of frame {} is not after that of the frame before. Mend it, or remove the table.",
                 rows[place]));
    }
    series.times_s.push_back(times_s[rows[place]]);
    if (poses) {
      timing.poses.push_back(poses({rows[place]}));
    }
  }
  series.time_source =
      table.remark("times") == time_sources::assumed ? time_sources::assumed : time_sources::timeline;
}

/// A camera's counter starts again after 9999, and then the names are in order but for where they begin.
void read_exif_times(Series& series, bool may_reorder) {
  std::vector<double> times_s;
  for (const fs::path& file : series.files) {
    const std::optional<double> time_s = exif_time_s(file);
    if (!time_s) {
      return;
    }
    times_s.push_back(*time_s);
  }
  const std::ptrdiff_t first = may_reorder ? std::ranges::min_element(times_s) - times_s.begin() : 0;
  std::rotate(times_s.begin(), times_s.begin() + first, times_s.end());
  if (std::ranges::adjacent_find(times_s, std::greater_equal()) != times_s.end()) {
    return;
  }
  std::rotate(series.files.begin(), series.files.begin() + first, series.files.end());
  series = {series.files, times_s, time_sources::exif, first == 0 ? series.numbers : Numbers()};
}

/// A preview or a mask that lies among numbered frames is more often there by accident.
void warn_of_a_stray(const Series& series, const RawStream& stream) {
  const auto is_unnumbered = [](const fs::path& file) { return !number_in(file); };
  const auto stray = std::ranges::find_if(series.files, is_unnumbered);
  if (stray != series.files.end() &&
      2 * std::ranges::count_if(series.files, is_unnumbered) < std::ssize(series.files)) {
    stream.warn(
        "stray",
        fmt::format("{} has no number, unlike the others, and is taken as frame {}. If it is not, move it "
                    "away or name the frames by a pattern.",
                    stray->filename().string(), stray - series.files.begin()));
  }
}

}  // namespace

FolderTiming set_times(Layout& layout, std::optional<double> stated_fps, RawStream& stream) {
  Series& color = layout.color;
  Series& depth = layout.depth;
  const bool has_both = !color.files.empty() && !depth.files.empty();
  Series& leader = !color.files.empty() ? color : !depth.files.empty() ? depth : layout.clouds;
  const bool has_timeline = !layout.timeline.empty() && !layout.is_tum;
  const bool are_partners =
      color.times_s == depth.times_s || (!color.numbers.empty() && color.numbers == depth.numbers);
  if (has_both && !color.times_s.empty() && !depth.times_s.empty() && !are_partners) {
    stream.time_source = color.time_source;
    return {};
  }

  warn_of_a_stray(leader, stream);
  if (!has_timeline && leader.times_s.empty()) {
    read_exif_times(leader, !has_both);
  }
  const bool has_times = has_timeline || !leader.times_s.empty();
  FolderTiming timing{has_both ? match_by_name(layout, has_times, stream)
                               : frames_of(leader.numbers, leader.files.size(), has_times, stream),
                      {}};
  if (has_timeline) {
    read_timeline(layout.timeline, leader, timing, stream);
  } else if (!has_times) {
    stream.fps = stated_fps.value_or(usual_fps);
    leader.time_source = stated_fps ? time_sources::camera_file : time_sources::assumed;
    for (const std::size_t frame : timing.frames) {
      leader.times_s.push_back(static_cast<double>(frame) / *stream.fps);
    }
  }
  stream.time_source = leader.time_source;
  depth.times_s = depth.files.empty() ? depth.times_s : leader.times_s;
  return timing;
}

}  // namespace limber::recordings
