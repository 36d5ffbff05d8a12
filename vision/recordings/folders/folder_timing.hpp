#pragma once

#include "vision/recordings/folders/layout.hpp"
#include "vision/recordings/raw_stream.hpp"

namespace limber::recordings {

/// When the files of a folder were taken.
struct FolderTiming {
  /// The frame of each file, counted from 0, with gaps for those that are missing. Empty if colour and depth
  /// have times of their own, and are still to be paired by them.
  std::vector<std::size_t> frames;
  std::vector<Eigen::Isometry3d> poses;  ///< One for each frame, or none.
};

/// Gives every file of the layout a time, and leaves out those whose partner is missing. `stated_fps` is that
/// of a file beside them. Sets the stream's source of time. Throws InputError if the names do not tell the
/// partners.
[[nodiscard]] FolderTiming set_times(Layout& layout, std::optional<double> stated_fps, RawStream& stream);

}  // namespace limber::recordings
