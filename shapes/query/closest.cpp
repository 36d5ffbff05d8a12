#include "shapes/query/closest.hpp"

#include <limits>

#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {

using Eigen::Vector3d;

Vector3d barycentric(const Vector3d& point, const Triangle& triangle, const Points& vertices) {
  const Vector3d u = span_of({triangle[0], triangle[1]}, vertices);
  const Vector3d v = span_of({triangle[0], triangle[2]}, vertices);
  const Vector3d offset = point - vertices.col(triangle[0]);
  const double determinant = u.dot(u) * v.dot(v) - u.dot(v) * u.dot(v);
  if (determinant <= 1e-12 * u.dot(u) * v.dot(v)) {
    return {-1, 1, 1};  // A triangle with no area has no inside.
  }
  const double s = (v.dot(v) * offset.dot(u) - u.dot(v) * offset.dot(v)) / determinant;
  const double t = (u.dot(u) * offset.dot(v) - u.dot(v) * offset.dot(u)) / determinant;
  return {1 - s - t, s, t};
}

Vector3d closest_on_triangle(const Vector3d& point, const Triangle& triangle, const Points& vertices) {
  Vector3d best = barycentric(point, triangle, vertices);
  if (best.minCoeff() >= 0) {
    return best;
  }
  double least = std::numeric_limits<double>::infinity();
  for (int corner = 0; corner < 3; ++corner) {
    const int next = (corner + 1) % 3;
    const Vector3d from = vertices.col(triangle[corner]);
    const Vector3d to = vertices.col(triangle[next]);
    const double along = closest_on_segment(point, from, to);
    if (const double distance = (from + along * (to - from) - point).squaredNorm(); distance < least) {
      least = distance;
      best.setZero();
      best[corner] = 1 - along;
      best[next] = along;
    }
  }
  return best;
}

Gap gap_to(const Vector3d& point, const Triangle& triangle, const Vector3d& weights, const Points& vertices,
           const Points& normals) {
  const Stencil nearest = point_on(triangle, weights);
  const Vector3d away = point - nearest.of(vertices);
  // At an edge the triangle's own normal may point either way.
  const bool is_on_face = weights.minCoeff() > 0 || away.norm() < 1e-12;
  const Vector3d out = is_on_face ? area_vector(triangle, vertices) : nearest.of(normals);
  const double side = away.dot(out) < 0 ? -1 : 1;
  return {side * away.norm(), (is_on_face ? out : side * away).normalized()};
}

std::pair<double, double> closest_between(const Segment& first, const Segment& second,
                                          const Points& vertices) {
  const Vector3d a0 = vertices.col(first[0]);
  const Vector3d b0 = vertices.col(second[0]);
  const Vector3d a = span_of(first, vertices);
  const Vector3d b = span_of(second, vertices);
  const double determinant = a.dot(a) * b.dot(b) - a.dot(b) * a.dot(b);
  const double on_lines =
      determinant > 0 ? (b.dot(b) * a.dot(b0 - a0) - a.dot(b) * b.dot(b0 - a0)) / determinant : 0.5;
  const double t = closest_on_segment<Vector3d>(a0 + std::clamp(on_lines, 0.0, 1.0) * a, b0, b0 + b);
  return {closest_on_segment<Vector3d>(b0 + t * b, a0, a0 + a), t};
}

MeshPoint closest_on_mesh(const Vector3d& point, const Mesh& mesh) {
  MeshPoint best;
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](int element, const Stencil& at) {
    if (const double distance = (at.of(mesh.vertices) - point).squaredNorm(); distance < least) {
      least = distance;
      best = {element, at};
    }
  };
  for (int i = 0; i < std::ssize(mesh.segments); ++i) {
    const auto [from, to] = mesh.segments[i];
    consider(i, point_on(mesh.segments[i], closest_on_segment<Vector3d>(point, mesh.vertices.col(from),
                                                                        mesh.vertices.col(to))));
  }
  for (int i = 0; i < std::ssize(mesh.triangles); ++i) {
    consider(i, point_on(mesh.triangles[i], closest_on_triangle(point, mesh.triangles[i], mesh.vertices)));
  }
  return best;
}

}  // namespace limber::shapes
