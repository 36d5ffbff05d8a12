#include <Eigen/Geometry>
#include <functional>
#include <limber/error.hpp>

#include "core/numbers.hpp"
#include "shapes/level_set/zero_level.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/sheet.hpp"
#include "shapes/mesh/simplex_mesh.hpp"
#include "trackers/segment/outline.hpp"

namespace limber::tracking::segmentation {
namespace {

/// The connected surface that encloses the most.
Mesh largest_shell(const Mesh& surfaces) {
  const std::vector<std::vector<int>> shells = shapes::pieces_of(surfaces.triangles);
  const auto volume_of = [&](const std::vector<int>& shell) {
    double volume = 0;
    for (const int index : shell) {
      const Triangle& triangle = surfaces.triangles[index];
      volume += shapes::area_vector(triangle, surfaces.vertices).dot(surfaces.vertices.col(triangle[0]));
    }
    return volume;
  };
  return shells.empty() ? surfaces
                        : shapes::with_triangles(surfaces, std::ranges::max(shells, {}, volume_of));
}

/// A closed surface, and where its vertices would lie if it were smooth.
struct Membrane {
  Mesh mesh;
  std::function<Points(const Points&)> smoothed;
};

using MakeMembrane = Membrane (*)(const Mesh& surface);

/// Under tension each vertex tends to the middle of its neighbours (Cohen and Cohen 1993).
Membrane taut_membrane(const Mesh& surface) {
  return {surface, [triangles = surface.triangles](const Points& vertices) -> Points {
            Eigen::Matrix4Xd sums = Eigen::Matrix4Xd::Zero(4, vertices.cols());
            for (const auto& [a, b, c] : triangles) {
              sums.col(a) += vertices.col(b).homogeneous();
              sums.col(b) += vertices.col(c).homogeneous();
              sums.col(c) += vertices.col(a).homogeneous();
            }
            return sums.colwise().hnormalized();
          }};
}

Membrane simplex_membrane(const Mesh& surface) {
  const shapes::SimplexMesh simplex(surface);
  return {simplex.mesh, [simplex](const Points& vertices) -> Points {
            return (vertices + simplex.smoothed(vertices)) / 2;  // A whole step would overshoot.
          }};
}

/// A closed membrane. Whenever it has moved by a few triangles it is
/// meshed anew on a grid, which evens them out and removes folds (McInerney and Terzopoulos 1999).
class SurfaceOutline final : public Outline {
 public:
  SurfaceOutline(const shapes::Field& start, MakeMembrane make) : grid_(start.grid), make_membrane_(make) {
    adopt(shapes::isosurface(start));
  }

  Eigen::ArrayXd evolve(const Drive& drive) override {
    if (is_stale()) {
      remesh();
    }
    if (mesh_.triangles.empty()) {
      return {};
    }
    const Points before = mesh_.vertices;
    const int steps = drive.steps(edge_px_ * std::min(0.5, edge_px_ / (4 * drive.smoothness_px)));
    for (int step = 0; step < steps; ++step) {
      advance(drive, drive.duration() / steps);
    }
    return (mesh_.vertices - before).cwiseProduct(shapes::vertex_normals(mesh_)).colwise().sum();
  }

  [[nodiscard]] std::vector<shapes::CellRun> inside() const override {
    return shapes::runs_inside(mesh_, grid_);
  }
  [[nodiscard]] Mesh mesh() const override { return mesh_; }

 private:
  void adopt(const Mesh& surfaces) {
    Membrane membrane = make_membrane_(largest_shell(surfaces));
    mesh_ = std::move(membrane.mesh);
    smoothed_ = std::move(membrane.smoothed);
    as_meshed_ = mesh_.vertices;
    double squares = 0;
    for (const auto& [a, b, c] : mesh_.triangles) {
      squares += shapes::span_of({a, b}, as_meshed_).squaredNorm() +
                 shapes::span_of({b, c}, as_meshed_).squaredNorm() +
                 shapes::span_of({c, a}, as_meshed_).squaredNorm();
    }
    edge_px_ = std::sqrt(squares / std::max(3.0 * static_cast<double>(mesh_.triangles.size()), 1.0));
  }

  [[nodiscard]] bool is_stale() const {
    if (mesh_.triangles.empty()) {
      return false;
    }
    const Eigen::ArrayXd moves =
        (mesh_.vertices - as_meshed_).cwiseProduct(shapes::vertex_normals(mesh_)).colwise().sum();
    return !is_remeshed_ || moves.abs().maxCoeff() > 2 * edge_px_ || shapes::volume_of(mesh_) < 1;
  }

  void remesh() {
    constexpr double most_cells_on_surface = 6000;
    const double cell = std::max(1.0, std::sqrt(shapes::area_of(mesh_) / most_cells_on_surface));
    const Eigen::Vector3d corner = mesh_.vertices.rowwise().minCoeff().array().floor();
    mesh_.vertices.colwise() -= corner;
    const shapes::Grid lattice{(mesh_.vertices.rowwise().maxCoeff() / cell).array().cast<int>() + 2,
                               Eigen::Array3f::Constant(static_cast<float>(cell))};
    Mesh surfaces = shapes::isosurface(shapes::field_around(shapes::runs_inside(mesh_, lattice), lattice));
    surfaces.vertices.colwise() += corner;
    adopt(surfaces);
    is_remeshed_ = true;
  }

  /// The way from a vertex to its smoothed place measures the roughness by its normal part. The
  /// rest of it keeps the triangles even.
  void advance(const Drive& drive, double step) {
    Points& vertices = mesh_.vertices;
    const Points normals = shapes::vertex_normals(mesh_);
    const Points smooth = smoothed_(vertices);
    const double smoothing = step * drive.smoothness_px * 4 / square(edge_px_);
    for (int vertex = 0; vertex < vertices.cols(); ++vertex) {
      const Eigen::Vector3d normal = normals.col(vertex);
      const Eigen::Vector3d to_middle = smooth.col(vertex) - vertices.col(vertex);
      const Eigen::Vector3d across = to_middle.dot(normal) * normal;
      vertices.col(vertex) += step * drive.velocity(vertices.col(vertex), normal, grid_) +
                              smoothing * across + step / 4 * (to_middle - across);
    }
  }

  shapes::Grid grid_;
  MakeMembrane make_membrane_;
  Mesh mesh_;
  Points as_meshed_;
  std::function<Points(const Points&)> smoothed_;
  double edge_px_ = 0;
  bool is_remeshed_ = false;  ///< The first mesh has the stack's own cells, however fine or uneven.
};

}  // namespace

std::unique_ptr<Outline> surface_outline(const shapes::Field& start) {
  return std::make_unique<SurfaceOutline>(start, taut_membrane);
}

std::unique_ptr<Outline> simplex_outline(const shapes::Field& start) {
  if (start.grid.axes() == 2) {
    throw InputError("a simplex mesh is for a stack. For one picture, choose the snake or the level set.");
  }
  return std::make_unique<SurfaceOutline>(start, simplex_membrane);
}

}  // namespace limber::tracking::segmentation
