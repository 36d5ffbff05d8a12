#include "shapes/parametric/solids.hpp"

#include <fmt/core.h>

#include <map>

#include "core/numbers.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/parametric/fitting.hpp"

namespace limber::shapes {
namespace {

using Eigen::Array3d;
using Eigen::MatrixXd;
using Eigen::Vector3d;
using Eigen::VectorXd;

/// The box round a surface along its principal axes. Its z is the longest.
struct Hull {
  Eigen::Matrix3d axes;
  Vector3d centre;
  Array3d half;

  explicit Hull(const Points& points) {
    const Eigen::Matrix3d widest_first = principal_axes(points);
    axes << widest_first.col(1), widest_first.col(2), widest_first.col(0);
    const Points along = axes.transpose().lazyProduct(points);
    centre = axes * (along.rowwise().maxCoeff() + along.rowwise().minCoeff()) / 2;
    half = (along.rowwise().maxCoeff() - along.rowwise().minCoeff()) / 2;
    half = half.max(0.02 * half.maxCoeff());
  }

  [[nodiscard]] Points within(const Points& points) const {
    return axes.transpose().lazyProduct(points.colwise() - centre);
  }

  /// How closely a smooth shape can be expected to fit.
  [[nodiscard]] double noise() const { return 0.05 * half.minCoeff(); }
};

/// The unit sphere, as the surface of a cube whose cells are square when it is stretched to `half`.
Mesh sphere_for(const Array3d& half) {
  constexpr double cells_per_face = 100;
  const double mean_face = (half[0] * half[1] + half[1] * half[2] + half[2] * half[0]) / 3;
  const Eigen::Array3i cells = (half * std::sqrt(cells_per_face / mean_face)).round().cast<int>().max(4);
  std::map<std::array<int, 3>, int> numbers;
  std::vector<Vector3d> directions;
  Mesh sphere;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int right = (axis + 1 + face % 2) % 3;
    const int up = 3 - axis - right;
    const auto corner = [&](int i, int j) {
      Eigen::Array3i at;
      at[axis] = face % 2 == 0 ? cells[axis] : 0;
      at[right] = i;
      at[up] = j;
      const auto [entry, is_new] = numbers.try_emplace({at[0], at[1], at[2]}, numbers.size());
      if (is_new) {
        directions.push_back((2 * at.cast<double>() / cells.cast<double>() - 1).matrix().normalized());
      }
      return entry->second;
    };
    for (int cell = 0; cell < cells[right] * cells[up]; ++cell) {
      const int i = cell / cells[up];
      const int j = cell % cells[up];
      sphere.triangles.push_back({corner(i, j), corner(i + 1, j), corner(i + 1, j + 1)});
      sphere.triangles.push_back({corner(i, j), corner(i + 1, j + 1), corner(i, j + 1)});
    }
  }
  sphere.vertices = to_points(directions);
  return sphere;
}

std::vector<Parameter> semi_axes(const Array3d& half) {
  return {{"radius_x", half[0], 0.3 * half[0]},
          {"radius_y", half[1], 0.3 * half[1]},
          {"radius_z", half[2], 0.3 * half[2]}};
}

class Superquadric final : public ParametricShape {
 public:
  explicit Superquadric(const Array3d& half) : half_(half), sphere_(sphere_for(half)) {
    // Displacements spread from eight places round the axis, in each of several rings.
    constexpr int rings = 4;
    constexpr int places = 8;
    bumps_.resize(sphere_.vertices.cols(), rings * places);
    for (int bump = 0; bump < bumps_.cols(); ++bump) {
      const double angle = 2 * EIGEN_PI * bump / places;
      const double height = (2 * (bump - bump % places) / static_cast<double>(places) + 1) / rings - 1;
      const Vector3d centre = Vector3d(std::cos(angle), std::sin(angle), 1.5 * height).normalized();
      bumps_.col(bump) = (-4 * (sphere_.vertices.colwise() - centre).colwise().squaredNorm().array()).exp();
    }
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> list = semi_axes(half_);
    list.insert(list.end(), {{"roundness_along", 0.7, 0.3},
                             {"roundness_across", 0.7, 0.3},
                             {"taper_x", 0, 0.2},
                             {"taper_y", 0, 0.2},
                             {"bend_x_per_m", 0, 0.5 / half_[2]},
                             {"bend_y_per_m", 0, 0.5 / half_[2]}});
    for (Eigen::Index bump = 0; bump < bumps_.cols(); ++bump) {
      list.push_back({fmt::format("displacement{}", bump), 0, 0.02 * half_.minCoeff()});
    }
    return list;
  }

