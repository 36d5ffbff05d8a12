#pragma once

#include <cstdint>
#include <vector>

#include "shapes/io/cell_soup.hpp"

namespace limber::mesh_io {

/// The numbers that VTK's file formats give to the kinds of cell.
enum class VtkCell : std::uint8_t {
  line = 3,
  triangle = 5,
  triangle_strip = 6,
  polygon = 7,
  pixel = 8,
  quad = 9,
  tetrahedron = 10,
  quadratic_triangle = 22,
  quadratic_quad = 23,
  quadratic_tetrahedron = 24,
  biquadratic_quad = 28,
  lagrange_triangle = 69,
  lagrange_tetrahedron = 71,
};

/// Cells as both of VTK's formats hold them.
struct VtkCells {
  std::vector<double> nodes;  ///< Those of each cell in turn.
  std::vector<double> ends;   ///< Where each cell's nodes stop.
  std::vector<double> types;
};

/// Adds the faces and tetrahedra among `cells`, those of higher order by their corners alone.
void add_vtk_cells(const VtkCells& cells, CellSoup& soup);

}  // namespace limber::mesh_io
