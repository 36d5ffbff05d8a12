#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>
#include <vector>

namespace limber {

/// The cells of a volume, or of a picture if there is one slice. Cell (x, y, z) is centred on
/// (x, y, z) * spacing. Cells are numbered with x fastest, as in a continuous image.
struct Grid {
  Eigen::Array3i size = Eigen::Array3i::Ones();
  Eigen::Array3f spacing = Eigen::Array3f::Ones();

  [[nodiscard]] int axes() const { return size.z() > 1 ? 3 : 2; }
  [[nodiscard]] int count() const { return size.prod(); }
  [[nodiscard]] int index(int x, int y, int z = 0) const { return (z * size.y() + y) * size.x() + x; }
  [[nodiscard]] Eigen::Array3i strides() const { return {1, size.x(), size.x() * size.y()}; }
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

}  // namespace limber
