#include "trackers/results/strain.hpp"

#include <Eigen/LU>

#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {

StrainField::StrainField(const Mesh& rest, const Points& vertices)
    : deformations_(vertices.cols(), Eigen::Matrix2d::Zero()) {
  std::vector<double> areas(vertices.cols());
  for (const Triangle& corners : rest.triangles) {
    const auto sides = [&](const Points& points) {
      return (Eigen::Matrix2d() << shapes::span_of({corners[0], corners[1]}, points).head<2>(),
              shapes::span_of({corners[0], corners[2]}, points).head<2>())
          .finished();
    };
    const double area = std::abs(sides(rest.vertices).determinant());
    for (int corner = 0; area > 0 && corner < 3; ++corner) {
      deformations_[corners[corner]] += area * sides(vertices) * sides(rest.vertices).inverse();
      areas[corners[corner]] += area;
    }
  }
  for (std::size_t vertex = 0; vertex < areas.size(); ++vertex) {
    deformations_[vertex] = areas[vertex] > 0 ? Eigen::Matrix2d(deformations_[vertex] / areas[vertex])
                                              : Eigen::Matrix2d::Identity();
  }
}

Eigen::Matrix2d StrainField::at(const shapes::Stencil& point) const {
  Eigen::Matrix2d deformation = Eigen::Matrix2d::Zero();
  for (const auto& [vertex, share] : point) {
    deformation += share * deformations_[vertex];
  }
  return (deformation.transpose() * deformation - Eigen::Matrix2d::Identity()) / 2;
}

}  // namespace limber::tracking
