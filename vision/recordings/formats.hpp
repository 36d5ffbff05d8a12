#pragma once

#include <limber/vision/recording.hpp>

#include "vision/recordings/reel.hpp"

namespace limber {

/// Opens a recording as its format has it. Throws InputError if it is none.
[[nodiscard]] Reel open_reel(const std::filesystem::path& path, const RecordingOptions& options);

// One for each kind of recording. They may throw Malformed.

[[nodiscard]] Reel open_folder(const std::filesystem::path& folder, const RecordingOptions& options);
/// Pictures or clouds, as in "take/*.png" or "take/%04d.pcd". A name alone is one frame.
[[nodiscard]] Reel open_pattern(const std::filesystem::path& pattern, const RecordingOptions& options);
[[nodiscard]] Reel open_film(const std::filesystem::path& file, const RecordingOptions& options);
[[nodiscard]] Reel open_stack(const std::filesystem::path& file, const RecordingOptions& options);
/// A file, or a ROS 2 bag's folder.
[[nodiscard]] Reel open_ros(const std::filesystem::path& path, const RecordingOptions& options);
/// An Azure Kinect's recording, or any other film in Matroska.
[[nodiscard]] Reel open_matroska(const std::filesystem::path& file, const RecordingOptions& options);
[[nodiscard]] Reel open_oni(const std::filesystem::path& file, const RecordingOptions& options);

}  // namespace limber
