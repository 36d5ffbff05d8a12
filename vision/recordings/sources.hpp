#pragma once

#include <limber/vision/recording.hpp>

namespace limber {

/// Frames per second where neither the user nor the recording says.
inline constexpr double usual_fps = 30;

// One for each kind of recording. The options have been checked.
[[nodiscard]] std::unique_ptr<FrameSource> open_folder(const std::filesystem::path& folder,
                                                       const RecordingOptions& options);
[[nodiscard]] std::unique_ptr<FrameSource> open_film(const std::filesystem::path& file,
                                                     const RecordingOptions& options);
[[nodiscard]] std::unique_ptr<FrameSource> open_stack(const std::filesystem::path& file,
                                                      const RecordingOptions& options);

}  // namespace limber
