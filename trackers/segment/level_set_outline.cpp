#include "shapes/level_set/level_set.hpp"
#include "shapes/level_set/zero_level.hpp"
#include "trackers/segment/outline.hpp"

namespace limber::tracking::segmentation {
namespace {

class LevelSetOutline final : public Outline {
 public:
  explicit LevelSetOutline(shapes::Field start) : region_(std::move(start)) {}

  Eigen::ArrayXd evolve(const Drive& drive) override {
    const shapes::Grid& grid = region_.distance().grid;
    const float cell = grid.spacing.minCoeff();
    const int steps =
        drive.steps(0.4 * cell / std::max(1.0F, drive.smoothness_px * (grid.axes() - 1) / cell));
    const std::vector<shapes::LevelSet::Cell> watched(region_.front().begin(), region_.front().end());
    const Eigen::ArrayXd before = distances_at(watched);
    for (int step = 0; step < steps; ++step) {
      advance(drive, drive.duration() / steps);
    }
    region_.redistance();
    return before - distances_at(watched);
  }

  [[nodiscard]] std::vector<shapes::CellRun> inside() const override {
    return shapes::runs_inside(region_.distance());
  }

  [[nodiscard]] Mesh mesh() const override {
    return region_.distance().grid.axes() == 2 ? shapes::contours(region_.distance())
                                               : shapes::isosurface(region_.distance());
  }

 private:
  /// Each cell takes the force from the nearest point of the front, which so comes to rest between cells.
  void advance(const Drive& drive, float step) {
    const Eigen::Array3f spacing = region_.distance().grid.spacing;
    moves_.clear();
    for (const shapes::LevelSet::Cell& cell : region_.front()) {
      const auto [normal, curvature] = region_.slope(cell);
      const float cell_px = region_.cell_length(normal);
      const Eigen::Array3f nearest =
          cell.at.cast<float>() - region_[cell] / cell_px * normal.array() * spacing;
      moves_.push_back(step / cell_px *
                       (drive.speed(nearest * spacing, normal) - drive.smoothness_px * curvature));
    }
    region_.advance(moves_);
  }

  [[nodiscard]] Eigen::ArrayXd distances_at(const std::vector<shapes::LevelSet::Cell>& cells) const {
    Eigen::ArrayXd distances(cells.size());
    std::ranges::transform(cells, distances.data(),
                           [&](const shapes::LevelSet::Cell& cell) { return region_[cell]; });
    return distances;
  }

  shapes::LevelSet region_;
  std::vector<float> moves_;
};

}  // namespace

std::unique_ptr<Outline> level_set_outline(shapes::Field start) {
  return std::make_unique<LevelSetOutline>(std::move(start));
}

}  // namespace limber::tracking::segmentation
