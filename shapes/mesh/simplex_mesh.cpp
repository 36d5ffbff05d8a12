#include "shapes/mesh/simplex_mesh.hpp"

#include <Eigen/Geometry>
#include <map>

#include "core/numbers.hpp"

namespace limber::shapes {
namespace {

struct Circumcircle {
  explicit Circumcircle(const Eigen::Matrix3d& corners) {
    const Eigen::Vector3d a = corners.col(1) - corners.col(0);
    const Eigen::Vector3d b = corners.col(2) - corners.col(0);
    const Eigen::Vector3d across = a.cross(b);
    const Eigen::Vector3d spoke =
        (a.squaredNorm() * b - b.squaredNorm() * a).cross(across) / (2 * across.squaredNorm() + 1e-300);
    centre = corners.col(0) + spoke;
    normal = across.normalized();
    radius = spoke.norm();
  }

  Eigen::Vector3d centre;
  Eigen::Vector3d normal;
  double radius;
};

}  // namespace

double simplex_angle(const Eigen::Vector3d& vertex, const Eigen::Matrix3d& neighbours) {
  const auto [centre, normal, radius] = Circumcircle(neighbours);
  return std::atan2(2 * radius * normal.dot(vertex - centre),
                    square(radius) - (vertex - centre).squaredNorm());
}

Eigen::Vector3d simplex_rise(const Eigen::Matrix3d& neighbours, const Eigen::Vector3d& weights,
                             double angle_rad) {
  const auto [centre, normal, radius] = Circumcircle(neighbours);
  const double room = std::max(square(radius) - (neighbours * weights - centre).squaredNorm(), 0.0);
  const double across = radius * std::cos(angle_rad);
  const double sine = std::sin(angle_rad);
  return room * sine / (across + std::sqrt(square(across) + room * square(sine)) + 1e-300) * normal;
}

SimplexMesh::SimplexMesh(const Mesh& surface) {
  const auto count = static_cast<int>(surface.triangles.size());
  std::map<Segment, int> left_of;
  mesh.vertices.resize(3, count);
  for (int index = 0; index < count; ++index) {
    const Triangle& corners = surface.triangles[index];
    mesh.vertices.col(index) = surface.vertices(Eigen::indexing::all, corners).rowwise().mean();
    for (int side = 0; side < 3; ++side) {
      left_of[{corners[side], corners[(side + 1) % 3]}] = index;
    }
  }
  neighbours.resize(count);
  for (int index = 0; index < count; ++index) {
    for (int side = 0; side < 3; ++side) {
      const auto other =
          left_of.find({surface.triangles[index][(side + 1) % 3], surface.triangles[index][side]});
      neighbours[index][side] = other != left_of.end() ? other->second : index;
    }
  }
  // The triangles round each vertex of the surface make a face.
  while (!left_of.empty()) {
    std::vector<int> face;
    for (auto spoke = left_of.begin(); spoke != left_of.end();) {
      const auto [ends, index] = *spoke;
      const Triangle& corners = surface.triangles[index];
      face.push_back(index);
      left_of.erase(spoke);
      spoke = left_of.find({ends[0], corners[0] + corners[1] + corners[2] - ends[0] - ends[1]});
    }
    for (std::size_t corner = 2; corner < face.size(); ++corner) {
      mesh.triangles.push_back({face[0], face[corner - 1], face[corner]});
    }
  }
}

Points SimplexMesh::smoothed(const Points& vertices) const {
  constexpr double steepest_rad = 1;  // Beyond it lies a fold, which must not spread.
  Eigen::VectorXd angles(vertices.cols());
  for (int vertex = 0; vertex < angles.size(); ++vertex) {
    angles[vertex] =
        std::clamp(simplex_angle(vertices.col(vertex), vertices(Eigen::indexing::all, neighbours[vertex])),
                   -steepest_rad, steepest_rad);
  }
  const Eigen::Vector3d even = Eigen::Vector3d::Constant(1.0 / 3);
  Points places(3, vertices.cols());
  for (int vertex = 0; vertex < angles.size(); ++vertex) {
    const Eigen::Matrix3d round = vertices(Eigen::indexing::all, neighbours[vertex]);
    places.col(vertex) =
        round * even + simplex_rise(round, even, (angles(neighbours[vertex]).sum() + angles[vertex]) / 4);
  }
  return places;
}

}  // namespace limber::shapes
