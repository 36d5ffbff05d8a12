#pragma once

#include <span>
#include <vector>

#include "shapes/level_set/field.hpp"

namespace limber::shapes {

/// A region of an image or a volume, as the cells where a signed distance is negative. The distance is kept
/// only in a narrow band around the region's border, the front (Adalsteinsson and Sethian 1995), so work
/// follows the size of the front and not of the grid. The front meets the sides of the grid at right angles.
///
/// Distances and moves are counted in cells, which stays stable where slices are far apart. Only `slope`
/// takes the grid's spacing into account.
class LevelSet {
 public:
  struct Cell {
    int index;
    Eigen::Array3i at;
  };

  /// `inside_negative` need not be a distance: only its zero level is kept. The band reaches `layers` cells
  /// to each side of the front.
  explicit LevelSet(Field inside_negative, int layers = 3);

  /// Off the band, the values have the right sign and are as large as any in it.
  [[nodiscard]] const Field& distance() const { return distance_; }
  [[nodiscard]] float operator[](const Cell& cell) const { return distance_.values[cell.index]; }

  /// Ordered by layer, so it starts with `front()`. Empty if the region is nothing or everything.
  [[nodiscard]] std::span<const Cell> band() const { return band_; }

  /// The cells that had a neighbour on the other side at the last `redistance`.
  [[nodiscard]] std::span<const Cell> front() const { return band().first(front_count_); }

  /// The shape of the level through a cell. It means nothing in the two outermost layers.
  struct Slope {
    Eigen::Vector3f normal;  ///< Outwards. Of unit length, or zero where the distance is flat.
    float curvature;         ///< The sum of the principal ones: 1/r on a disc and 2/r on a ball.
  };
  [[nodiscard]] Slope slope(const Cell& cell) const;

  /// The length of a move by one cell along a normal.
  [[nodiscard]] float cell_length(const Eigen::Vector3f& normal) const {
    const Eigen::Array3f& spacing = distance_.grid.spacing;
    return std::max((normal.array() * spacing).matrix().norm(), spacing.minCoeff());
  }

  /// Moves the level through each cell of `front()` outwards, by at most a cell; the rest of the band
  /// follows. Calls `redistance` when the front may have left its cells, which changes both lists.
  void advance(std::span<const float> outwards);

  /// Centres the band on the front, and makes the values in it distances again.
  void redistance();

 private:
  [[nodiscard]] bool on_front(const Cell& cell) const;
  [[nodiscard]] float distance_on_front(const Cell& cell) const;
  [[nodiscard]] float distance_by_neighbours(const Cell& cell) const;
  void add_neighbours(std::size_t of);
  void grow_band();

  Field distance_;
  int layers_;
  float far_;
  float travel_ = 0;
  std::size_t front_count_ = 0;
  std::vector<Cell> band_;
  std::vector<int> leaders_;  ///< For each cell of the band, the cell of the front that it follows.
  std::vector<std::uint8_t> in_band_;
  std::vector<Cell> next_front_;
  std::vector<float> front_distances_;
};

}  // namespace limber::shapes
