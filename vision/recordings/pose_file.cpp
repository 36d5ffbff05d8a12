#include "vision/recordings/pose_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "vision/recordings/files.hpp"
#include "vision/recordings/text.hpp"

namespace limber {
namespace {

namespace fs = std::filesystem;
using Eigen::Isometry3d;
using Rows = std::vector<std::vector<double>>;

constexpr std::size_t max_pose_file_mib = 32;
constexpr double rotation_tolerance = 0.02;  // Enough for numbers rounded to two places.

struct PoseTable {
  KeyPoses poses;
  bool is_by_frame = true;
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
  CsvReader table(file,
                  {{"x", "y", "z", "qx", "qy", "qz", "qw"}, {"tx", "ty", "tz", "qx", "qy", "qz", "qw"}});
  const std::string axis = table.has({"x", "y", "z"}) ? "" : "t";
  const std::string_view time = table.has({"time"}) ? "time" : "timestamp";
  PoseTable result{{}, table.has({"frame"}) || !table.has({time})};
  while (table.next_row()) {
    const double key = !result.is_by_frame    ? table.number(time)
                       : table.has({"frame"}) ? static_cast<double>(table.index("frame"))
                                              : 0;
    const Eigen::Vector3d position{table.number(axis + "x"), table.number(axis + "y"),
                                   table.number(axis + "z")};
    if (!result.poses.emplace(key, rigid(position, read_orientation(table))).second && result.is_by_frame) {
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

/// Matrices below each other or one to a row, or the rows "time x y z qx qy qz qw" of a TUM trajectory.
PoseTable read_numbers(const fs::path& file, const Rows& rows) {
  const std::size_t width = rows.empty() ? 0 : rows.front().size();
  std::vector<double> values;
  for (const std::vector<double>& row : rows) {
    if (row.size() != width) {
      reject_poses(file, "its rows differ in length");
    }
    values.insert(values.end(), row.begin(), row.end());
  }
  const std::size_t step = width == 8 || width == 12 ? width : values.size() == 12 ? 12 : 16;
  if (values.empty() || values.size() % step != 0 || (width != 4 && width != step)) {
    reject_poses(file, fmt::format("it has {} row(s) of {} number(s)", rows.size(), width));
  }
  PoseTable result{{}, width != 8};
  for (std::span<const double> rest = values; !rest.empty(); rest = rest.subspan(step)) {
    if (result.is_by_frame) {
      result.poses.emplace(result.poses.size(), from_matrix(file, rest.first(step)));
      continue;
    }
    const Eigen::Quaterniond orientation(&rest[4]);
    if (std::abs(orientation.norm() - 1) > rotation_tolerance) {
      reject_poses(file, fmt::format("the quaternion at time {} does not have the length 1", rest[0]));
    }
    result.poses.emplace(rest[0], rigid(Eigen::Vector3d(&rest[1]), orientation));
  }
  return result;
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

PoseTrack read_poses(const fs::path& file, double epoch_s) {
  constexpr double slack_s = 0.25;
  constexpr double farthest_m = 1e7;
  const std::string text = read_text(file, max_pose_file_mib);
  const bool has_header = lower_case(text).find("qw") != std::string::npos;
  PoseTable table = has_header ? read_table(file) : read_numbers(file, rows_of_numbers(text));
  if (table.poses.empty() || std::ranges::any_of(table.poses, [](const auto& entry) {
        return entry.second.translation().norm() > farthest_m;
      })) {
    reject_poses(file, "it has no pose, or one that is more than 10,000 km away");
  }
  const double first = table.poses.begin()->first;
  const double last = table.poses.rbegin()->first;
  const double origin_s = std::abs(first - epoch_s) < std::abs(first) ? 0 : epoch_s;
  return [=, table = std::move(table)](std::size_t frame, double time_s) {
    const double key = table.is_by_frame ? static_cast<double>(frame) : time_s - origin_s;
    if (first < last && std::abs(key - std::clamp(key, first, last)) > (table.is_by_frame ? 0 : slack_s)) {
      reject(file, fmt::format("has poses for the {} {} to {}, but the recording is at {}. Give one for each "
                               "frame, or pick a stretch with --start and --end.",
                               table.is_by_frame ? "frames" : "times", first, last, key));
    }
    return pose_at(table.poses, key);
  };
}

}  // namespace limber
