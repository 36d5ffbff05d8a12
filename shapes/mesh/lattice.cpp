#include "shapes/mesh/lattice.hpp"

#include <Eigen/Geometry>
#include <limits>
#include <map>
#include <numbers>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/orientation.hpp"
#include "shapes/query/closest.hpp"

namespace limber::shapes {
namespace {

using Eigen::Array3d;
using Eigen::Vector3d;
using Index3 = std::array<int, 3>;

constexpr int samples_per_side = 3;
// A cell that the surface barely enters still needs some stiffness, or its far nodes would flap.
constexpr double least_fill = 0.15;

Index3 cell_of(const Vector3d& grid_point) {
  return {static_cast<int>(grid_point.x()), static_cast<int>(grid_point.y()),
          static_cast<int>(grid_point.z())};
}

/// The filled share of every cell that a surface, given in grid coordinates, touches or encloses.
std::map<Index3, double> filled_cells(const Points& vertices, const std::vector<Triangle>& triangles) {
  std::map<Index3, double> cells;
  for (const auto& vertex : vertices.colwise()) {
    cells[cell_of(vertex)] = 0;
  }
  // Where rays along z cross the surface. Their odd offsets keep them off the edges of regular meshes.
  std::map<std::pair<int, int>, std::vector<double>> crossings;
  const auto ray_at = [](int i, int j) -> Vector3d {
    return Vector3d(i + 0.5013, j + 0.4971, 0) / samples_per_side;
  };
  Points flat = vertices;
  flat.row(2).setZero();
  for (const Triangle& triangle : triangles) {
    Eigen::AlignedBox3d box;
    for (const int corner : triangle) {
      box.extend(Vector3d(flat.col(corner) * samples_per_side));
    }
    for (int i = cell_of(box.min())[0]; i <= cell_of(box.max())[0]; ++i) {
      for (int j = cell_of(box.min())[1]; j <= cell_of(box.max())[1]; ++j) {
        if (const Vector3d weights = barycentric(ray_at(i, j), triangle, flat); weights.minCoeff() >= 0) {
          crossings[{i, j}].push_back(point_on(triangle, weights).of(vertices).z());
        }
      }
    }
  }
  for (auto& [ray, depths] : crossings) {
    std::ranges::sort(depths);
    for (std::size_t entry = 0; entry + 1 < depths.size(); entry += 2) {
      for (auto z = static_cast<int>(depths[entry]); z < depths[entry + 1]; ++z) {
        const double inside = std::min(depths[entry + 1], z + 1.0) - std::max(depths[entry], z + 0.0);
        cells[{ray.first / samples_per_side, ray.second / samples_per_side, z}] +=
            inside / (samples_per_side * samples_per_side);
      }
    }
  }
  return cells;
}

Index3 corner_of(const Index3& cell, int bits) {
  return {cell[0] + (bits & 1), cell[1] + ((bits >> 1) & 1), cell[2] + ((bits >> 2) & 1)};
}

std::map<Index3, int> number_nodes(const std::map<Index3, double>& cells) {
  std::map<Index3, int> nodes;
  for (const auto& [cell, fill] : cells) {
    for (int bits = 0; bits < 8; ++bits) {
      nodes[corner_of(cell, bits)] = 0;
    }
  }
  int count = 0;
  for (auto& [corner, number] : nodes) {
    number = count++;
  }
  return nodes;
}

/// Five tetrahedra to a cell, mirrored in every other cell so that their faces meet.
std::array<Tetrahedron, 5> split(const Index3& cell, const std::map<Index3, int>& nodes) {
  std::array<Tetrahedron, 5> parts{{{1, 2, 4, 7}, {0, 1, 2, 4}, {3, 2, 1, 7}, {5, 1, 4, 7}, {6, 4, 2, 7}}};
  const int mirror = (cell[0] + cell[1] + cell[2]) % 2;
  for (Tetrahedron& part : parts) {
    for (int& corner : part) {
      corner = nodes.at(corner_of(cell, corner ^ mirror));
    }
  }
  return parts;
}

}  // namespace

Stencil embed(const Vector3d& point, std::span<const Tetrahedron> tetrahedra, const Points& nodes) {
  Stencil best;
  double deepest = -std::numeric_limits<double>::infinity();
  for (const auto& [a, b, c, d] : tetrahedra) {
    Eigen::Matrix3d edges;
    edges << span_of({a, b}, nodes), span_of({a, c}, nodes), span_of({a, d}, nodes);
    const Vector3d weights = edges.inverse() * (point - nodes.col(a));
    if (const double depth = std::min(weights.minCoeff(), 1 - weights.sum()); depth > deepest) {
      deepest = depth;
      best = {{a, 1 - weights.sum()}, {b, weights[0]}, {c, weights[1]}, {d, weights[2]}};
    }
  }
  return best;
}

Eigen::Matrix3d tight_axes(const Points& points) {
  const auto sides = [&](const Eigen::Matrix3d& axes) -> Array3d {
    const Points local = axes.transpose().lazyProduct(points);
    return local.rowwise().maxCoeff() - local.rowwise().minCoeff();
  };
  Eigen::Matrix3d best = principal_axes(points);
  double least = sides(best).prod();
  for (int sweep = 0; sweep < 9; ++sweep) {
    const Eigen::Matrix3d start = best;
    for (int degrees = -45; degrees < 45; degrees += 3) {
      const Eigen::Matrix3d turned =
          start * Eigen::AngleAxisd(degrees * std::numbers::pi / 180, Vector3d::Unit(sweep % 3)).matrix();
      if (const double volume = sides(turned).prod(); volume < least) {
        least = volume;
        best = turned;
      }
    }
  }
  const Array3d side = sides(best);
  Index3 order{0, 1, 2};
  std::ranges::sort(order, [&](int a, int b) { return side[a] > side[b]; });
  Eigen::Matrix3d axes;
  axes << best.col(order[0]), best.col(order[1]), best.col(order[0]).cross(best.col(order[1]));
  return axes;
}

Lattice enclose(const Mesh& surface, int most_nodes) {
  const Eigen::Matrix3d axes = tight_axes(surface.vertices);
  const Points local = axes.transpose().lazyProduct(surface.vertices);
  const Array3d extent = local.rowwise().maxCoeff() - local.rowwise().minCoeff();
  const double margin = 1e-3 * extent.maxCoeff();
  const Vector3d origin = local.rowwise().minCoeff().array() - margin;
  const Array3d size = extent + 2 * margin;

  for (double spacing = std::cbrt(size.prod() / (4 * most_nodes));; spacing *= 1.04) {
    const Array3d cell_size = size / (size / spacing).round().max(1);
    const Points in_grid = (local.colwise() - origin).array().colwise() / cell_size;
    const auto cells = filled_cells(in_grid, surface.triangles);
    const auto nodes = number_nodes(cells);
    if (std::ssize(nodes) > most_nodes) {
      continue;
    }
    Lattice lattice;
    lattice.spacing_m = std::cbrt(cell_size.prod());
    lattice.nodes.resize(3, std::ssize(nodes));
    for (const auto& [corner, number] : nodes) {
      lattice.nodes.col(number) =
          axes * (origin + (Array3d(corner[0], corner[1], corner[2]) * cell_size).matrix());
    }
    for (const auto& [cell, fill] : cells) {
      for (const Tetrahedron& part : split(cell, nodes)) {
        lattice.tetrahedra.push_back(part);
        lattice.fill.push_back(std::clamp(fill, least_fill, 1.0));
      }
    }
    for (int vertex = 0; vertex < in_grid.cols(); ++vertex) {
      lattice.embedding.push_back(
          embed(surface.vertices.col(vertex), split(cell_of(in_grid.col(vertex)), nodes), lattice.nodes));
    }
    return lattice;
  }
}

Mesh block_of(const Vector3d& corner, const Vector3d& size, const Index3& cells) {
  std::map<Index3, double> filled;
  for (int i = 0; i < cells[0] * cells[1] * cells[2]; ++i) {
    filled[{i / cells[2] / cells[1], i / cells[2] % cells[1], i % cells[2]}] = 1;
  }
  const auto nodes = number_nodes(filled);
  const auto as_array = [](const Index3& index) { return Array3d(index[0], index[1], index[2]); };
  Mesh block;
  block.vertices.resize(3, std::ssize(nodes));
  for (const auto& [place, number] : nodes) {
    block.vertices.col(number) = corner.array() + size.array() * as_array(place) / as_array(cells);
  }
  for (const auto& [cell, fill] : filled) {
    std::ranges::copy(split(cell, nodes), std::back_inserter(block.tetrahedra));
  }
  orient_volume(block);
  return block;
}

}  // namespace limber::shapes
