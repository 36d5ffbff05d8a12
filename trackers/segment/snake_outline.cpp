#include <optional>

#include "physics/energies/snake.hpp"
#include "physics/solvers/newton_system.hpp"
#include "shapes/level_set/zero_level.hpp"
#include "shapes/mesh/loops.hpp"
#include "trackers/segment/outline.hpp"

namespace limber::tracking::segmentation {
namespace {

/// Kass's snake on a closed spline. The inner energy is stepped implicitly and the image's force
/// explicitly.
class SnakeOutline final : public Outline {
 public:
  SnakeOutline(const shapes::Field& start, double detail_px)
      : grid_(start.grid),
        spacing_{
            .vertices = 1.5 * detail_px, .closest_nodes = 3 * detail_px, .widest_nodes = 10 * detail_px} {
    lay_along(shapes::largest_loop(shapes::contours(start)));
  }

  Eigen::ArrayXd evolve(const Drive& drive) override {
    constexpr double rigidity_per_tension_px2 = 4;
    if (!spline_) {
      return {};
    }
    const physics::SnakeEnergy energy(*spline_, drive.smoothness_px,
                                      rigidity_per_tension_px2 * drive.smoothness_px);
    physics::NewtonSystem system(spline_->node_count(), spline_->couplings());
    const Points before = vertices_;
    const int steps = drive.steps(drive.detail_px);
    for (int step = 0; step < steps; ++step) {
      system.clear();
      energy.linearise(nodes_, system);
      add_image_and_drag(drive, drive.duration() / steps, system);
      nodes_ += system.solve();
      vertices_ = spline_->vertices(nodes_);
    }
    Eigen::ArrayXd moves = (vertices_ - before).cwiseProduct(shapes::loop_normals(vertices_)).colwise().sum();
    // On its way the snake need not be exact, but it must come to rest with the right nodes.
    const double stale_after_px = drive.detail_px * (moves.abs().mean() > drive.detail_px / 2 ? 5 : 1.5);
    if ((vertices_ - as_laid_).colwise().norm().maxCoeff() > stale_after_px) {
      lay_along(shapes::untangle(vertices_));
    }
    return moves;
  }

  [[nodiscard]] std::vector<shapes::CellRun> inside() const override {
    return shapes::runs_inside(mesh(), grid_);
  }

  [[nodiscard]] Mesh mesh() const override {
    return spline_ ? Mesh{vertices_, spline_->segments(), {}, {}} : Mesh();
  }

 private:
  /// Makes a new spline, whose nodes suit the bends that the loop has now.
  void lay_along(const Points& loop) {
    constexpr double least_area_px2 = 2;
    if (shapes::shoelace_area(loop) < least_area_px2) {
      spline_.reset();
      return;
    }
    spline_.emplace(loop, true, spacing_);
    nodes_ = spline_->fit(loop);
    as_laid_ = vertices_ = spline_->vertices(nodes_);
    shares_.resize(spline_->vertex_count());
    node_lengths_.setZero(spline_->node_count());
    for (int vertex = 0; vertex < spline_->vertex_count(); ++vertex) {
      shares_[vertex] = spline_->on_nodes({{vertex, spline_->length() / spline_->vertex_count()}});
      for (const auto& [node, length] : shares_[vertex]) {
        node_lengths_[node] += length;
      }
    }
  }

  void add_image_and_drag(const Drive& drive, double step, physics::NewtonSystem& system) const {
    const Points normals = shapes::loop_normals(vertices_);
    for (int vertex = 0; vertex < vertices_.cols(); ++vertex) {
      const Eigen::Vector3d force = drive.velocity(vertices_.col(vertex), normals.col(vertex), grid_);
      for (const auto& [node, length] : shares_[vertex]) {
        system.add_gradient(node, -length * force);
      }
    }
    for (int node = 0; node < nodes_.cols(); ++node) {
      system.add({{node, 1}}, Eigen::Vector3d::Zero(), node_lengths_[node] / step);
    }
  }

  shapes::Grid grid_;
  shapes::SplineSpacing spacing_;
  std::optional<shapes::Spline> spline_;
  Points nodes_;
  Points vertices_;
  Points as_laid_;
  /// For each vertex, how its stretch of the curve is shared among nodes.
  std::vector<shapes::Stencil> shares_;
  Eigen::VectorXd node_lengths_;
};

}  // namespace

std::unique_ptr<Outline> snake_outline(const shapes::Field& start, double detail_px) {
  return std::make_unique<SnakeOutline>(start, detail_px);
}

}  // namespace limber::tracking::segmentation
