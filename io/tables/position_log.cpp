#include "io/tables/position_log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vision/recordings/calibration/pose_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/csv_reader.hpp"
#include "vision/recordings/text/logs.hpp"

namespace limber::io {
namespace {

constexpr std::size_t max_logged_ids = 3000;
constexpr std::size_t max_grippers_at_once = 64;

recordings::CsvReader open_log(const std::filesystem::path& file, Logged things) {
  if (things == Logged::markers) {
    return {file, {{"frame", "id", "x", "y", "z"}, {"time", "id", "x", "y", "z"}}};
  }
  if (things == Logged::probes) {
    return {file, {{"frame", "x", "y", "z", "radius"}, {"time", "x", "y", "z", "radius"}}};
  }
  return {file, {{"frame", "x", "y", "z"}, {"time", "x", "y", "z"}}};
}

void require_all_or_none(const recordings::CsvReader& table, recordings::CsvReader::Columns columns,
                         const std::filesystem::path& file) {
  if (!table.has(columns) &&
      std::ranges::any_of(columns, [&](std::string_view name) { return table.has({name}); })) {
    recordings::reject(file, fmt::format("has only some of the columns {}. Give them all, or none.",
                                         fmt::join(columns, ",")));
  }
}

/// Nothing where the logger had no measurement.
std::optional<LogRow> read_log_row(const recordings::CsvReader& table, Logged things,
                                   const std::optional<Eigen::Vector3d>& camera) {
  if (things == Logged::grippers && table.has({"closed"}) && !table.is_true("closed")) {
    return LogRow{.is_closed = false};
  }
  if (!table.gives({"x", "y", "z"})) {
    return std::nullopt;
  }
  LogRow row{.position = read_position(table, camera),
             .is_seen = !table.gives("visible") || table.is_true("visible")};
  // A logger that writes 0,0,0 for a position that it lacks does the same for the orientation.
  if (things == Logged::grippers && table.gives("qw") &&
      !(row.position.isZero(0) && table.number("qw") == 0 && table.number("qx") == 0 &&
        table.number("qy") == 0 && table.number("qz") == 0)) {
    row.orientation = recordings::read_orientation(table);
  }
  if (things == Logged::probes) {
    row.radius_m = table.metres("radius");
    if (row.radius_m <= 0 || row.radius_m > 1) {
      table.reject_row("the radius is not between 0 and 1 m. Give it in metres.");
    }
    if (table.gives("fx")) {
      row.force = {table.number("fx"), table.number("fy"), table.number("fz")};
    }
  }
  return row;
}

/// Returns how many there were.
std::size_t drop_dropouts(LogTrack& track) {
  std::map<double, Eigen::Vector3d> path;
  for (const auto& [key, row] : track) {
    if (row.is_closed) {
      path.emplace_hint(path.end(), key, row.position);
    }
  }
  const std::vector<double> keys = recordings::dropouts(path);
  std::ranges::for_each(keys, [&](double key) { track.erase(key); });
  return keys.size();
}

}  // namespace

PositionLog::PositionLog(const std::filesystem::path& file, Logged things,
                         const std::optional<Eigen::Vector3d>& camera) {
  recordings::CsvReader table = open_log(file, things);
  if (things != Logged::markers) {
    require_all_or_none(table, {"qx", "qy", "qz", "qw"}, file);
    require_all_or_none(table, {"fx", "fy", "fz"}, file);
  }
  is_by_time = !table.has({"frame"});
  // Beside those that count, the ones that a result has.
  unread_columns = table.columns_other_than(
      {"frame", "time",        "id",      "x",      "y",    "z",    "qx",   "qy",     "qz",
       "qw",    "closed",      "visible", "radius", "fx",   "fy",   "fz",   "object", "u",
       "v",     "uncertainty", "c_xx",    "c_yy",   "c_zz", "c_xy", "c_xz", "c_yz"});
  const std::size_t most_ids = things == Logged::probes ? max_grippers_at_once : max_logged_ids;
  std::map<double, std::size_t> rows_by_key;
  while (table.next_row()) {
    const std::optional<LogRow> row = read_log_row(table, things, camera);
    if (!row) {
      ++rows_left_out;
      continue;
    }
    const int id = names.number_of(table.has({"id"}) ? read_id(table) : "0");
    if (names.all().size() > most_ids) {
      table.reject_row(
          fmt::format("the limit is {} ids. Give each thing the same id in every row.", most_ids));
    }
    tracks.resize(names.all().size());
    const double key = is_by_time ? table.time_s() : static_cast<double>(table.index("frame"));
    // A logger's clock may be coarser than its rate.
    if (!tracks[id].emplace(key, *row).second && !(is_by_time && table.has({"id"}))) {
      table.reject_row(table.has({"id"}) ? "this id has a row for this frame already. Remove one of the two."
                                         : "there is a row for this frame or time already. Remove one, or "
                                           "tell them apart by a column `id`.");
    }
    if (things == Logged::grippers && !is_by_time && ++rows_by_key[key] > max_grippers_at_once) {
      table.reject_row(
          fmt::format("the limit is {} grippers in a frame. Remove some.", max_grippers_at_once));
    }
    if (things == Logged::markers && !is_by_time && table.gives("time")) {
      times_s.try_emplace(key, table.time_s());
    }
  }
  if (tracks.empty()) {
    recordings::reject(file, "lists no positions. Add a row for each id in each frame.");
  }
  for (LogTrack& track : tracks) {
    rows_left_out += drop_dropouts(track);
  }
}

std::pair<double, double> PositionLog::span() const {
  std::pair<double, double> keys(tracks.front().begin()->first, tracks.front().begin()->first);
  for (const LogTrack& track : tracks) {
    keys = {std::min(keys.first, track.begin()->first), std::max(keys.second, track.rbegin()->first)};
  }
  return keys;
}

void drop_short_guesses(LogTrack& track, double longest_gap) {
  const auto is_seen = [](const auto& entry) { return entry.second.is_seen; };
  for (auto seen = std::ranges::find_if(track, is_seen); seen != track.end();) {
    const auto next = std::find_if(std::next(seen), track.end(), is_seen);
    if (next != track.end() && next->first - seen->first <= longest_gap) {
      track.erase(std::next(seen), next);
    }
    seen = next;
  }
}

LogRow row_at(const LogTrack& track, double key) {
  const auto next = track.upper_bound(key);
  if (next == track.begin()) {
    return next->second;
  }
  auto [before, row] = *std::prev(next);
  if (next == track.end() || !next->second.is_closed || key == before) {
    return row;
  }
  const LogRow& after = next->second;
  const double share = (key - before) / (next->first - before);
  row.position += share * (after.position - row.position);
  if (row.orientation && after.orientation) {
    row.orientation = row.orientation->slerp(share, *after.orientation);
  }
  if (row.force && after.force) {
    *row.force += share * (*after.force - *row.force);
  }
  return row;
}

}  // namespace limber::io
