#include "shapes/mesh/sheet.hpp"

#include <Eigen/Geometry>
#include <Eigen/SparseCholesky>
#include <complex>
#include <map>
#include <set>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/orientation.hpp"

namespace limber::shapes {
namespace {

using Complex = std::complex<double>;

/// Breadth first from `seed`, through all that is not yet marked.
std::vector<int> reached_from(int seed, const std::vector<std::vector<int>>& neighbours,
                              std::vector<bool>& marks) {
  std::vector<int> reached{seed};
  marks[seed] = true;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const int other : neighbours[reached[next]]) {
      if (!marks[other]) {
        marks[other] = true;
        reached.push_back(other);
      }
    }
  }
  return reached;
}

std::vector<std::vector<int>> adjoining(const std::vector<Triangle>& triangles) {
  std::vector<Segment> pairs;
  for (const Edge& edge : edges_of(triangles)) {
    if (!edge.on_border()) {
      pairs.push_back(edge.triangles);
    }
  }
  return neighbours_of(std::ssize(triangles), pairs);
}

Complex phase_of(Complex value) {
  return std::polar(1.0, std::arg(value));
}

/// Each triangle's sides in the plane, from each corner to the next, turned to fit a neighbour's.
std::vector<std::array<Complex, 3>> unfolded(const Mesh& surface) {
  std::vector<std::array<Complex, 3>> sides(surface.triangles.size());
  std::map<Segment, Complex> laid;
  const std::vector<int> order = pieces_of(surface.triangles).front();
  for (const int index : order) {
    const Triangle& corners = surface.triangles[index];
    const Eigen::Vector3d base = span_of({corners[0], corners[1]}, surface.vertices);
    const Eigen::Vector3d flank = span_of({corners[0], corners[2]}, surface.vertices);
    const Complex apex(flank.dot(base.normalized()), flank.cross(base.normalized()).norm());
    const std::array<Complex, 3> own{base.norm(), apex - base.norm(), -apex};
    Complex turn;
    for (int side = 0; side < 3; ++side) {
      if (const auto other = laid.find({corners[(side + 1) % 3], corners[side]}); other != laid.end()) {
        turn -= other->second * std::conj(own[side]);
      }
    }
    for (int side = 0; side < 3; ++side) {
      laid[{corners[side], corners[(side + 1) % 3]}] = sides[index][side] = phase_of(turn) * own[side];
    }
  }
  return sides;
}

}  // namespace

std::vector<std::vector<int>> pieces_of(const std::vector<Triangle>& triangles) {
  const std::vector<std::vector<int>> neighbours = adjoining(triangles);
  std::vector<bool> marks(triangles.size());
  std::vector<std::vector<int>> pieces;
  for (int seed = 0; seed < std::ssize(triangles); ++seed) {
    if (!marks[seed]) {
      pieces.push_back(reached_from(seed, neighbours, marks));
    }
  }
  std::ranges::stable_sort(pieces, std::greater(),
                           [](const std::vector<int>& piece) { return piece.size(); });
  return pieces;
}

Mesh with_triangles(const Mesh& surface, const std::vector<int>& kept) {
  Mesh part;
  part.vertices = surface.vertices;
  std::set<int> used;
  for (const int index : std::set(kept.begin(), kept.end())) {
    part.triangles.push_back(surface.triangles[index]);
    used.insert(part.triangles.back().begin(), part.triangles.back().end());
  }
  return with_vertices(part, {used.begin(), used.end()});
}

Mesh flattened(Mesh surface) {
  constexpr int iterations = 10;
  orient_surface(surface);
  std::vector<std::array<Complex, 3>> sides = unfolded(surface);
  const Eigen::Index count = surface.vertices.cols();
  std::vector<Eigen::Triplet<double>> entries{{0, 0, 1}};  // Holds one vertex at the origin.
  for (const Triangle& corners : surface.triangles) {
    for (int side = 0; side < 3; ++side) {
      const auto [from, to] = std::minmax(corners[side], corners[(side + 1) % 3]);
      entries.insert(entries.end(), {{from, from, 1}, {to, to, 1}, {to, from, -1}});
    }
  }
  Eigen::SparseMatrix<double> laplacian(count, count);
  laplacian.setFromTriplets(entries.begin(), entries.end());
  const Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver(laplacian);
  Eigen::MatrixXd places = Eigen::MatrixXd::Zero(count, 2);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    Eigen::MatrixXd pulls = Eigen::MatrixXd::Zero(count, 2);
    for (std::size_t index = 0; index < sides.size(); ++index) {
      const Triangle& corners = surface.triangles[index];
      Complex turn = iteration == 0 ? 1 : 0;
      for (int side = 0; side < 3; ++side) {
        const Eigen::RowVector2d span = places.row(corners[(side + 1) % 3]) - places.row(corners[side]);
        turn += Complex(span.x(), span.y()) * std::conj(sides[index][side]);
      }
      for (int side = 0; side < 3; ++side) {
        const Complex span = phase_of(turn) * sides[index][side];
        pulls.row(corners[side]) -= Eigen::RowVector2d(span.real(), span.imag());
        pulls.row(corners[(side + 1) % 3]) += Eigen::RowVector2d(span.real(), span.imag());
      }
    }
    places = solver.solve(pulls);
  }
  surface.vertices.topRows<2>() = places.transpose();
  surface.vertices.row(2).setZero();
  return surface;
}

Points with_lengths(Points points, const std::vector<Segment>& links, const std::vector<double>& lengths_m) {
  constexpr int sweeps = 100;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t index = 0; index < links.size(); ++index) {
      const Eigen::Vector3d span = span_of(links[index], points);
      const Eigen::Vector3d excess = (span - lengths_m[index] * span.normalized()) / 2;
      points.col(links[index][0]) += excess;
      points.col(links[index][1]) -= excess;
    }
  }
  return points;
}

std::vector<int> sweep_order(int vertex_count, const std::vector<Segment>& links) {
  const std::vector<std::vector<int>> neighbours = neighbours_of(vertex_count, links);
  std::vector<bool> marks(vertex_count);
  std::vector<int> order;
  for (int seed = 0; seed < vertex_count; ++seed) {
    if (std::vector<bool> tried = marks; !marks[seed]) {
      const int far_end = reached_from(seed, neighbours, tried).back();
      std::ranges::copy(reached_from(far_end, neighbours, marks), std::back_inserter(order));
    }
  }
  return order;
}

}  // namespace limber::shapes
