#include "vision/recordings/calibration/pose_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"
#include "vision/recordings/text/units.hpp"

namespace limber::recordings {
namespace {

namespace fs = std::filesystem;
using Eigen::Isometry3d;
using Rows = std::vector<std::vector<double>>;

constexpr std::size_t max_pose_file_mib = 32;
constexpr double rotation_tolerance = 0.02;  // Enough for numbers rounded to two places.

struct PoseTable {
  KeyPoses poses;
  bool is_by_frame = true;
  std::size_t holes = 0;

  /// Returns false if the key is taken. Loggers write NaN or all zeros for a pose that they lack.
  template <typename Read>
  bool add(double key, const Eigen::ArrayXd& values, Read read) {
    if (!values.allFinite() || values.isZero(0)) {
      ++holes;
      return true;
    }
    return poses.emplace(key, read()).second;
  }
};

[[noreturn]] void reject_poses(const fs::path& file, std::string_view cause) {
  reject(file, fmt::format("{}. Give the camera's pose as a 4x4 matrix, or as a table with the columns "
                           "\"frame,x,y,z,qx,qy,qz,qw\", in metres.",
                           cause));
}

Isometry3d rigid(const Eigen::Vector3d& position, const Eigen::Quaterniond& orientation) {
  return Eigen::Translation3d(position) * orientation.normalized();
}

PoseTable read_table(const fs::path& file) {
  CsvReader table(file, {{"x", "y", "z", "qx", "qy", "qz", "qw"}});
  constexpr std::array<std::string_view, 7> columns{"x", "y", "z", "qx", "qy", "qz", "qw"};
  PoseTable result{{}, table.has({"frame"}) || !table.has({"time"})};
  while (table.next_row()) {
    const double key = !result.is_by_frame    ? table.time_s()
                       : table.has({"frame"}) ? static_cast<double>(table.index("frame"))
                                              : 0;
    Eigen::ArrayXd values(columns.size());
    for (int place = 0; place < values.size(); ++place) {
      const std::string_view column = columns.at(place);
      values[place] = !table.gives(column) ? NAN : place < 3 ? table.metres(column) : table.number(column);
    }
    if (!result.add(key, values, [&] { return rigid(values.head<3>(), read_orientation(table)); }) &&
        result.is_by_frame) {
      table.reject_row("this frame has a pose already. Give each row a frame or a time of its own.");
    }
  }
  return result;
}

/// Twelve or sixteen numbers row by row.
Isometry3d from_matrix(const fs::path& file, std::span<const double> values) {
  const Eigen::Map<const Eigen::Matrix<double, 3, 4, Eigen::RowMajor>> top(values.data());
  const Eigen::Matrix3d rotation = top.leftCols<3>();
  const bool is_affine = values.size() == 12 || std::ranges::equal(values.last(4), std::array{0, 0, 0, 1});
  if (!is_affine || !(rotation.transpose() * rotation).isIdentity(rotation_tolerance) ||
      rotation.determinant() < 0) {
    reject_poses(file, "the matrix is not a rotation with a translation in its last column");
  }
  return rigid(top.col(3), Eigen::Quaterniond(rotation));
}

/// Matrices below each other or one to a row, or rows "x y z qx qy qz qw". In a TUM trajectory the time comes
/// first.
PoseTable read_numbers(const fs::path& file, const Rows& rows) {
  const std::size_t width = rows.empty() ? 0 : rows.front().size();
  std::vector<double> values;
  for (const std::vector<double>& row : rows) {
    if (row.size() != width) {
      reject_poses(file, "its rows differ in length");
    }
    values.insert(values.end(), row.begin(), row.end());
  }
  const std::size_t step = width == 7 || width == 8 || width == 12 ? width : values.size() == 12 ? 12 : 16;
  if (values.empty() || values.size() % step != 0 || (width != 4 && width != step)) {
    reject_poses(file, fmt::format("it has {} row(s) of {} number(s)", rows.size(), width));
  }
  PoseTable result{{}, width != 8};
  for (std::size_t frame = 0; frame < values.size() / step; ++frame) {
    const std::span<const double> all = std::span(values).subspan(frame * step, step);
    const std::span<const double> pose = all.subspan(result.is_by_frame ? 0 : 1);
    const double key = result.is_by_frame ? static_cast<double>(frame) : stamp_in_seconds(all.front());
    if (std::isnan(key)) {
      reject_poses(file, fmt::format("row {} has no time", frame + 1));
    }
    result.add(key, Eigen::ArrayXd::Map(pose.data(), std::ssize(pose)), [&] {
      if (pose.size() > 7) {
        return from_matrix(file, pose);
      }
      const Eigen::Quaterniond orientation(&pose[3]);
      if (std::abs(orientation.norm() - 1) > rotation_tolerance) {
        reject_poses(file, fmt::format("the quaternion of row {} does not have the length 1", frame + 1));
      }
      return rigid(Eigen::Vector3d(pose.data()), orientation);
    });
  }
  return result;
}

/// A camera on a robot is 0.05 to 10 m from its base. One on a vehicle may be a thousand times as far from
/// the origin of a map, so this is no proof.
bool look_like_millimetres(const KeyPoses& poses) {
  constexpr double nearest_mm = 50;
  constexpr double farthest_mm = 10'000;
  return std::ranges::all_of(poses, [](const auto& entry) {
    const double distance = entry.second.translation().norm();
    return distance > nearest_mm && distance < farthest_mm;
  });
}

void leave_out_dropouts(PoseTable& table) {
  std::map<double, Eigen::Vector3d> path;
  for (const auto& [key, pose] : table.poses) {
    path[key] = pose.translation();
  }
  for (const double key : dropouts(path)) {
    table.holes += table.poses.erase(key);
  }
}

}  // namespace

Isometry3d pose_at(const KeyPoses& poses, double key) {
  const auto later = poses.lower_bound(key);
  if (later == poses.end()) {
    return poses.rbegin()->second;
  }
  if (later == poses.begin() || later->first == key) {
    return later->second;
  }
  const auto& [earlier_key, from] = *std::prev(later);
  const Isometry3d& to = later->second;
  const double share = (key - earlier_key) / (later->first - earlier_key);
  return rigid((1 - share) * from.translation() + share * to.translation(),
               Eigen::Quaterniond(from.linear()).slerp(share, Eigen::Quaterniond(to.linear())));
}

Eigen::Quaterniond read_orientation(const CsvReader& table) {
  const Eigen::Quaterniond orientation{table.number("qw"), table.number("qx"), table.number("qy"),
                                       table.number("qz")};
  if (std::abs(orientation.norm() - 1) > rotation_tolerance) {
    table.reject_row(
        fmt::format("qx,qy,qz,qw has the length {:.3g}. Give a unit quaternion.", orientation.norm()));
  }
  return orientation.normalized();
}

PoseTrack read_poses(const fs::path& file, Period recording, Warnings& warnings) {
  constexpr double slack_s = 0.25;
  constexpr double farthest_m = 1e7;
  const std::string text = read_text(file, max_pose_file_mib);
  // Where a header names a quaternion's w, the order of the numbers must not be guessed.
  constexpr std::size_t head_bytes = 4096;
  static const std::regex names_w(R"((q|quat|[._/])w(?![a-z]))", std::regex::icase);
  const bool has_header =
      std::regex_search(text.data(), text.data() + std::min(text.size(), head_bytes), names_w);
  PoseTable table = has_header ? read_table(file) : read_numbers(file, rows_of_numbers(text));
  leave_out_dropouts(table);
  if (table.poses.empty() || std::ranges::any_of(table.poses, [](const auto& entry) {
        return entry.second.translation().norm() > farthest_m;
      })) {
    reject_poses(file, "it has no pose, or one that is more than 10,000 km away");
  }
  if (!has_header && look_like_millimetres(table.poses)) {
    warnings["pose unit"] = fmt::format(
        "{}: puts the camera {:.0f} m from the world's origin. If its positions are in millimetres, divide "
        "them by 1000.",
        file.string(), table.poses.begin()->second.translation().norm());
  }
  const double first = table.poses.begin()->first;
  const double last = table.poses.rbegin()->first;
  // Programs that know no times write a trajectory with the frames in their place.
  constexpr double most_excess = 5;
  const bool counts_frames = std::ranges::all_of(
      table.poses, [](const auto& entry) { return entry.first == std::floor(entry.first); });
  table.is_by_frame =
      table.is_by_frame || (!has_header && counts_frames && first == 0 && recording.duration_s > 0 &&
                            last > most_excess * recording.duration_s);
  if (table.holes > 0) {
    warnings["poses"] =
        fmt::format("{}: {} row(s) hold no pose. The camera is taken to move evenly across them.",
                    file.string(), table.holes);
  }
  const bool stands_still = first == last && table.holes == 0;
  const bool is_of_clock = !table.is_by_frame && !stands_still && shares_clock(file, first, last, recording);
  return [=, table = std::move(table)](const Instant& when) {
    const double key = table.is_by_frame ? static_cast<double>(when.frame)
                       : is_of_clock     ? when.clock_s
                                         : when.time_s;
    if (!stands_still && std::abs(key - std::clamp(key, first, last)) > (table.is_by_frame ? 0 : slack_s)) {
      reject(file, fmt::format("has poses for the {} {} to {}, but the recording is at {}. Give one for each "
                               "frame, or pick a stretch with --start and --end.",
                               table.is_by_frame ? "frames" : "times", first, last, key));
    }
    return pose_at(table.poses, key);
  };
}

}  // namespace limber::recordings
