#include "shapes/level_set/runs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace limber::shapes {
namespace {

/// Where a row of cells passes through the border.
struct RowCrossing {
  int row_start;
  int first_after;  ///< The x of the first cell beyond it.
  int winding;      ///< 1 on the way in, -1 on the way out.
};

int first_cell_from(double place, int count) {
  return static_cast<int>(std::clamp<double>(std::ceil(place), 0, count));
}

void cross_segment(const Eigen::Vector3d& from, const Eigen::Vector3d& to, int z, const Grid& grid,
                   std::vector<RowCrossing>& crossings) {
  const int end = first_cell_from(std::max(from.y(), to.y()), grid.size.y());
  for (int y = first_cell_from(std::min(from.y(), to.y()), grid.size.y()); y < end; ++y) {
    const double x = from.x() + (y - from.y()) / (to.y() - from.y()) * (to.x() - from.x());
    crossings.push_back({grid.index(0, y, z), first_cell_from(x, grid.size.x()), to.y() < from.y() ? 1 : -1});
  }
}

/// Cuts a triangle into a segment in each slice. Two triangles cut their common edge in the very same point,
/// so no row slips between them.
void cross_triangle(const Eigen::Matrix3d& corners, const Grid& grid, std::vector<RowCrossing>& crossings) {
  const int end = first_cell_from(corners.row(2).maxCoeff(), grid.size.z());
  for (int z = first_cell_from(corners.row(2).minCoeff(), grid.size.z()); z < end; ++z) {
    std::array<Eigen::Vector3d, 2> cuts{corners.col(0), corners.col(0)};  // On the way down, and up.
    for (int from = 0; from < 3; ++from) {
      const int to = (from + 1) % 3;
      if (const bool rises = corners(2, to) > z; rises != (corners(2, from) > z)) {
        const Eigen::Vector3d low = corners.col(rises ? from : to);
        const Eigen::Vector3d high = corners.col(rises ? to : from);
        cuts[rises ? 1 : 0] = low + (z - low.z()) / (high.z() - low.z()) * (high - low);
      }
    }
    cross_segment(cuts[0], cuts[1], z, grid, crossings);
  }
}

}  // namespace

std::vector<CellRun> runs_inside(const Field& field) {
  const auto is_inside = [](float value) { return value < 0; };
  const float* first = field.values.data();
  std::vector<CellRun> runs;
  for (const float* row = first; row < first + field.values.size(); row += field.grid.size.x()) {
    const float* row_end = row + field.grid.size.x();
    for (const float* begin = std::find_if(row, row_end, is_inside); begin < row_end;) {
      const float* end = std::find_if_not(begin, row_end, is_inside);
      runs.push_back({static_cast<int>(begin - first), static_cast<int>(end - first)});
      begin = std::find_if(end, row_end, is_inside);
    }
  }
  return runs;
}

std::vector<CellRun> runs_inside(const Mesh& closed, const Grid& grid) {
  const Points cells = closed.vertices.array().colwise() / grid.spacing.cast<double>();
  std::vector<RowCrossing> crossings;
  for (const auto& [from, to] : closed.segments) {
    cross_segment(cells.col(from), cells.col(to), 0, grid, crossings);
  }
  for (const Triangle& triangle : closed.triangles) {
    cross_triangle(cells(Eigen::indexing::all, triangle), grid, crossings);
  }
  std::ranges::sort(crossings, {},
                    [](const RowCrossing& at) { return std::pair(at.row_start, at.first_after); });
  std::vector<CellRun> runs;
  int winding = 0;
  int previous = 0;
  for (const RowCrossing& crossing : crossings) {
    const int here = crossing.row_start + crossing.first_after;
    if (winding > 0 && here > previous) {
      runs.push_back({previous, here});
    }
    winding += crossing.winding;
    previous = here;
  }
  return runs;
}

Field field_around(const std::vector<CellRun>& inside, const Grid& grid) {
  Field field(grid, 1);
  for (const auto& [begin, end] : inside) {
    std::fill(field.values.begin() + begin, field.values.begin() + end, -1.0F);
  }
  return field;
}

}  // namespace limber::shapes
