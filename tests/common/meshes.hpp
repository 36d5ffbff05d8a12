#pragma once

#include <algorithm>
#include <map>
#include <numbers>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/remesh.hpp"
#include "tests/rooms.hpp"

namespace limber::test {

using std::numbers::pi;

inline Points moved(Points points, const Eigen::Matrix3d& linear, const Eigen::Vector3d& shift) {
  for (auto point : points.colwise()) {
    point = linear * point + shift;
  }
  return points;
}

inline Mesh moved(Mesh mesh, const Eigen::Matrix3d& linear, const Eigen::Vector3d& shift) {
  mesh.vertices = moved(mesh.vertices, linear, shift);
  return mesh;
}

inline double largest_distance(const Points& a, const Points& b) {
  return (a - b).colwise().norm().maxCoeff<Eigen::PropagateNaN>();
}

/// From the origin along x.
inline Mesh straight_rope(int vertex_count, double length_m) {
  Mesh rope;
  rope.vertices = Points::Zero(3, vertex_count);
  for (int i = 0; i < vertex_count; ++i) {
    rope.vertices(0, i) = length_m * i / (vertex_count - 1);
  }
  rope.segments = chain(vertex_count);
  return rope;
}

/// About the origin, from x towards y.
inline Points circle(double radius, int count) {
  Points points(3, count);
  for (int i = 0; i < count; ++i) {
    points.col(i) = radius * Eigen::Vector3d(std::cos(2 * pi * i / count), std::sin(2 * pi * i / count), 0);
  }
  return points;
}

/// From the origin along x and y, facing z. Vertex (i, j) has the number `i * count_y + j`.
inline Mesh flat_sheet(int count_x, int count_y, double spacing_m) {
  Mesh sheet;
  sheet.vertices.resize(3, count_x * count_y);
  for (int i = 0; i < count_x; ++i) {
    for (int j = 0; j < count_y; ++j) {
      const int here = i * count_y + j;
      sheet.vertices.col(here) = Eigen::Vector3d(i * spacing_m, j * spacing_m, 0);
      if (i > 0 && j > 0) {
        sheet.triangles.push_back({here, here - count_y, here - count_y - 1});
        sheet.triangles.push_back({here, here - count_y - 1, here - 1});
      }
    }
  }
  return sheet;
}

/// Twelve triangles about the origin.
inline Mesh box(double length, double width, double height) {
  Mesh mesh;
  mesh.vertices.resize(3, 8);
  for (int i = 0; i < 8; ++i) {
    mesh.vertices.col(i) =
        Eigen::Vector3d(length * ((i & 1) - 0.5), width * ((i >> 1 & 1) - 0.5), height * ((i >> 2) - 0.5));
  }
  mesh.triangles = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                    {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
  return mesh;
}

/// About the origin: a cube with `fineness` steps along each edge, a power of two, blown up.
inline Mesh ball(double radius, int fineness = 8) {
  Mesh mesh = subdivide(box(1, 1, 1), 1.01 / fineness);
  for (auto vertex : mesh.vertices.colwise()) {
    vertex *= radius / vertex.norm();
  }
  return mesh;
}

/// Whether every edge is walked as often one way as the other: there is no hole and no flipped triangle.
inline bool is_watertight(const Mesh& surface) {
  std::map<Segment, int> balance;
  for (const auto& [a, b, c] : surface.triangles) {
    for (const auto& [from, to] : {Segment{a, b}, Segment{b, c}, Segment{c, a}}) {
      ++balance[{from, to}];
      --balance[{to, from}];
    }
  }
  return !balance.empty() && std::ranges::all_of(balance, [](const auto& edge) { return edge.second == 0; });
}

}  // namespace limber::test
