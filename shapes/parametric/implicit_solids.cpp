// The solids of solids.hpp that an equation describes.

#include <fmt/core.h>

#include <map>

#include "core/numbers.hpp"
#include "shapes/dense.hpp"
#include "shapes/parametric/fitting.hpp"
#include "shapes/parametric/hull.hpp"
#include "shapes/parametric/solids.hpp"

namespace limber::shapes {
namespace {

using Eigen::Array3d;
using Eigen::MatrixXd;
using Eigen::Vector3d;
using Eigen::VectorXd;

std::vector<Parameter> semi_axes(const Array3d& half) {
  return {{"radius_x", half[0], 0.3 * half[0]},
          {"radius_y", half[1], 0.3 * half[1]},
          {"radius_z", half[2], 0.3 * half[2]}};
}

/// A solid that each ray from its centre leaves once, and that then tapers, bends and has local
/// displacements. Each vertex lies on a ray of its own, which keeps them apart in any form.
class DeformedSolid final : public ParametricShape {
 public:
  /// How far a ray runs within the solid, when its radii are 1. `near` is that for nearly the same `form`, or
  /// 0.
  using Reach = double (*)(const VectorXd& form, const Vector3d& ray, double near);

  DeformedSolid(const Hull& hull, std::vector<Parameter> form, Reach reach)
      : half_(hull.half),
        sphere_(hull.sphere()),
        form_(std::move(form)),
        reach_(reach),
        taper_(3 + std::ssize(form_)) {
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
    list.insert(list.end(), form_.begin(), form_.end());
    list.insert(list.end(), {{"taper_x", 0, 0.2},
                             {"taper_y", 0, 0.2},
                             {"bend_x_per_m", 0, 0.5 / half_[2]},
                             {"bend_y_per_m", 0, 0.5 / half_[2]}});
    for (Eigen::Index bump = 0; bump < bumps_.cols(); ++bump) {
      list.push_back({fmt::format("displacement{}", bump), 0, 0.02 * half_.minCoeff()});
    }
    return list;
  }

  [[nodiscard]] Mesh mesh(const VectorXd& values) const override {
    return displaced(reaches(values, VectorXd::Zero(sphere_.vertices.cols())), values);
  }

  /// Only the values of the form need the costly powers anew.
  [[nodiscard]] MatrixXd jacobian(const VectorXd& values) const override {
    constexpr double step = 1e-7;
    const VectorXd plain = reaches(values, VectorXd::Zero(sphere_.vertices.cols()));
    const VectorXd here = flat(displaced(plain, values).vertices);
    MatrixXd columns(here.size(), values.size());
    for (Eigen::Index index = 0; index < values.size(); ++index) {
      const VectorXd nudged = values + step * VectorXd::Unit(values.size(), index);
      const bool is_of_form = index >= 3 && index < taper_;
      columns.col(index) =
          (flat(displaced(is_of_form ? reaches(nudged, plain) : plain, nudged).vertices) - here) / step;
    }
    return columns;
  }

 private:
  [[nodiscard]] VectorXd reaches(const VectorXd& values, VectorXd near) const {
    const VectorXd form = values.segment(3, std::ssize(form_));
    for (Eigen::Index vertex = 0; vertex < near.size(); ++vertex) {
      near[vertex] = reach_(form, sphere_.vertices.col(vertex), near[vertex]);
    }
    return near;
  }

