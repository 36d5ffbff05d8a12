#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "vision/recordings/folders/series.hpp"

namespace limber::recordings {

/// The table of times and poses in a folder that limber wrote.
inline constexpr std::string_view timeline_name = "timeline.csv";

/// All that RecordingWriter writes.
inline constexpr std::array<std::string_view, 4> recording_parts{"color", "depth", "camera.yaml",
                                                                 timeline_name};

/// Which files of a folder are what.
struct Layout {
  std::string format;
  Series color{};
  Series depth{};
  Series clouds{};
  std::filesystem::path camera{};  ///< Empty if there is none, as is `timeline`.
  std::filesystem::path timeline{};
  bool is_tum = false;
};

[[nodiscard]] bool is_cloud_name(const std::filesystem::path& name);

// Each throws InputError if it finds no frames. `not_a_frame` is left out.
[[nodiscard]] Layout layout_of_folder(const std::filesystem::path& folder,
                                      const std::filesystem::path& not_a_frame);
[[nodiscard]] Layout layout_of_pattern(const std::filesystem::path& pattern,
                                       const std::filesystem::path& not_a_frame);

/// The mask that a DAVIS data set holds for one of its images, if it does.
[[nodiscard]] std::optional<std::filesystem::path> davis_annotation(const std::filesystem::path& image);

}  // namespace limber::recordings
