#include "shapes/mesh/primitives.hpp"

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {
namespace {

/// The tangents at `points` of the natural cubic spline through them, against the length of the chords.
Points spline_tangents(const Points& points) {
  const Eigen::Index count = points.cols();
  Eigen::VectorXd diagonal = Eigen::VectorXd::Zero(count);
  Eigen::VectorXd beside(count);
  Points tangents = Points::Zero(3, count);
  for (int i = 0; i + 1 < count; ++i) {
    const Eigen::Vector3d chord = span_of({i, i + 1}, points);
    beside[i] = 1 / chord.norm();
    diagonal.segment<2>(i).array() += 2 * beside[i];
    tangents.middleCols<2>(i).colwise() += 3 * square(beside[i]) * chord;
  }
  for (int i = 1; i < count; ++i) {
    const double share = beside[i - 1] / diagonal[i - 1];
    diagonal[i] -= share * beside[i - 1];
    tangents.col(i) -= share * tangents.col(i - 1);
  }
  tangents.col(count - 1) /= diagonal[count - 1];
  for (Eigen::Index i = count - 2; i >= 0; --i) {
    tangents.col(i) = (tangents.col(i) - beside[i] * tangents.col(i + 1)) / diagonal[i];
  }
  return tangents;
}

}  // namespace

Mesh rope_of(Points vertices) {
  Mesh rope;
  rope.segments = chain(static_cast<int>(vertices.cols()));
  rope.vertices = std::move(vertices);
  return rope;
}

Mesh rope_through(const Points& points, double spacing_m, std::vector<int>& places) {
  const Points tangents = spline_tangents(points);
  std::vector<Eigen::Vector3d> vertices{points.col(0)};
  places = {0};
  for (int i = 0; i + 1 < points.cols(); ++i) {
    const Eigen::Vector3d chord = span_of({i, i + 1}, points);
    const int pieces = std::max(nearest_int(chord.norm() / spacing_m), 1);
    for (int piece = 1; piece <= pieces; ++piece) {
      const double t = static_cast<double>(piece) / pieces;
      vertices.emplace_back(points.col(i) + square(t) * (3 - 2 * t) * chord +
                            chord.norm() * t * (1 - t) *
                                ((1 - t) * tangents.col(i) - t * tangents.col(i + 1)));
    }
    places.push_back(static_cast<int>(vertices.size()) - 1);
  }
  return rope_of(to_points(vertices));
}

Mesh sheet_of(const Eigen::Vector3d& corner, const Eigen::Vector3d& along, const Eigen::Vector3d& across,
              const std::array<int, 2>& counts) {
  const auto [rows, columns] = counts;
  Mesh sheet;
  sheet.vertices.resize(3, rows * columns);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      const int here = i * columns + j;
      sheet.vertices.col(here) = corner + along * i / (rows - 1) + across * j / (columns - 1);
      if (i > 0 && j > 0) {
        sheet.triangles.push_back({here, here - columns, here - columns - 1});
        sheet.triangles.push_back({here, here - columns - 1, here - 1});
      }
    }
  }
  return sheet;
}

}  // namespace limber::shapes