  [[nodiscard]] Mesh displaced(const VectorXd& reaches, const VectorXd& values) const {
    const Points plain = values.head<3>().asDiagonal() * sphere_.vertices * reaches.asDiagonal();
    const VectorXd heights = bumps_.lazyProduct(values.tail(bumps_.cols()));
    const double curvature = std::max(values.segment<2>(taper_ + 2).norm(), 1e-9);
    const Vector3d inwards(values[taper_ + 2] / curvature, values[taper_ + 3] / curvature, 0);
    Mesh solid = sphere_;
    for (Eigen::Index vertex = 0; vertex < plain.cols(); ++vertex) {
      Vector3d point = plain.col(vertex) +
                       heights[vertex] * (sphere_.vertices.col(vertex).array() / half_).matrix().normalized();
      point.head<2>().array() *= 1 + values.segment<2>(taper_).array() * point.z() / values[2];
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
  std::vector<Parameter> form_;
  Reach reach_;
  Eigen::Index taper_;  ///< The place of the first value after the form.
  MatrixXd bumps_;
};

double superquadric_reach(const VectorXd& form, const Vector3d& ray, double /*near*/) {
  const double along = std::clamp(form[0], 0.1, 2.0);
  const double across = std::clamp(form[1], 0.1, 2.0);
  const Array3d size = ray.array().abs();
  const double section = std::pow(size[0], 2 / across) + std::pow(size[1], 2 / across);
  return std::pow(std::pow(section, across / along) + std::pow(size[2], 2 / along), -along / 2);
}

constexpr int slabs = 5;  // A wedge needs four.

/// Where the sum of |a . x + d|^(2 / roundness) is 1. `form` has a and d of each slab, and then the
/// roundness.
double hyperquadric_reach(const VectorXd& form, const Vector3d& ray, double near) {
  constexpr double most_offset = 0.9;
  const auto terms = Eigen::Matrix<double, 4, slabs>::Map(form.data());
  const Eigen::Array<double, slabs, 1> rates = terms.topRows<3>().transpose() * ray;
  const Eigen::Array<double, slabs, 1> offsets = terms.row(3).array().max(-most_offset).min(most_offset);
  const double power = 2 / std::clamp(form[4 * slabs], 0.05, 1.5);
  const double level = std::max(1.0, 1.2 * offsets.abs().pow(power).sum());  // The centre must lie within.
  // The sum's root is convex along the ray, so Newton's method falls straight to the surface from a slab's
  // side.
  double reach = near > 0 ? near : ((1 - rates.sign() * offsets) / (rates.abs() + 1e-9)).minCoeff();
  for (int step = 0; step < (near > 0 ? 1 : 6); ++step) {
    const Eigen::Array<double, slabs, 1> places = rates * reach + offsets;
    const Eigen::Array<double, slabs, 1> slopes = places.abs().pow(power - 1);
    const double sum = (slopes * places.abs()).sum();
    const double slope = (slopes * places.sign() * rates).sum();
    reach -= slope > 0 ? sum * (1 - std::pow(sum / level, -1 / power)) / slope : 0;
  }
  return reach;
}

/// Slabs that hold the points, as `hyperquadric_reach` takes them. Each cuts the most from what the others
/// leave.
std::vector<Parameter> slabs_round(const Points& points, const Points& rays, double noise) {
  constexpr double open = 4;  // How far a ray runs that no slab has stopped.
  std::vector<Eigen::Vector4d> candidates;
  for (const auto& normal : rays.colwise()) {
    const Eigen::RowVectorXd along = normal.transpose().lazyProduct(points);
    const double half = (along.maxCoeff() - along.minCoeff()) / 2 + noise;
    candidates.emplace_back() << normal / half, -(along.maxCoeff() + along.minCoeff()) / 2 / half;
  }
  Eigen::ArrayXXd reaches(rays.cols(), candidates.size());
  for (int index = 0; index < reaches.cols(); ++index) {
    const Eigen::ArrayXd rates = rays.transpose().lazyProduct(candidates[index].head<3>());
    reaches.col(index) = ((1 - rates.sign() * candidates[index][3]) / (rates.abs() + 1e-9)).min(open).cube();
  }
  std::array<int, slabs> chosen{};
  for (int turn = 0; turn < 4 * slabs; ++turn) {
    Eigen::ArrayXd others = Eigen::ArrayXd::Constant(rays.cols(), open * open * open);
    for (int slab = 0; slab < std::min(turn, slabs); ++slab) {
      others = slab == turn % slabs ? others : Eigen::ArrayXd(others.min(reaches.col(chosen[slab])));
    }
    reaches.min(others.replicate(1, reaches.cols())).colwise().sum().minCoeff(&chosen[turn % slabs]);
  }
  std::vector<Parameter> form;
  for (int slab = 0; slab < slabs; ++slab) {
    for (int part = 0; part < 4; ++part) {
      form.push_back({fmt::format("slab{}_{}", slab, "xyzd"[part]), candidates[chosen[slab]][part], 0.1});
    }
  }
  return form;
}

}  // namespace

Mesh Hull::sphere() const {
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

ShapeInstance quadric_solid(const Mesh& surface) {
  const Hull hull(surface.vertices);
  Mesh origin = hull.sphere();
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
  const std::vector<Parameter> form{{"roundness_along", 0.7, 0.3}, {"roundness_across", 0.7, 0.3}};
  return fit_mesh(posed(std::make_shared<DeformedSolid>(hull, form, superquadric_reach), Freedom::rigid,
                        hull.centre, hull.axes),
                  surface, hull.noise());
}

ShapeInstance hyperquadric_solid(const Mesh& surface) {
  Hull hull(surface.vertices);
  hull.centre = surface.vertices.rowwise().mean();  // That of the box lies on the slope of a wedge.
  std::vector<Parameter> form =
      slabs_round(hull.within(surface.vertices).array().colwise() / hull.half, hull.sphere().vertices, 1e-3);
  form.push_back({"roundness", 0.2, 0.1});
  return fit_mesh(posed(std::make_shared<DeformedSolid>(hull, form, hyperquadric_reach), Freedom::rigid,
                        hull.centre, hull.axes),
                  surface, hull.noise());
}

}  // namespace limber::shapes
