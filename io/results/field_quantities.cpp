#include "io/results/field_quantities.hpp"

#include <algorithm>
#include <cmath>

namespace limber::io {

QuantityValues quantities_of(const FieldSample& sample) {
  const Eigen::Matrix2d strain = sample.strain();
  const Eigen::Matrix2d logarithmic = sample.log_strain();
  const PrincipalStrains principal = principal_strains(strain);
  const auto& [du, dv] = std::pair(sample.displacement_px.x(), sample.displacement_px.y());
  const Eigen::Matrix2f& doubt = sample.strain_uncertainty;
  const std::array<double, quantities.size()> values{du,
                                                     dv,
                                                     strain(0, 0),
                                                     strain(1, 1),
                                                     strain(0, 1),
                                                     principal.major,
                                                     principal.minor,
                                                     principal.angle_rad,
                                                     logarithmic(0, 0),
                                                     logarithmic(1, 1),
                                                     logarithmic(0, 1),
                                                     sample.von_mises_strain(),
                                                     sample.uncertainty_px.x(),
                                                     sample.uncertainty_px.y(),
                                                     doubt(0, 0),
                                                     doubt(1, 1),
                                                     doubt(0, 1),
                                                     sample.correlation,
                                                     sample.gauge_px,
                                                     sample.opening_px};
  QuantityValues narrow{};
  std::ranges::transform(values, narrow.begin(), [](double value) {
    return std::isfinite(value) ? static_cast<float>(value) : FieldSample::unknown;
  });
  return narrow;
}

FieldMesh::FieldMesh(const Field& field, int most_vertices) {
  const auto has_place = [](const FieldSample& sample) { return sample.displacement_px.allFinite(); };
  const auto count = static_cast<double>(std::ranges::count_if(
      field.samples, [](const FieldSample& sample) { return sample.state != FieldSample::State::outside; }));
  const int stride = std::max(static_cast<int>(std::ceil(std::sqrt(count / most_vertices))), 1);
  std::vector<int> vertex_of(field.samples.size(), -1);
  std::vector<double> places;
  const auto vertex_at = [&](int row, int column) {
    const int index = row * field.columns + column;
    if (vertex_of[index] < 0) {
      vertex_of[index] = static_cast<int>(values.size());
      const FieldSample& sample = field.samples[index];
      const Eigen::Vector2d pixel = field.origin + field.spacing_px * Eigen::Vector2d(column, row) +
                                    sample.displacement_px.cast<double>();
      places.insert(places.end(), {pixel.x(), pixel.y(), 0});
      values.push_back(quantities_of(sample));
    }
    return vertex_of[index];
  };
  for (int top = 0; top + 1 < field.rows; top += stride) {
    for (int left = 0; left + 1 < field.columns; left += stride) {
      const int bottom = std::min(top + stride, field.rows - 1);
      const int right = std::min(left + stride, field.columns - 1);
      bool is_whole = true;
      float opening_px = 0;
      for (int row = top; row <= bottom; ++row) {
        for (int column = left; column <= right; ++column) {
          const FieldSample& sample = field.samples[row * field.columns + column];
          is_whole = is_whole && has_place(sample);
          opening_px = std::fmax(opening_px, sample.opening_px);
        }
      }
      if (!is_whole) {
        continue;
      }
      const std::array corners{vertex_at(top, left), vertex_at(top, right), vertex_at(bottom, right),
                               vertex_at(bottom, left)};
      mesh.triangles.push_back({corners[0], corners[1], corners[2]});
      mesh.triangles.push_back({corners[0], corners[2], corners[3]});
      if (opening_px > 0 && stride > 1) {  // The crack may pass between the vertices.
        QuantityValues& first = values[corners[0]];
        FieldSample crack{FieldSample::State::crack, {first[0], first[1]}};
        crack.opening_px = opening_px;
        first = quantities_of(crack);
      }
    }
  }
  mesh.vertices = Points::Map(places.data(), 3, std::ssize(values));
}

}  // namespace limber::io