  [[nodiscard]] Mesh mesh(const VectorXd& values) const override {
    return displaced(undeformed(values), values);
  }

  /// Only the first five values need the costly powers anew.
  [[nodiscard]] MatrixXd jacobian(const VectorXd& values) const override {
    constexpr double step = 1e-7;
    const Points plain = undeformed(values);
    const VectorXd here = flat(displaced(plain, values).vertices);
    MatrixXd columns(here.size(), values.size());
    for (Eigen::Index index = 0; index < values.size(); ++index) {
      const VectorXd nudged = values + step * VectorXd::Unit(values.size(), index);
      columns.col(index) =
          (flat(displaced(index < 5 ? undeformed(nudged) : plain, nudged).vertices) - here) / step;
    }
    return columns;
  }

 private:
  /// Each vertex lies on a ray of its own, which keeps them apart at any roundness.
  [[nodiscard]] Points undeformed(const VectorXd& values) const {
    const double along = std::clamp(values[3], 0.1, 2.0);
    const double across = std::clamp(values[4], 0.1, 2.0);
    Points points = sphere_.vertices;
    for (auto point : points.colwise()) {
      const Array3d size = point.array().abs();
      const double section = std::pow(size[0], 2 / across) + std::pow(size[1], 2 / across);
      const double inside = std::pow(section, across / along) + std::pow(size[2], 2 / along);
      point = values.head<3>().cwiseProduct(point) * std::pow(inside, -along / 2);
    }
    return points;
  }

  [[nodiscard]] Mesh displaced(const Points& plain, const VectorXd& values) const {
    const VectorXd heights = bumps_.lazyProduct(values.tail(bumps_.cols()));
    const double curvature = std::max(values.segment<2>(7).norm(), 1e-9);
    const Vector3d inwards(values[7] / curvature, values[8] / curvature, 0);
    Mesh solid = sphere_;
    for (Eigen::Index vertex = 0; vertex < plain.cols(); ++vertex) {
      Vector3d point = plain.col(vertex) +
                       heights[vertex] * (sphere_.vertices.col(vertex).array() / half_).matrix().normalized();
      point.head<2>().array() *= 1 + values.segment<2>(5).array() * point.z() / values[2];
      const double angle = curvature * point.z();
      const double lever = 1 / curvature - inwards.dot(point);
      point += 2 * square(std::sin(angle / 2)) * lever * inwards;
      point.z() = std::sin(angle) * lever;
      solid.vertices.col(vertex) = point;
    }
    return solid;
  }

  Array3d half_;
  Mesh sphere_;
  MatrixXd bumps_;
};

class Skeleton final : public ParametricShape {
 public:
  /// The skin lies along z, from `-half_length` to `half_length`.
  Skeleton(Mesh skin, double half_length) : skin_(std::move(skin)), bone_length_(2 * half_length / bones) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    std::vector<Parameter> list(3 * (bones - 1));
    for (int index = 0; index < std::ssize(list); ++index) {
      list[index] = {fmt::format("joint{}_{}_rad", index / 3, "xyz"[index % 3]), 0, 0.3};
    }
    return list;
  }

  [[nodiscard]] Mesh mesh(const VectorXd& values) const override {
    std::array<Eigen::Affine3d, bones> moves{Eigen::Affine3d::Identity()};
    for (int joint = 0; joint + 1 < bones; ++joint) {
      const Eigen::Translation3d to_joint(0, 0, (joint + 1 - bones / 2.0) * bone_length_);
      moves[joint + 1] =
          (moves[joint] * to_joint).rotate(rotation_by(values.segment<3>(3 * joint))) * to_joint.inverse();
    }
    Mesh solid = skin_;
    for (auto vertex : solid.vertices.colwise()) {
      const Vector3d rest = vertex;
      const double along = std::clamp(rest.z() / bone_length_ + (bones - 1) / 2.0, 0.0, bones - 1.0);
      const int bone = std::min(static_cast<int>(along), bones - 2);
      vertex = (bone + 1 - along) * (moves[bone] * rest) + (along - bone) * (moves[bone + 1] * rest);
    }
    return solid;
  }

