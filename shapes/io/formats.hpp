#pragma once

#include <string_view>

#include "shapes/io/cell_soup.hpp"

namespace limber::mesh_io {

// Each takes the whole of a file, less its byte order mark.
CellSoup parse_obj(std::string_view bytes);
CellSoup parse_ply(std::string_view bytes);
CellSoup parse_stl(std::string_view bytes);
CellSoup parse_legacy_vtk(std::string_view bytes);
CellSoup parse_vtu(std::string_view bytes);

/// Binary STL has no signature, and its free header may look like text. Its size gives it away.
bool is_binary_stl(std::string_view bytes);

}  // namespace limber::mesh_io
