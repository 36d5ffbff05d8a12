#pragma once

#include <limber/shapes/mesh.hpp>
#include <vector>

#include "shapes/level_set/field.hpp"

namespace limber::shapes {

/// The cells of one row of a grid with numbers from `begin` to just before `end`.
struct CellRun {
  int begin;
  int end;
};

/// The cells with negative values.
[[nodiscard]] std::vector<CellRun> runs_inside(const Field& field);

/// The cells whose centres lie within closed outlines or surfaces that face as those of zero_level.hpp do.
/// Parts that are turned inside out enclose nothing.
[[nodiscard]] std::vector<CellRun> runs_inside(const Mesh& closed, const Grid& grid);

/// A field whose zero level runs half way between these cells and the others.
[[nodiscard]] Field field_around(const std::vector<CellRun>& inside, const Grid& grid);

}  // namespace limber::shapes
