#include "io/results/field_lines.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "core/numbers.hpp"

namespace limber::io {
namespace {

/// In the field of whichever patch has that pixel.
FieldSample sample_at(const Eigen::Vector2d& first_pixel, const std::vector<Result>& results) {
  FieldSample sample;
  for (const Result& result : results) {
    sample = sample.state == FieldSample::State::outside ? result.field->at(first_pixel) : sample;
  }
  return sample;
}

}  // namespace

Extension extension_of(const MaterialLine& line, const std::vector<Result>& results) {
  const FieldSample from = sample_at(line.head<2>(), results);
  const FieldSample to = sample_at(line.tail<2>(), results);
  const Eigen::Vector2d first = line.tail<2>() - line.head<2>();
  const Eigen::Vector2d now = first + (to.displacement_px - from.displacement_px).cast<double>();
  const double variance = now.normalized().cwiseAbs2().dot(
      (from.uncertainty_px.cwiseAbs2() + to.uncertainty_px.cwiseAbs2()).cast<double>());
  const double elongation = now.norm() - first.norm();
  return {now.norm(), elongation, elongation / first.norm(), std::sqrt(variance) / first.norm()};
}

std::vector<CutPoint> cut_along(const MaterialLine& line, const std::vector<Result>& results) {
  const Eigen::Vector2d span = line.tail<2>() - line.head<2>();
  const int steps = std::max(nearest_int(span.norm() / results.front().field->spacing_px), 1);
  std::vector<CutPoint> points;
  for (int step = 0; step <= steps; ++step) {
    const Eigen::Vector2d pixel = line.head<2>() + span * step / steps;
    points.push_back({span.norm() * step / steps, pixel, sample_at(pixel, results)});
  }
  return points;
}

MaterialLine placed_line(const MaterialLine& drawn, const Frame& first, const std::vector<Result>& results,
                         std::string_view name, bool needs_ends) {
  const auto refuse = [&](std::string_view problem) {
    throw InputError(
        fmt::format("{} {:g},{:g},{:g},{:g} {}", name, drawn[0], drawn[1], drawn[2], drawn[3], problem));
  };
  if (!results.front().field) {
    refuse("needs a patch. Track one, or leave it out.");
  }
  const double farthest_px = 2.0 * std::max(first.size().width, first.size().height);
  if (!(drawn.array().abs() < farthest_px).all() || (drawn.tail<2>() - drawn.head<2>()).norm() < 1) {
    refuse("is no line in the frame. Give u and v of two different pixels.");
  }
  MaterialLine line;
  line << first.undistortion.of_pixel(drawn.head<2>()), first.undistortion.of_pixel(drawn.tail<2>());
  const std::vector<CutPoint> points = cut_along(line, results);
  const auto is_measured = [](const CutPoint& point) {
    return point.sample.state == FieldSample::State::measured;
  };
  if (needs_ends && !(is_measured(points.front()) && is_measured(points.back()))) {
    refuse("has an end that is off the patch or has no texture. Put both on its texture.");
  }
  if (std::ranges::none_of(points, is_measured)) {
    refuse("crosses no texture of the patch. Give u and v of its ends, in pixels of the first frame.");
  }
  return line;
}

}  // namespace limber::io