 private:
  static constexpr int bones = 5;

  Mesh skin_;
  double bone_length_;
};

double bernstein(int degree, int index, double t) {
  const double ways = std::tgamma(degree + 1) / std::tgamma(index + 1) / std::tgamma(degree - index + 1);
  return ways * std::pow(t, index) * std::pow(1 - t, degree - index);
}

}  // namespace

ShapeInstance quadric_solid(const Mesh& surface) {
  const Hull hull(surface.vertices);
  Mesh origin = sphere_for(hull.half);
  MatrixXd modes(origin.vertices.size(), 3);
  for (int axis = 0; axis < 3; ++axis) {
    modes.col(axis) = flat(Vector3d::Unit(axis).asDiagonal() * origin.vertices);
  }
  origin.vertices.setZero();
  const auto ellipsoid = std::make_shared<LinearShape>(origin, modes, semi_axes(hull.half));
  return fit_mesh(posed(ellipsoid, Freedom::rigid, hull.centre, hull.axes), surface, hull.noise());
}

ShapeInstance superquadric_solid(const Mesh& surface) {
  const Hull hull(surface.vertices);
  return fit_mesh(posed(std::make_shared<Superquadric>(hull.half), Freedom::rigid, hull.centre, hull.axes),
                  surface, hull.noise());
}

ShapeInstance harmonic_solid(const Mesh& surface) {
  constexpr int most_degree = 5;
  const Mesh sphere = sphere_for(Hull(surface.vertices).half);
  ControlNet net{MatrixXd(sphere.vertices.cols(), square(most_degree + 1)),
                 Points::Zero(3, square(most_degree + 1))};
  for (int degree = 0; degree <= most_degree; ++degree) {
    for (int order = -degree; order <= degree; ++order) {
      for (Eigen::Index vertex = 0; vertex < net.basis.rows(); ++vertex) {
        const Vector3d direction = sphere.vertices.col(vertex);
        const double turn = order * std::atan2(direction.y(), direction.x());
        const double round = order == 0 ? 1 : std::sqrt(2.0) * (order > 0 ? std::cos(turn) : std::sin(-turn));
        net.basis(vertex, std::ssize(net.names)) =
            round * std::sph_legendre(degree, std::abs(order), std::acos(direction.z()));
      }
      net.names.push_back(fmt::format("l{}_m{}", degree, order));
    }
  }
  // The superquadric has the same vertices, and gives each its place.
  const Points places = superquadric_solid(surface).mesh().vertices;
  net.fit(places);
  net.fit(places);
  return net.figure(sphere, 3);
}

ShapeInstance free_form_solid(const Mesh& surface) {
  const Eigen::Array3i degrees(2, 2, 3);
  const Hull hull(surface.vertices);
  const Eigen::Array3Xd shares = (hull.within(surface.vertices).array().colwise() / hull.half + 1) / 2;
  const int count = (degrees + 1).prod();
  ControlNet net{MatrixXd::Ones(shares.cols(), count), Points(3, count)};
  for (int control = 0; control < count; ++control) {
    const Eigen::Array3i at(control % 3, control / 3 % 3, control / 9);
    net.controls.col(control) =
        hull.centre + hull.axes * (hull.half * (2 * at.cast<double>() / degrees.cast<double>() - 1)).matrix();
    net.names.push_back(fmt::format("point{}_{}_{}", at[0], at[1], at[2]));
    for (int axis = 0; axis < 3; ++axis) {
      net.basis.col(control).array() *= shares.row(axis).transpose().unaryExpr(
          [&](double t) { return bernstein(degrees[axis], at[axis], t); });
    }
  }
  return net.carrying(surface);
}

ShapeInstance skinned_solid(const Mesh& surface) {
  const Hull hull(surface.vertices);
  Mesh skin = surface;
  skin.vertices = hull.within(surface.vertices);
  return posed(std::make_shared<Skeleton>(skin, hull.half[2]), Freedom::rigid, hull.centre, hull.axes);
}

}  // namespace limber::shapes
