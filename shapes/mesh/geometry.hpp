#pragma once

#include <limber/shapes/mesh.hpp>
#include <vector>

namespace limber::shapes {

/// An edge of a triangle mesh, with the third corner of the triangle on each side.
struct Edge {
  Segment ends{};
  std::array<int, 2> wings{-1, -1};      ///< The second is -1 on a border.
  std::array<int, 2> triangles{-1, -1};  ///< Likewise.

  [[nodiscard]] bool on_border() const { return wings[1] < 0; }
};

[[nodiscard]] std::vector<Edge> edges_of(const std::vector<Triangle>& triangles);

/// Whether its vertices are finite, and its elements name only those.
[[nodiscard]] bool is_whole(const Mesh& mesh);

/// Whether it begins with the vertices and elements of `first`, wherever those are now.
[[nodiscard]] bool has_grown_from(const Mesh& mesh, const Mesh& first);

/// Whether it is a surface with no border, whose triangles face outwards.
[[nodiscard]] bool is_closed(const Mesh& mesh);

/// The edges that only one triangle has, each against the direction of that triangle.
[[nodiscard]] std::vector<Segment> border_of(const std::vector<Triangle>& triangles);

/// The segments of a curve, or the edges of a surface.
[[nodiscard]] std::vector<Segment> links_of(const Mesh& mesh);

/// The segments that join `vertex_count` vertices in order.
[[nodiscard]] std::vector<Segment> chain(int vertex_count);

/// For each vertex, those that `links` join it to.
[[nodiscard]] std::vector<std::vector<int>> neighbours_of(Eigen::Index vertex_count,
                                                          const std::vector<Segment>& links);

/// The mesh of these vertices, in this order. An element that has any other is left out.
[[nodiscard]] Mesh with_vertices(Mesh mesh, const std::vector<int>& order);

/// How far along a polyline each of its points lies.
[[nodiscard]] Eigen::VectorXd distances_along(const Points& polyline);

/// `count` points spaced evenly along a polyline, from end to end.
[[nodiscard]] Points resample(const Points& polyline, int count);

[[nodiscard]] inline Eigen::Vector3d span_of(const Segment& segment, const Points& points) {
  return points.col(segment[1]) - points.col(segment[0]);
}

/// How far, in radii, the square end of a tube sticks out beyond its centre for an eye at the origin.
[[nodiscard]] inline double cap_overhang(const Eigen::Vector3d& axis, const Eigen::Vector3d& tip) {
  return std::abs(axis.normalized().dot(tip.normalized()));
}

/// The triangle's normal times its area.
[[nodiscard]] Eigen::Vector3d area_vector(const Triangle& triangle, const Points& points);

/// Unit normals at the vertices of a surface.
[[nodiscard]] Points vertex_normals(const Mesh& mesh);

[[nodiscard]] double mean_length(const std::vector<Segment>& segments, const Points& points);
[[nodiscard]] double length_of(const Mesh& curve);
[[nodiscard]] double area_of(const Mesh& surface);
[[nodiscard]] double volume_of(const Mesh& closed_surface);

/// Of the box around points or pixels, along the axes.
template <typename Columns>
[[nodiscard]] double diagonal_of(const Eigen::MatrixBase<Columns>& points) {
  return (points.rowwise().maxCoeff() - points.rowwise().minCoeff()).norm();
}

/// The one of some points or pixels that is nearest to a place.
template <typename Columns, typename Place>
[[nodiscard]] int nearest_column(const Eigen::MatrixBase<Columns>& points,
                                 const Eigen::MatrixBase<Place>& place) {
  int nearest = 0;
  (points.colwise() - place).colwise().squaredNorm().minCoeff(&nearest);
  return nearest;
}

/// The same for each of `places`.
[[nodiscard]] std::vector<int> nearest_columns(const Points& points, const Points& places);

/// Between points and their partners.
[[nodiscard]] inline double mean_distance(const Points& points, const Points& partners) {
  return (points - partners).colwise().norm().mean();
}

/// The directions in which points spread, as the columns of a rotation, widest first.
[[nodiscard]] Eigen::Matrix3d principal_axes(const Points& points);

/// How far points spread along the second of those.
[[nodiscard]] inline double width_of(const Points& points) {
  const Eigen::RowVectorXd across = principal_axes(points).col(1).transpose().lazyProduct(points);
  return across.maxCoeff() - across.minCoeff();
}

/// The rotation nearest to a matrix, also when that one mirrors or flattens.
[[nodiscard]] Eigen::Matrix3d nearest_rotation(const Eigen::Matrix3d& matrix);

[[nodiscard]] Points to_points(const std::vector<Eigen::Vector3d>& list);

}  // namespace limber::shapes
