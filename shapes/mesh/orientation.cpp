#include "shapes/mesh/orientation.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <span>
#include <utility>

#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {
namespace {

/// A side of a cell, and whose it is. Its corners are sorted, so that the cells that share it agree on them.
template <std::size_t size>
struct Side {
  std::array<int, size> corners;
  int cell = 0;
  int place = 0;
};

/// Calls `use` with each group of sides that coincide.
template <std::size_t size, class Use>
void for_each_shared(std::vector<Side<size>> sides, const Use& use) {
  for (Side<size>& side : sides) {
    std::ranges::sort(side.corners);
  }
  std::ranges::sort(sides, {}, &Side<size>::corners);
  for (auto first = sides.begin(); first != sides.end();) {
    const auto last =
        std::find_if(first, sides.end(), [&](const auto& side) { return side.corners != first->corners; });
    use(std::span(first, last));
    first = last;
  }
}

struct Neighbour {
  int triangle = -1;
  bool disagrees = false;
};

/// For each edge of each triangle, the one other triangle there. An edge of three or more joins none.
std::vector<std::array<Neighbour, 3>> find_neighbours(const std::vector<Triangle>& triangles) {
  std::vector<Side<2>> edges;
  for (int i = 0; i < std::ssize(triangles); ++i) {
    for (int place = 0; place < 3; ++place) {
      edges.push_back({{triangles[i][place], triangles[i][(place + 1) % 3]}, i, place});
    }
  }
  std::vector<std::array<Neighbour, 3>> neighbours(triangles.size());
  for_each_shared(std::move(edges), [&](std::span<const Side<2>> shared) {
    if (shared.size() == 2) {
      const Side<2>& a = shared[0];
      const Side<2>& b = shared[1];
      const bool same_direction = triangles[a.cell][a.place] == triangles[b.cell][b.place];
      neighbours[a.cell][a.place] = {b.cell, same_direction};
      neighbours[b.cell][b.place] = {a.cell, same_direction};
    }
  });
  return neighbours;
}

/// The triangles that hang together with `seed`. Each gets a sign: -1 if it turns against the seed, else 1.
std::vector<int> grow_patch(int seed, const std::vector<std::array<Neighbour, 3>>& neighbours,
                            std::vector<int>& signs) {
  std::vector<int> patch{seed};
  signs[seed] = 1;
  for (std::size_t next = 0; next < patch.size(); ++next) {
    const int triangle = patch[next];
    for (const Neighbour& neighbour : neighbours[triangle]) {
      if (neighbour.triangle >= 0 && signs[neighbour.triangle] == 0) {
        signs[neighbour.triangle] = neighbour.disagrees ? -signs[triangle] : signs[triangle];
        patch.push_back(neighbour.triangle);
      }
    }
  }
  return patch;
}

/// The sign of the triangles of a patch that turn the right way.
int right_sign(const Mesh& mesh, const std::vector<int>& patch, const std::vector<int>& signs) {
  // The area vectors of a closed surface cancel. The allowance is for the small holes that scans have.
  constexpr double largest_hole_share = 0.05;

  const Eigen::Vector3d origin = mesh.vertices.col(mesh.triangles[patch[0]][0]);
  Eigen::Vector3d hole = Eigen::Vector3d::Zero();
  double area = 0;
  double volume = 0;
  int majority = 0;
  for (const int triangle : patch) {
    const Eigen::Vector3d facing = signs[triangle] * area_vector(mesh.triangles[triangle], mesh.vertices);
    hole += facing;
    area += facing.norm();
    volume += facing.dot(mesh.vertices.col(mesh.triangles[triangle][0]) - origin);
    majority += signs[triangle];
  }
  const bool closed = hole.norm() < largest_hole_share * area;
  return (closed ? volume : majority) >= 0 ? 1 : -1;
}

/// The face opposite a corner, anticlockwise from outside if the volume is positive.
Triangle face_of(const Tetrahedron& tetrahedron, int opposite) {
  constexpr std::array<Triangle, 4> faces{{{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}};
  const auto [a, b, c] = faces[opposite];
  return {tetrahedron[a], tetrahedron[b], tetrahedron[c]};
}

std::vector<Triangle> boundary_of(const std::vector<Tetrahedron>& tetrahedra) {
  std::vector<Side<3>> faces;
  for (int i = 0; i < std::ssize(tetrahedra); ++i) {
    for (int place = 0; place < 4; ++place) {
      faces.push_back({face_of(tetrahedra[i], place), i, place});
    }
  }
  std::vector<Triangle> boundary;
  for_each_shared(std::move(faces), [&](std::span<const Side<3>> shared) {
    if (shared.size() == 1) {
      boundary.push_back(face_of(tetrahedra[shared[0].cell], shared[0].place));
    }
  });
  return boundary;
}

}  // namespace

void orient_surface(Mesh& mesh) {
  const auto neighbours = find_neighbours(mesh.triangles);
  std::vector<int> signs(mesh.triangles.size(), 0);
  for (int seed = 0; seed < std::ssize(signs); ++seed) {
    if (signs[seed] != 0) {
      continue;
    }
    const std::vector<int> patch = grow_patch(seed, neighbours, signs);
    const int right = right_sign(mesh, patch, signs);
    for (const int triangle : patch) {
      if (signs[triangle] != right) {
        std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
      }
    }
  }
}

void orient_volume(Mesh& mesh) {
  for (Tetrahedron& tetrahedron : mesh.tetrahedra) {
    const auto [a, b, c, d] = tetrahedron;
    if (area_vector({a, b, c}, mesh.vertices).dot(span_of({a, d}, mesh.vertices)) < 0) {
      std::swap(tetrahedron[2], tetrahedron[3]);
    }
  }
  mesh.triangles = boundary_of(mesh.tetrahedra);
}

}  // namespace limber::shapes
