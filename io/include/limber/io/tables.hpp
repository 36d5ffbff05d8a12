#pragma once

#include <filesystem>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/recording.hpp>

// The tables of docs/files.md, as spreadsheets and loggers save them. Reading throws InputError.
namespace limber::io {

struct PointTable {
  std::vector<std::string> ids;
  std::vector<Query> points;  ///< For `TrackerOptions::points`, one for each id.
  std::vector<std::string> warnings;
};

/// Reads the points that lie in `first`, which `source` gave and in which `mask` marks this kind of `object`.
[[nodiscard]] PointTable read_points(const std::filesystem::path& file, const FrameSource& source,
                                     const Frame& first, const cv::Mat& mask, std::string_view object);

/// Reads a table with the columns `object`, and `parent` or `same_as` or both.
[[nodiscard]] LineageEdits read_edits(const std::filesystem::path& file);

class HandlingLog;

/// A log of grippers, by frame or by time, that goes with a source.
class GripperLog {
 public:
  GripperLog(const std::filesystem::path& file, const FrameSource& source, const Frame& first);

  /// For `Frame::grippers`.
  [[nodiscard]] std::vector<Gripper> at(const Frame& frame) const;
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  std::shared_ptr<const HandlingLog> log_;
  double start_s_;
};

}  // namespace limber::io
