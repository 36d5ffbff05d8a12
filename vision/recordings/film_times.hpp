#pragma once

#include <filesystem>
#include <vector>

namespace limber {

/// The times of a film's frames in rising order, from the tables of an MP4, MOV or Matroska file. Empty if it
/// has none that can be read.
[[nodiscard]] std::vector<double> stored_times_s(const std::filesystem::path& file);

}  // namespace limber
