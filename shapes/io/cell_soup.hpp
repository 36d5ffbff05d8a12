#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace limber::mesh_io {

/// Points and cells as a file lists them. It keeps to the limits; the rest is checked by `assemble`.
class CellSoup {
 public:
  using Point = std::array<double, 3>;

  void add_point(const Point& point);
  void add_points(std::span<const double> coordinates);

  // Corners count from 0, and may name points that are added later.
  void add_polygon(std::span<const double> corners);
  void add_strip(std::span<const double> corners);
  void add_tetrahedron(std::span<const double, 4> corners);

  const std::vector<Point>& points() const { return points_; }
  const std::vector<std::array<int, 4>>& tetrahedra() const { return tetrahedra_; }
  std::size_t polygon_count() const { return polygon_starts_.size() - 1; }
  std::span<const int> polygon(std::size_t index) const;

 private:
  std::vector<Point> points_;
  std::vector<std::array<int, 4>> tetrahedra_;
  std::vector<int> polygon_corners_;
  std::vector<std::size_t> polygon_starts_{0};
  std::size_t triangle_count_ = 0;
};

}  // namespace limber::mesh_io
