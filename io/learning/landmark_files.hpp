#pragma once

#include <filesystem>
#include <limber/trackers/learning.hpp>

namespace limber::io {

/// Reads a .pts file, or any other list of two or three numbers to a line.
[[nodiscard]] Points read_pts(const std::filesystem::path& file);

[[nodiscard]] std::string to_pts(const std::vector<TrackedPoint>& points);

/// One example of a table, and the cells that tell it from the others.
struct TableExample {
  std::string key;
  std::string object;
  Points points;
};

/// Reads a .pts file as one example, or a table of `u,v`, `x,y` or `x,y,z`, in the order of the rows or of
/// any `id`. A column `example`, `image` or `frame`, and one `object`, part the rows into examples.
[[nodiscard]] std::vector<TableExample> read_landmarks(const std::filesystem::path& file);

}  // namespace limber::io
