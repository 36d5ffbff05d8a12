#include <algorithm>
#include <array>
#include <cmath>
#include <limber/trackers/field.hpp>

namespace limber {

Eigen::Matrix2d FieldSample::strain() const {
  const Eigen::Matrix2d slopes = gradient.cast<double>();
  return (slopes + slopes.transpose() + slopes.transpose() * slopes) / 2;
}

Eigen::Matrix2d FieldSample::log_strain() const {
  const auto [major, minor, angle_rad] = principal_strains(strain());
  const Eigen::Vector2d along(std::cos(angle_rad), std::sin(angle_rad));
  const Eigen::Matrix2d projection = along * along.transpose();
  return (std::log1p(2 * major) * projection +
          std::log1p(2 * minor) * (Eigen::Matrix2d::Identity() - projection)) /
         2;
}

double FieldSample::von_mises_strain() const {
  const Eigen::Matrix2d in_plane = log_strain();
  return std::sqrt(2 * (in_plane.squaredNorm() + in_plane.trace() * in_plane.trace()) / 3);
}

PrincipalStrains principal_strains(const Eigen::Matrix2d& strain) {
  const double half_difference = (strain(0, 0) - strain(1, 1)) / 2;
  const double radius = std::hypot(half_difference, strain(0, 1));  // Of Mohr's circle.
  return {strain.trace() / 2 + radius, strain.trace() / 2 - radius,
          std::atan2(strain(0, 1), half_difference) / 2};
}

std::string_view to_string(FieldSample::State state) {
  constexpr std::array<std::string_view, 5> names{"measured", "outside", "blank", "unmatched", "crack"};
  return names.at(static_cast<std::size_t>(state));
}

FieldSample Field::at(const Eigen::Vector2d& pixel) const {
  const Eigen::Array2d place = (pixel - origin) / spacing_px;
  if (!((place > -1).all() && place.x() < columns && place.y() < rows)) {
    return {};
  }
  struct Corner {
    FieldSample sample;
    Eigen::Vector2f offset_px = Eigen::Vector2f::Zero();
    float weight = 0;
  };
  std::array<Corner, 4> corners;
  for (int corner = 0; corner < 4; ++corner) {
    const Eigen::Array2i index = place.floor().cast<int>() + Eigen::Array2i(corner % 2, corner / 2);
    if ((index >= 0).all() && index.x() < columns && index.y() < rows) {
      const FieldSample& sample = samples[index.y() * columns + index.x()];
      const Eigen::Array2f offset = (place - index.cast<double>()).cast<float>();
      corners.at(corner) = {sample, spacing_px * offset,
                            sample.state == FieldSample::State::outside ? 0 : (1 - offset.abs()).prod()};
    }
  }
  const Corner nearest = std::ranges::max(corners, {}, &Corner::weight);
  FieldSample mean = nearest.sample;
  if (mean.state != FieldSample::State::measured) {
    return mean;
  }
  // A crack may pass between samples that lie diagonally, and then one of the other two is marked.
  const bool has_crack = std::ranges::any_of(
      corners, [](const Corner& corner) { return corner.sample.state == FieldSample::State::crack; });
  if (has_crack) {
    mean.displacement_px += mean.gradient * nearest.offset_px;
    return mean;
  }
  const auto mean_of = [&](auto value_of) {
    decltype(value_of(corners[0])) sum = 0 * value_of(nearest);
    float total = 0;
    for (const Corner& corner : corners) {
      if (corner.sample.state == FieldSample::State::measured) {
        sum += corner.weight * value_of(corner);
        total += corner.weight;
      }
    }
    return decltype(sum)(sum / total);
  };
  const auto interpolate = [&](auto member) {
    mean.*member = mean_of([&](const Corner& corner) { return corner.sample.*member; });
  };
  interpolate(&FieldSample::gradient);
  interpolate(&FieldSample::uncertainty_px);
  interpolate(&FieldSample::strain_uncertainty);
  interpolate(&FieldSample::correlation);
  interpolate(&FieldSample::gauge_px);
  // The trapezoid rule from each sample is exact for a quadratic field.
  mean.displacement_px = mean_of([&](const Corner& corner) -> Eigen::Vector2f {
    return corner.sample.displacement_px + (corner.sample.gradient + mean.gradient) * corner.offset_px / 2;
  });
  return mean;
}

}  // namespace limber
