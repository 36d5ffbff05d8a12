#include "shapes/io/vtk_cells.hpp"

#include <fmt/core.h>

#include <cmath>

#include "shapes/io/checks.hpp"

namespace limber::mesh_io {
namespace {

/// VTK lists a cell's corners before its other nodes.
template <std::size_t count>
std::span<const double, count> corners(std::span<const double> nodes) {
  if (nodes.size() < count) {
    reject(fmt::format("a cell has {} corners where its type needs {}", nodes.size(), count));
  }
  return nodes.first<count>();
}

void add_cell(VtkCell type, std::span<const double> nodes, CellSoup& soup) {
  switch (type) {
    case VtkCell::triangle:
    case VtkCell::quadratic_triangle:
    case VtkCell::lagrange_triangle:
      return soup.add_polygon(corners<3>(nodes));
    case VtkCell::quad:
    case VtkCell::quadratic_quad:
    case VtkCell::biquadratic_quad:
      return soup.add_polygon(corners<4>(nodes));
    case VtkCell::polygon:
      return soup.add_polygon(nodes);
    case VtkCell::pixel:
    case VtkCell::triangle_strip:
      return soup.add_strip(nodes);
    case VtkCell::tetrahedron:
    case VtkCell::quadratic_tetrahedron:
    case VtkCell::lagrange_tetrahedron:
      return soup.add_tetrahedron(corners<4>(nodes));
    default:
      return;
  }
}

bool is_whole_between(double value, std::size_t lowest, std::size_t highest) {
  return value == std::floor(value) && value >= static_cast<double>(lowest) &&
         value <= static_cast<double>(highest);
}

}  // namespace

void add_vtk_cells(const VtkCells& cells, CellSoup& soup) {
  if (cells.types.size() != cells.ends.size()) {
    reject(fmt::format("it has {} cells but {} cell types", cells.ends.size(), cells.types.size()));
  }
  std::size_t start = 0;
  for (std::size_t i = 0; i < cells.ends.size(); ++i) {
    if (!is_whole_between(cells.ends[i], start, cells.nodes.size())) {
      reject(fmt::format("cell {} has the impossible offset {}", i, cells.ends[i]));
    }
    if (!is_whole_between(cells.types[i], 0, UINT8_MAX)) {
      reject(fmt::format("cell {} has the impossible type {}", i, cells.types[i]));
    }
    const auto end = static_cast<std::size_t>(cells.ends[i]);
    add_cell(static_cast<VtkCell>(cells.types[i]), std::span(cells.nodes).subspan(start, end - start), soup);
    start = end;
  }
}

}  // namespace limber::mesh_io
