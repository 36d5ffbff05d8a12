#pragma once

#include <Eigen/Geometry>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "io/tables/point_files.hpp"

namespace limber::io {

/// What a log says of one thing at one time.
struct LogRow {
  Eigen::Vector3d position = Eigen::Vector3d::Zero();
  std::optional<Eigen::Quaterniond> orientation{};
  std::optional<Eigen::Vector3d> force{};
  double radius_m = 0;
  bool is_closed = true;  ///< If not, it need have no position.
  bool is_seen = true;
};

/// By frame, or by time in seconds.
using LogTrack = std::map<double, LogRow>;

enum class Logged { grippers, probes, markers };

/// A table of where grippers, probes or markers were. Rows that hold no measurement are left out.
struct PositionLog {
  /// Throws InputError. `camera` is where that is, if the positions have to lie near one.
  PositionLog(const std::filesystem::path& file, Logged things, const std::optional<Eigen::Vector3d>& camera);

  /// The first and the last frame or time.
  [[nodiscard]] std::pair<double, double> span() const;

  Names names;
  std::vector<LogTrack> tracks;  ///< One for each name. None is empty.
  bool is_by_time = false;
  std::map<double, double> times_s;  ///< Of markers that have both, the time of each frame.
  std::size_t rows_left_out = 0;
  std::vector<std::string> unread_columns;
};

/// Leaves out rows that were not seen, where seen ones lie within `longest_gap` on either side.
void drop_short_guesses(LogTrack& track, double longest_gap);

/// The row at `key`, moving evenly between its neighbours, and standing still beyond the first and the last.
[[nodiscard]] LogRow row_at(const LogTrack& track, double key);

}  // namespace limber::io
