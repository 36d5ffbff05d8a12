#pragma once

#include <limber/shapes/mesh.hpp>

#include "shapes/io/cell_soup.hpp"

namespace limber::mesh_io {

/// Makes the clean mesh that `read_mesh` promises from what a file lists.
Mesh assemble(const CellSoup& soup);

}  // namespace limber::mesh_io
