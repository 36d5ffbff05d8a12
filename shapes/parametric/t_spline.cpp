#include "shapes/parametric/t_spline.hpp"

#include <utility>

#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {
namespace {

/// The cubic B-spline on these knots, by the recurrence of Cox and de Boor.
double blending(const std::array<double, 5>& knots, double place) {
  std::array<double, 4> values{};
  for (int span = 0; span < 4; ++span) {
    values[span] = static_cast<double>(knots[span] <= place && place < knots[span + 1]);
  }
  const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  for (int degree = 1; degree <= 3; ++degree) {
    for (int i = 0; i + degree < 4; ++i) {
      values[i] = share(place - knots[i], knots[i + degree] - knots[i]) * values[i] +
                  share(knots[i + degree + 1] - place, knots[i + degree + 1] - knots[i + 1]) * values[i + 1];
    }
  }
  return values[0];
}

bool is_in_square(const Eigen::AlignedBox2d& face) {
  return face.min().minCoeff() >= 0 && face.max().maxCoeff() <= 1;
}

Eigen::Matrix2Xd within_square(const Eigen::Matrix2Xd& places) {
  return places.cwiseMax(0).cwiseMin(1 - 1e-12);
}

}  // namespace

TMesh::TMesh(const Eigen::Array2i& spans) {
  const auto corner = [&](const Eigen::Array2i& at) -> Eigen::Vector2d {
    return (at < 0).select(-1, (at > spans).select(2, at.cast<double>() / spans.cast<double>()));
  };
  for (int column = -1; column <= spans[0]; ++column) {
    for (int row = -1; row <= spans[1]; ++row) {
      add_face({corner({column, row}), corner({column + 1, row + 1})});
    }
  }
}

void TMesh::add_face(const Eigen::AlignedBox2d& face) {
  faces_.push_back(face);
  for (const double u : {face.min().x(), face.max().x()}) {
    anchors_.insert({{u, face.min().y()}, {u, face.max().y()}});
  }
}

std::vector<Eigen::AlignedBox2d> TMesh::faces() const {
  std::vector<Eigen::AlignedBox2d> inner;
  std::ranges::copy_if(faces_, std::back_inserter(inner), is_in_square);
  return inner;
}

void TMesh::split(const Eigen::Vector2d& place, int axis) {
  const Eigen::AlignedBox2d face = *std::ranges::find_if(
      faces_, [&](const Eigen::AlignedBox2d& each) { return is_in_square(each) && each.contains(place); });
  for (Eigen::AlignedBox2d other : std::exchange(faces_, {})) {
    const bool is_in_line = other.min()[axis] == face.min()[axis] && other.max()[axis] == face.max()[axis];
    if (is_in_line && (is_in_square(other) ? other.contains(face) : other.intersects(face))) {
      Eigen::AlignedBox2d half = other;
      half.max()[axis] = other.min()[axis] = face.center()[axis];
      add_face(half);
    }
    add_face(other);
  }
}

/// They are where rays from the anchor meet the next two edges each way.
std::array<double, 5> TMesh::knots_of(const std::array<double, 2>& anchor, int axis) const {
  std::set<double> met{-3, -2, 3, 4};
  for (const Eigen::AlignedBox2d& face : faces_) {
    for (const double edge : {face.min()[axis], face.max()[axis]}) {
      if (face.min()[1 - axis] <= anchor[1 - axis] && anchor[1 - axis] <= face.max()[1 - axis]) {
        met.insert(edge);
      }
    }
  }
  std::array<double, 5> knots{};
  std::copy_n(std::prev(met.find(anchor[axis]), 2), knots.size(), knots.begin());
  std::ranges::for_each(knots, [](double& knot) { knot = std::clamp(knot, 0.0, 1.0); });
  return knots;
}

Eigen::MatrixXd TMesh::basis(const Eigen::Matrix2Xd& places) const {
  const Eigen::Matrix2Xd within = within_square(places);
  Eigen::MatrixXd weights = Eigen::MatrixXd::Ones(places.cols(), std::ssize(anchors_));
  for (int control = 0; const auto& anchor : anchors_) {
    for (int axis = 0; axis < 2; ++axis) {
      const std::array<double, 5> knots = knots_of(anchor, axis);
      weights.col(control).array() *= within.row(axis).transpose().array().unaryExpr(
          [&](double place) { return blending(knots, place); });
    }
    ++control;
  }
  return weights.array().colwise() / weights.rowwise().sum().array();
}

ShapeInstance t_spline_sheet(const Mesh& surface) {
  constexpr std::size_t most_controls = 42;  // As `spline_sheet` has. With many more, what is hidden strays.
  // The box round it within its own plane, whose sides follow those of a rectangular sheet.
  Points flat = principal_axes(surface.vertices).transpose().lazyProduct(surface.vertices);
  flat.row(2).setZero();
  Eigen::Matrix2Xd places;
  for (int degrees = 0; degrees < 90; ++degrees) {
    const auto area_round = [](const Eigen::Matrix2Xd& points) {
      return (points.rowwise().maxCoeff() - points.rowwise().minCoeff()).prod();
    };
    const Eigen::Matrix2Xd turned = Eigen::Rotation2Dd(degrees * EIGEN_PI / 180).matrix() * flat.topRows<2>();
    places = degrees == 0 || area_round(turned) < area_round(places) ? turned : places;
  }
  places.colwise() -= Eigen::Vector2d(places.rowwise().minCoeff());
  const Eigen::Vector2d sides = places.rowwise().maxCoeff().cwiseMax(1e-9);
  places = sides.cwiseInverse().asDiagonal() * places;

  const double usual_miss = 0.01 * sides.norm();
  for (TMesh mesh({1, 1});;) {
    ControlNet net{mesh.basis(places), {}};
    const Eigen::VectorXd totals = net.basis.colwise().sum();
    // A control point that no vertex needs would be a parameter that nothing fixes.
    std::vector<int> used;
    for (int control = 0; control < totals.size(); ++control) {
      if (totals[control] > 0) {
        used.push_back(control);
      }
    }
    net.basis = net.basis(Eigen::indexing::all, used).eval();
    net.controls = surface.vertices.lazyProduct(net.basis) * totals(used).cwiseInverse().asDiagonal();
    net.fit(surface.vertices);
    const Eigen::VectorXd misses =
        (surface.vertices - net.controls.lazyProduct(net.basis.transpose())).colwise().norm();
    const auto worth_of = [&](const Eigen::AlignedBox2d& face) {
      double sum = 0;
      for (int vertex = 0; vertex < places.cols(); ++vertex) {
        sum += face.contains(places.col(vertex)) ? 1 + misses[vertex] / usual_miss : 0;
      }
      return sum * face.sizes().cwiseProduct(sides).maxCoeff();
    };
    const Eigen::AlignedBox2d worst = std::ranges::max(mesh.faces(), {}, worth_of);
    int longer = 0;
    worst.sizes().cwiseProduct(sides).maxCoeff(&longer);
    mesh.split(worst.center(), longer);
    if (mesh.control_count() > std::min<std::size_t>(most_controls, places.cols() / 3)) {
      return net.carrying(surface, surface.vertices.row(2).isZero() ? 2 : 3);
    }
  }
}

}  // namespace limber::shapes
