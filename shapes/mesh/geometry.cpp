#include "shapes/mesh/geometry.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <algorithm>
#include <map>

namespace limber::shapes {

std::vector<Edge> edges_of(const std::vector<Triangle>& triangles) {
  std::vector<Edge> edges;
  std::map<std::pair<int, int>, std::size_t> known;
  for (int index = 0; index < std::ssize(triangles); ++index) {
    const Triangle& triangle = triangles[index];
    for (int corner = 0; corner < 3; ++corner) {
      const int from = triangle[corner];
      const int to = triangle[(corner + 1) % 3];
      const auto [entry, is_new] = known.try_emplace(std::minmax(from, to), edges.size());
      if (is_new) {
        edges.push_back({.ends = {from, to}});
      }
      const int side = is_new ? 0 : 1;
      edges[entry->second].wings[side] = triangle[(corner + 2) % 3];
      edges[entry->second].triangles[side] = index;
    }
  }
  return edges;
}

bool is_whole(const Mesh& mesh) {
  const auto are_within = [&](const auto& elements) {
    return std::ranges::all_of(elements, [&](const auto& corners) {
      return std::ranges::min(corners) >= 0 && std::ranges::max(corners) < mesh.vertices.cols();
    });
  };
  return mesh.vertices.allFinite() && are_within(mesh.segments) && are_within(mesh.triangles) &&
         are_within(mesh.tetrahedra);
}

bool has_grown_from(const Mesh& mesh, const Mesh& first) {
  const auto begins_with = [](const auto& all, const auto& some) {
    return all.size() >= some.size() &&
           std::equal(some.begin(), some.end(), all.begin(), std::ranges::is_permutation);
  };
  return mesh.vertices.cols() >= first.vertices.cols() && begins_with(mesh.triangles, first.triangles) &&
         begins_with(mesh.segments, first.segments);
}

bool is_closed(const Mesh& mesh) {
  return !mesh.triangles.empty() && border_of(mesh.triangles).empty() && volume_of(mesh) > 0;
}

std::vector<Segment> border_of(const std::vector<Triangle>& triangles) {
  std::vector<Segment> border;
  for (const Edge& edge : edges_of(triangles)) {
    if (edge.on_border()) {
      border.push_back({edge.ends[1], edge.ends[0]});
    }
  }
  return border;
}

std::vector<Segment> links_of(const Mesh& mesh) {
  std::vector<Segment> links = mesh.segments;
  for (const Edge& edge : edges_of(mesh.triangles)) {
    links.push_back(edge.ends);
  }
  return links;
}

std::vector<Segment> chain(int vertex_count) {
  std::vector<Segment> segments;
  for (int i = 1; i < vertex_count; ++i) {
    segments.push_back({i - 1, i});
  }
  return segments;
}

std::vector<std::vector<int>> neighbours_of(Eigen::Index vertex_count, const std::vector<Segment>& links) {
  std::vector<std::vector<int>> neighbours(vertex_count);
  for (const auto& [a, b] : links) {
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
  return neighbours;
}

Mesh with_vertices(Mesh mesh, const std::vector<int>& order) {
  std::vector<int> numbers(mesh.vertices.cols(), -1);
  for (int place = 0; place < std::ssize(order); ++place) {
    numbers[order[place]] = place;
  }
  const auto renumber = [&](auto& elements) {
    for (auto& element : elements) {
      std::ranges::for_each(element, [&](int& corner) { corner = numbers[corner]; });
    }
    std::erase_if(elements, [](const auto& element) { return std::ranges::min(element) < 0; });
  };
  renumber(mesh.segments);
  renumber(mesh.triangles);
  renumber(mesh.tetrahedra);
  mesh.vertices = Points(mesh.vertices(Eigen::indexing::all, order));
  return mesh;
}

Eigen::VectorXd distances_along(const Points& polyline) {
  Eigen::VectorXd distances = Eigen::VectorXd::Zero(polyline.cols());
  for (int i = 1; i < polyline.cols(); ++i) {
    distances[i] = distances[i - 1] + (polyline.col(i) - polyline.col(i - 1)).norm();
  }
  return distances;
}

Points resample(const Points& polyline, int count) {
  const Eigen::VectorXd distance = distances_along(polyline);
  Points result(3, count);
  int end = 1;
  for (int i = 0; i < count; ++i) {
    const double wanted = distance[distance.size() - 1] * i / (count - 1);
    while (end + 1 < polyline.cols() && distance[end] < wanted) {
      ++end;
    }
    const double along = (wanted - distance[end - 1]) / std::max(distance[end] - distance[end - 1], 1e-12);
    result.col(i) = (1 - along) * polyline.col(end - 1) + along * polyline.col(end);
  }
  return result;
}

Eigen::Vector3d area_vector(const Triangle& triangle, const Points& points) {
  return span_of({triangle[0], triangle[1]}, points).cross(span_of({triangle[0], triangle[2]}, points)) / 2;
}

std::vector<int> nearest_columns(const Points& points, const Points& places) {
  std::vector<int> nearest(places.cols());
  for (int index = 0; index < places.cols(); ++index) {
    nearest[index] = nearest_column(points, places.col(index));
  }
  return nearest;
}

Points vertex_normals(const Mesh& mesh) {
  Points normals = Points::Zero(3, mesh.vertices.cols());
  for (const Triangle& triangle : mesh.triangles) {
    const Eigen::Vector3d normal = area_vector(triangle, mesh.vertices);
    for (const int corner : triangle) {
      normals.col(corner) += normal;
    }
  }
  for (auto normal : normals.colwise()) {
    normal.normalize();
  }
  return normals;
}

double mean_length(const std::vector<Segment>& segments, const Points& points) {
  double sum = 0;
  for (const Segment& segment : segments) {
    sum += span_of(segment, points).norm();
  }
  return segments.empty() ? 0 : sum / static_cast<double>(segments.size());
}

double length_of(const Mesh& curve) {
  return mean_length(curve.segments, curve.vertices) * static_cast<double>(curve.segments.size());
}

double area_of(const Mesh& surface) {
  double sum = 0;
  for (const Triangle& triangle : surface.triangles) {
    sum += area_vector(triangle, surface.vertices).norm();
  }
  return sum;
}

double volume_of(const Mesh& closed_surface) {
  double sum = 0;
  for (const Triangle& triangle : closed_surface.triangles) {
    sum += area_vector(triangle, closed_surface.vertices).dot(closed_surface.vertices.col(triangle[0])) / 3;
  }
  return sum;
}

Eigen::Matrix3d principal_axes(const Points& points) {
  const Eigen::Vector3d centre = points.rowwise().mean();
  Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
  for (const auto& point : points.colwise()) {
    scatter += (point - centre) * (point - centre).transpose();
  }
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  Eigen::Matrix3d axes = solver.computeDirect(scatter).eigenvectors().rowwise().reverse();
  axes.col(2) = axes.col(0).cross(axes.col(1));
  return axes;
}

Eigen::Matrix3d nearest_rotation(const Eigen::Matrix3d& matrix) {
  constexpr double well_conditioned = 0.05;
  if (matrix.determinant() > well_conditioned * std::pow(matrix.squaredNorm() / 3, 1.5)) {
    // Newton's iteration for the polar factor (Higham 1986) is several times faster than the SVD.
    Eigen::Matrix3d rotation = matrix / std::sqrt(matrix.squaredNorm() / 3);
    for (double change = 1; change > 1e-9;) {
      const Eigen::Matrix3d next = (rotation + rotation.inverse().transpose()) / 2;
      change = (next - rotation).squaredNorm();
      rotation = next;
    }
    return rotation;
  }
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(matrix, Eigen::ComputeFullU | Eigen::ComputeFullV);
  Eigen::Matrix3d left = svd.matrixU();
  if (left.determinant() * svd.matrixV().determinant() < 0) {
    left.col(2) *= -1;
  }
  return left * svd.matrixV().transpose();
}

Points to_points(const std::vector<Eigen::Vector3d>& list) {
  Points points(3, list.size());
  for (int i = 0; i < points.cols(); ++i) {
    points.col(i) = list[i];
  }
  return points;
}

}  // namespace limber::shapes
