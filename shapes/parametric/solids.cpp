#include "shapes/parametric/solids.hpp"

#include <fmt/core.h>

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/parametric/hull.hpp"

namespace limber::shapes {
namespace {

using Eigen::Array3d;
using Eigen::MatrixXd;
using Eigen::Vector3d;
using Eigen::VectorXd;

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

ShapeInstance harmonic_solid(const Mesh& surface) {
  constexpr int most_degree = 5;
  const Mesh sphere = Hull(surface.vertices).sphere();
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
