#pragma once

#include <limber/vision/recording.hpp>

#include "vision/recordings/raw_stream.hpp"

namespace limber::recordings {

/// Opens a recording as its format has it. Throws InputError if it is none.
[[nodiscard]] RawStream open_stream(const std::filesystem::path& path, const RecordingOptions& options);

// One for each kind of recording. They may throw Malformed.

[[nodiscard]] RawStream open_folder(const std::filesystem::path& folder, const RecordingOptions& options);
/// Images or clouds, as in "take/*.png" or "take/%04d.pcd". A name alone is one frame.
[[nodiscard]] RawStream open_pattern(const std::filesystem::path& pattern, const RecordingOptions& options);
[[nodiscard]] RawStream open_video(const std::filesystem::path& file, const RecordingOptions& options);
[[nodiscard]] RawStream open_stack(const std::filesystem::path& file, const RecordingOptions& options);
/// A file, or a ROS 2 bag's folder.
[[nodiscard]] RawStream open_ros(const std::filesystem::path& path, const RecordingOptions& options);
/// An Azure Kinect's recording, or any other video in Matroska.
[[nodiscard]] RawStream open_matroska(const std::filesystem::path& file, const RecordingOptions& options);
[[nodiscard]] RawStream open_oni(const std::filesystem::path& file, const RecordingOptions& options);

}  // namespace limber::recordings
