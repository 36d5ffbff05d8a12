#include "shapes/mesh/hull.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <set>

#include "shapes/mesh/geometry.hpp"

namespace limber {
namespace {

/// About their mean and along their principal axes, at a size of about 1.
Points standardised(const Points& points) {
  const Points local =
      principal_axes(points).transpose().lazyProduct(points.colwise() - points.rowwise().mean());
  return local / std::max(local.cwiseAbs().maxCoeff(), 1e-300);
}

/// Adds the points one by one. No four may lie in a plane.
std::vector<Triangle> hull_in_general_position(const Points& points) {
  const auto sees = [&](int point, const Triangle& face) {
    return area_vector(face, points).dot(span_of({face[0], point}, points)) > 0;
  };
  std::vector<Triangle> faces{{0, 1, 2}, {0, 2, 1}};
  for (int point = 3; point < points.cols(); ++point) {
    std::set<Segment> opened;
    std::erase_if(faces, [&](const Triangle& face) {
      if (!sees(point, face)) {
        return false;
      }
      opened.insert({{face[0], face[1]}, {face[1], face[2]}, {face[2], face[0]}});
      return true;
    });
    for (const auto& [from, to] : opened) {
      if (!opened.contains({to, from})) {
        faces.push_back({from, to, point});
      }
    }
  }
  return faces;
}

/// Markers often lie on a grid, in which every choice of diagonal ties.
Points joggled(Points points) {
  for (int i = 0; i < points.size(); ++i) {
    points(i) += 1e-5 * std::sin(1.0 + static_cast<double>(i) * i);
  }
  return points;
}

}  // namespace

std::vector<Triangle> convex_hull(const Points& points) {
  if (points.cols() < 4 || standardised(points).row(2).cwiseAbs().maxCoeff() < 1e-2) {
    return {};
  }
  return hull_in_general_position(joggled(standardised(points)));
}

std::vector<Triangle> sheet_through(const Points& points) {
  constexpr double thinnest = 0.04;  // Area over the square of the longest side.
  if (points.cols() < 3) {
    return {};
  }
  Points lifted = standardised(points);
  lifted.row(2) = lifted.topRows<2>().colwise().squaredNorm();
  std::vector<Triangle> faces = hull_in_general_position(joggled(lifted));
  lifted.row(2).setZero();
  std::erase_if(faces, [&](const Triangle& face) {
    const auto side = [&](int k) { return span_of({face[k], face[(k + 1) % 3]}, lifted).squaredNorm(); };
    return -area_vector(face, lifted).z() <= thinnest * std::max({side(0), side(1), side(2)});
  });
  return faces;
}

}  // namespace limber
