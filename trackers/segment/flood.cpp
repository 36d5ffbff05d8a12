#include <utility>

#include "shapes/level_set/level_set.hpp"
#include "trackers/segment/forces.hpp"

namespace limber::tracking::segmentation {
namespace {

class Flood {
 public:
  Flood(shapes::Field& sides, RegionForce& force, float balloon, float smoothness_px)
      : sides_(sides),
        force_(force),
        balloon_(balloon),
        smoothness_px_(smoothness_px),
        in_wave_(sides.values.size(), 0) {
    force_.learn(shapes::runs_inside(sides_));
    add_front_to_wave();
  }

  /// Takes out what clearly looks like the outside, though no front has reached it. The waves then close
  /// those holes that are only noise.
  void open_holes() {
    constexpr float clearly = 0.5F;
    std::vector<int> lost;
    for (const auto& [begin, end] : shapes::runs_inside(sides_)) {
      for (int cell = begin; cell < end; ++cell) {
        if (force_.outwards(cell, std::max(balloon_, 0.0F)) < -clearly) {
          lost.push_back(cell);
        }
      }
    }
    for (const int cell : lost) {
      sides_.values[cell] = -sides_.values[cell];
    }
    force_.learn_change({}, lost);
    add_front_to_wave();
  }

  /// Sends waves until all of them have come to rest. Returns whether any cell changed sides.
  bool run() {
    // The means have changed since these were looked at.
    for (const int cell : std::exchange(resting_, {})) {
      add_to_wave(cell);
    }
    bool changed = false;
    while (!wave_.empty()) {
      std::vector<int> gained;
      std::vector<int> lost;
      for (const int cell : std::exchange(wave_, {})) {
        if (visit(cell)) {
          (is_inside(cell) ? gained : lost).push_back(cell);
          changed = true;
        }
      }
      force_.learn_change(gained, lost);
    }
    return changed;
  }

 private:
  [[nodiscard]] bool is_inside(int cell) const { return sides_.values[cell] < 0; }

  void add_front_to_wave() {
    const shapes::LevelSet region(sides_, 1);
    for (const shapes::LevelSet::Cell& cell : region.front()) {
      add_to_wave(cell.index);
    }
  }

  void add_to_wave(int cell) {
    if (std::exchange(in_wave_[cell], 1) == 0) {
      wave_.push_back(cell);
    }
  }

  /// Returns whether the cell changes sides.
  bool visit(int cell) {
    const shapes::Grid& grid = sides_.grid;
    const auto [back, ahead] = grid.steps_from(grid.cell(cell));
    const bool inside = is_inside(cell);
    const int slices = grid.axes() == 3 ? 3 : 1;
    int opposite = 0;
    for (int slice = 0; slice < slices; ++slice) {
      for (const int row : {0, back[1], ahead[1]}) {
        const int middle = cell + std::array{0, back[2], ahead[2]}[slice] + row;
        for (const int other : {middle, middle + back[0], middle + ahead[0]}) {
          opposite += static_cast<int>(is_inside(other) != inside);
        }
      }
    }
    // A straight front has a third of the cells around on its other side. With fewer, it would bulge here.
    const float bulge = std::max(0.0F, 3 - static_cast<float>(opposite) / slices);
    const float push = force_.outwards(cell, balloon_) * (inside ? -1.0F : 1.0F);
    in_wave_[cell] = 0;
    if (opposite == 0) {
      return false;
    }
    const bool changes = std::min(push, 1.01F) > smoothness_px_ * bulge;
    if (changes) {
      sides_.values[cell] = -sides_.values[cell];
      for (int axis = 0; axis < grid.axes(); ++axis) {
        for (const int other : {cell + back[axis], cell + ahead[axis]}) {
          if (is_inside(other) == inside) {
            add_to_wave(other);
          }
        }
      }
    }
    resting_.push_back(cell);
    return changes;
  }

  shapes::Field& sides_;
  RegionForce& force_;
  float balloon_;
  float smoothness_px_;
  std::vector<std::uint8_t> in_wave_;
  std::vector<int> wave_;
  std::vector<int> resting_;
};

}  // namespace

void flood(shapes::Field& sides, RegionForce& force, float balloon, float smoothness_px) {
  constexpr int most_passes = 20;
  Flood waves(sides, force, balloon, smoothness_px);
  const auto settle = [&] {
    for (int pass = 0; pass < most_passes && waves.run(); ++pass) {
    }
  };
  settle();
  waves.open_holes();
  settle();
}

}  // namespace limber::tracking::segmentation
