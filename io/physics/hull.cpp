#include "io/physics/hull.hpp"

#include <libqhull_r/libqhull_r.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <memory>

#include "shapes/mesh/geometry.hpp"

namespace limber::io {
namespace {

/// About their mean and along their principal axes, at a size of about 1.
Points standardised(const Points& points) {
  const Points local =
      shapes::principal_axes(points).transpose().lazyProduct(points.colwise() - points.rowwise().mean());
  return local / std::max(local.cwiseAbs().maxCoeff(), 1e-300);
}

/// No four of the points may lie in a plane.
std::vector<Triangle> hull_in_general_position(Points points) {
  if (points.cols() == 3) {
    return {{0, 1, 2}, {0, 2, 1}};
  }
  const auto release = [](qhT* hull) {
    int blocks = 0;
    int bytes = 0;
    qh_freeqhull(hull, False);
    qh_memfreeshort(hull, &blocks, &bytes);
  };
  qhT state;
  qh_zero(&state, stderr);
  const std::unique_ptr<qhT, decltype(release)> hull(&state, release);
  std::string command = "qhull Qt Pp";
  std::vector<Triangle> faces;
  if (qh_new_qhull(&state, 3, static_cast<int>(points.cols()), points.data(), False, command.data(), nullptr,
                   stderr) != 0) {
    return faces;
  }
  for (const facetT* facet = state.facet_list; facet->next != nullptr; facet = facet->next) {
    Triangle& face = faces.emplace_back();
    for (int corner = 0; corner < 3; ++corner) {
      face[corner] = qh_pointid(&state, SETelemt_(facet->vertices, corner, vertexT)->point);
    }
    if (shapes::area_vector(face, points).dot(Eigen::Vector3d(facet->normal)) < 0) {
      std::swap(face[1], face[2]);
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
    const auto side = [&](int k) {
      return shapes::span_of({face[k], face[(k + 1) % 3]}, lifted).squaredNorm();
    };
    return -shapes::area_vector(face, lifted).z() <= thinnest * std::max({side(0), side(1), side(2)});
  });
  return faces;
}

}  // namespace limber::io
