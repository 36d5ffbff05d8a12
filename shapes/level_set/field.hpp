#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace limber::shapes {

/// The cells of a volume, or of an image if there is one slice. Cell (x, y, z) is centred on
/// (x, y, z) * spacing. Cells are numbered with x fastest, as in a continuous image.
struct Grid {
  Eigen::Array3i size = Eigen::Array3i::Ones();
  Eigen::Array3f spacing = Eigen::Array3f::Ones();

  [[nodiscard]] int axes() const { return size.z() > 1 ? 3 : 2; }
  [[nodiscard]] int count() const { return size.prod(); }
  [[nodiscard]] int index(int x, int y, int z = 0) const { return (z * size.y() + y) * size.x() + x; }
  [[nodiscard]] Eigen::Array3i strides() const { return {1, size.x(), size.x() * size.y()}; }
  [[nodiscard]] Eigen::Array3i cell(int index) const {
    return {index % size.x(), index / size.x() % size.y(), index / size.x() / size.y()};
  }

  /// The differences in number from a cell to its neighbours on each axis; zero at a side of the grid.
  struct Steps {
    std::array<int, 3> back;
    std::array<int, 3> ahead;
  };
  [[nodiscard]] Steps steps_from(const Eigen::Array3i& at) const {
    const int slice = size.x() * size.y();
    return {{at.x() > 0 ? -1 : 0, at.y() > 0 ? -size.x() : 0, at.z() > 0 ? -slice : 0},
            {at.x() + 1 < size.x() ? 1 : 0, at.y() + 1 < size.y() ? size.x() : 0,
             at.z() + 1 < size.z() ? slice : 0}};
  }
};

/// A number for each cell of a grid.
struct Field {
  Grid grid;
  std::vector<float> values;

  Field() = default;
  explicit Field(const Grid& cells, float value = 0) : grid(cells), values(cells.count(), value) {}

  /// Interpolates linearly. Beyond the grid, the value is that of the nearest point on it.
  [[nodiscard]] float at(const Eigen::Vector3f& point) const;
};

/// The distance from each cell to the border of the cells that are not zero in `inside`, negative within
/// them. The border runs half way between cells; the sides of the grid are not part of it.
[[nodiscard]] Field signed_distance(const Grid& grid, std::span<const std::uint8_t> inside);

}  // namespace limber::shapes
