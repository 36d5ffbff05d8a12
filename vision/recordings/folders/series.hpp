#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace limber::recordings {

/// The files of one stream, in order.
struct Series {
  std::vector<std::filesystem::path> files;
  std::vector<double> times_s;     ///< One for each file, or none if nothing states them.
  std::string_view time_source{};  ///< What states them.
  std::vector<std::size_t>
      numbers{};  ///< The last in each name, if they rise and are no times. Otherwise none.
};

/// What the names of files, given in natural order, tell of their order and their times.
[[nodiscard]] Series series_named(std::vector<std::filesystem::path> files);

/// The frame that each of some rising numbers stands for, counted from 0. Where they count evenly but for
/// gaps, a gap is frames that are missing. Empty if they do not count evenly.
[[nodiscard]] std::vector<std::size_t> frames_counted_by(const std::vector<std::size_t>& numbers);

/// Throws InputError if the files of a folder are those of several cameras, channels or slices.
void require_one_stream(const Series& series);

}  // namespace limber::recordings
