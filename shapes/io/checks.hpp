#pragma once

#include <cstddef>
#include <string_view>

namespace limber::mesh_io {

// The limits that docs/meshes.md states.
constexpr std::size_t max_file_bytes = std::size_t{512} << 20;
constexpr std::size_t max_vertices = 10'000'000;
constexpr std::size_t max_cells = 10'000'000;
constexpr std::size_t max_array_values = 50'000'000;
constexpr std::size_t max_polygon_corners = 1024;
constexpr std::size_t max_ply_declarations = 1024;
constexpr double max_coordinate = 1e12;

constexpr std::string_view export_again = "Copy or export the file again";
constexpr std::string_view simplify = "Simplify the mesh, or export it again if it should be small";

/// Throws an InputError, to which `read_mesh` adds the file's name.
[[noreturn]] void reject(std::string_view cause, std::string_view remedy = export_again);

/// `value` as a count of `what`, once it is known to be a whole number from 0 to `limit`.
std::size_t checked_count(double value, std::size_t limit, std::string_view what);

}  // namespace limber::mesh_io
