#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace limber::recordings {

/// What a video's container says of its frames, and of its own state. OpenCV tells neither.
struct VideoIndex {
  std::vector<double>
      times_s{};          ///< Of the frames that a player shows, rising from 0. Empty if they are not listed.
  bool is_whole = false;  ///< Whether the file is known to be as long as it should be.
  bool is_damaged = false;  ///< Whether some of its structure before the end is broken.
};

/// Of an MP4, MOV, Matroska, AVI or MPEG transport stream. It may read through the file.
[[nodiscard]] VideoIndex index_of_video(const std::filesystem::path& file);

/// How an MP4 or MOV file is turned and mirrored for showing, as an orientation of EXIF. Nothing for another
/// file.
[[nodiscard]] std::optional<int> orientation_of_movie(const std::filesystem::path& file);

}  // namespace limber::recordings
