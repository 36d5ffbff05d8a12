#pragma once

#include <cstdint>

namespace limber::mesh_io {

/// The numbers that VTK's file formats give to the kinds of cell.
enum class VtkCell : std::uint8_t {
  line = 3,
  triangle = 5,
  tetrahedron = 10,
};

}  // namespace limber::mesh_io
