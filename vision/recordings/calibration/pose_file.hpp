#pragma once

#include <filesystem>

#include "vision/recordings/raw_stream.hpp"
#include "vision/recordings/text/csv_reader.hpp"

namespace limber::recordings {

/// Poses by frame or by time.
using KeyPoses = std::map<double, Eigen::Isometry3d>;

/// The pose at `key`, moving evenly between its neighbours, and standing still beyond the first and the last.
[[nodiscard]] Eigen::Isometry3d pose_at(const KeyPoses& poses, double key);

/// The columns `qx,qy,qz,qw` of a row. Throws InputError unless they have about unit length.
[[nodiscard]] Eigen::Quaterniond read_orientation(const CsvReader& table);

/// Reads one pose or a table of them. Rows that hold no pose, as where a tracker has lost the camera, are
/// left out with a warning. The track throws InputError for a frame that a table does not reach.
[[nodiscard]] PoseTrack read_poses(const std::filesystem::path& file, Period recording, Warnings& warnings);

}  // namespace limber::recordings
