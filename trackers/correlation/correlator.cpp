#include "trackers/correlation/correlator.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <numbers>

#include "core/numbers.hpp"
#include "trackers/correlation/cracks.hpp"
#include "trackers/correlation/measurements.hpp"
#include "trackers/correlation/regression.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::tracking::dic {
namespace {

using State = FieldSample::State;

constexpr float least_error = 0.0007F;  // In samples: what interpolation leaves of the smoothest texture.

/// For each cell the triangle that it lies in, or else one nearby.
Grid<int> triangles_under(const Reference& reference, const Mesh& mesh) {
  constexpr int fraction_bits = 4;
  cv::Mat1i painted(reference.states.size(), -1);
  for (int index = 0; const Triangle& triangle : mesh.triangles) {
    std::array<cv::Point, 3> corners;
    std::ranges::transform(triangle, corners.begin(), [&](int vertex) {
      return vision::nearest_pixel(
          (mesh.vertices.col(vertex).head<2>() - reference.to_pixel(reference.origin)) *
          (1 << fraction_bits) / (cell_side * reference.pitch));
    });
    cv::fillConvexPoly(painted, corners, index++, cv::LINE_8, fraction_bits);
  }
  cv::Mat1f distances;
  cv::Mat1i nearest;
  cv::distanceTransform(painted < 0, distances, nearest, cv::DIST_L2, cv::DIST_MASK_3, cv::DIST_LABEL_PIXEL);
  std::vector<int> by_label(painted.total() + 1);
  Grid<int> triangles(painted.size());
  for_each_in(triangles.all(), [&](cv::Point cell) {
    if (painted(cell) >= 0) {
      by_label[nearest(cell)] = painted(cell);
    }
  });
  for_each_in(triangles.all(), [&](cv::Point cell) { triangles[cell] = by_label[nearest(cell)]; });
  return triangles;
}

/// Round all that the warps may come to read, in pixels.
cv::Rect region_of(const Grid<Warp>& warps, const Reference& reference, const cv::Size& frame) {
  constexpr double margin_share = 0.25;
  constexpr double margin_samples = 16;
  Eigen::AlignedBox2d box;
  for_each_in(warps.all(), [&](cv::Point cell) {
    if (reference.states[cell] != State::outside) {
      box.extend(reference.to_pixel(reference.centre_of(cell) + warps[cell].shift));
    }
  });
  const Eigen::Array2d least = box.min();
  const Eigen::Array2d most = box.max();
  const Eigen::Array2d margin = margin_share * (most - least) + margin_samples * reference.pitch;
  const Eigen::Array2d size(frame.width, frame.height);
  return {vision::nearest_pixel((least - margin).max(0).min(size)),
          vision::nearest_pixel((most + margin).max(0).min(size))};
}

/// The standard deviation, in samples, of an error that repeats with each whole sample of displacement, and
/// so is not averaged away where the displacement is even. It is due to aliasing, and grows fast as the
/// texture gets finer. The factors are a fit to rendered speckle.
Eigen::Array2f interpolation_error(const CellEstimate& estimate, double fineness) {
  constexpr double at_unit_fineness = 0.003;
  const double amplitude = at_unit_fineness * std::pow(fineness, 3);
  const Eigen::Array2d turns = estimate.gauge * estimate.warp.gradient.rowwise().norm();
  const Eigen::Array2d phase = (2 * std::numbers::pi * estimate.warp.shift).array().sin();
  return (square(least_error) + square(amplitude) * phase.square() / (1 + 4 * turns.square()))
      .sqrt()
      .cast<float>();
}

FieldSample sample_of(const CellEstimate& estimate, float correlation, const Reference& reference) {
  const auto scale = static_cast<float>(reference.pitch);
  const Eigen::Array2f aliasing = interpolation_error(estimate, reference.fineness).square();
  const Eigen::Matrix2f gradient_variance =
      estimate.gradient_variance.colwise() + (aliasing / square(estimate.gauge / 2)).matrix();
  const Eigen::Matrix2f halves =
      estimate.warp.deformation().cast<float>().cwiseAbs2().transpose() * gradient_variance;
  Eigen::Matrix2f strain_variance = (halves + halves.transpose()) / 4;
  strain_variance.diagonal() *= 2;
  return {State::measured,
          scale * estimate.warp.shift.cast<float>(),
          scale * (estimate.shift_variance.array() + aliasing).sqrt(),
          estimate.warp.gradient.cast<float>(),
          strain_variance.cwiseSqrt(),
          correlation,
          scale * estimate.gauge};
}

}  // namespace

Correlator::Correlator(const cv::Mat& image, const Mask& mask, Mesh mesh, const TrackerOptions& options)
    : gauge_px_(options.gauge_px),
      pixel_size_m_(options.pixel_size_m),
      reference_(image, mask, static_cast<int>(std::min(gauge_px_.value_or(1e4), 1e4) / least_gauge)),
      rest_(std::move(mesh)),
      triangles_(triangles_under(reference_, rest_)),
      vertices_(rest_.vertices) {
  Field field = unmatched_field();
  const FieldSample still{State::measured,
                          {0, 0},
                          {least_error, least_error},
                          Eigen::Matrix2f::Zero(),
                          Eigen::Matrix2f::Zero(),
                          1,
                          static_cast<float>(gauge_px_.value_or(least_gauge * reference_.pitch))};
  std::ranges::replace(field.samples, State::unmatched, still, &FieldSample::state);
  field_ = std::make_shared<const Field>(std::move(field));
}

Grid<Warp> Correlator::warps_of(const Points& vertices) const {
  std::vector<Eigen::Matrix2d> gradients;
  const Eigen::Matrix2Xd shifts = (vertices - rest_.vertices).topRows<2>();
  for (const auto& [a, b, c] : rest_.triangles) {
    const auto sides = [&, a = a, b = b, c = c](const auto& points) {
      return (Eigen::Matrix2d() << points.col(b) - points.col(a), points.col(c) - points.col(a)).finished();
    };
    const Eigen::Matrix2d at_rest = sides(rest_.vertices.topRows<2>());
    gradients.emplace_back(at_rest.determinant() == 0 ? Eigen::Matrix2d::Zero().eval()
                                                      : sides(shifts) * at_rest.inverse());
  }
  Grid<Warp> warps(triangles_.size());
  for_each_in(warps.all(), [&](cv::Point cell) {
    const int corner = rest_.triangles[triangles_[cell]][0];
    warps[cell] = Warp{shifts.col(corner), gradients[triangles_[cell]]}.extended(
        reference_.to_pixel(reference_.centre_of(cell)) - rest_.vertices.col(corner).head<2>());
    warps[cell].shift /= reference_.pitch;
  });
  return warps;
}

/// What the mesh has done since the last frame is added to the field as it was measured then.
Grid<Warp> Correlator::guesses_for(const Points& vertices) const {
  const Grid<Warp> before = warps_of(vertices_);
  Grid<Warp> warps = warps_of(vertices);
  for (std::size_t index = 0; index < field_->samples.size(); ++index) {
    if (const FieldSample& sample = field_->samples[index]; sample.state == State::measured) {
      warps.values()[index].shift +=
          sample.displacement_px.cast<double>() / reference_.pitch - before.values()[index].shift;
      warps.values()[index].gradient += sample.gradient.cast<double>() - before.values()[index].gradient;
    }
  }
  return warps;
}

Field Correlator::unmatched_field() const {
  const cv::Size size = triangles_.size();
  Field field{reference_.to_pixel(reference_.origin),
              1.0 * cell_side * reference_.pitch,
              size.width,
              size.height,
              {}};
  field.pixel_size_m = pixel_size_m_;
  field.samples.reserve(size.area());
  for (const State state : reference_.states.values()) {
    field.samples.push_back({state == State::measured ? State::unmatched : state});
  }
  return field;
}

double Correlator::measure(const cv::Mat& image, const Points& vertices, double least_share) {
  Grid<Warp> guesses = guesses_for(vertices);
  const SplineImage seen(image, region_of(guesses, reference_, image.size()), reference_.pitch);
  Field field = correlate(seen, std::move(guesses), least_share);
  const auto count = [&](State state) {
    return static_cast<double>(std::ranges::count(field.samples, state, &FieldSample::state));
  };
  const double share =
      count(State::measured) / std::max(count(State::measured) + count(State::unmatched), 1.0);
  field_ = std::make_shared<const Field>(std::move(field));
  vertices_ = vertices;
  return share;
}

Field Correlator::correlate(const SplineImage& image, Grid<Warp> warps, double least_share) {
  constexpr int most_rounds = 5;
  // Errors against exact truth, over those that the fit implies, which takes its estimated priors as known.
  constexpr double error_factor = 1.25;
  // In samples. A round of Gauss-Newton leaves at most a third of its step, and the last leaves a third of
  // that.
  constexpr double settled = 0.2;
  const int pitch = reference_.pitch;
  Matching matching(reference_, renewal_.blocks_for(reference_, image, warps), image, warps);
  Grid<CellEstimate> estimates;
  std::optional<Cracks> cracks;
  bool is_last = false;
  for (int round = 1;; ++round) {
    matching.grow();
    if (matching.matched_share() <= least_share) {
      return unmatched_field();
    }
    const auto [measurements, coarseness] = Measurements(matching);
    estimates = {};  // Or two would be held at once.
    estimates = fit_field(measurements, {}, is_last);
    // A gauge is for strain alone. It would blunt the displacements, and the matches that start from them.
    const Grid<CellEstimate> means =
        is_last && gauge_px_ ? fit_field(measurements, *gauge_px_ / pitch, true) : Grid<CellEstimate>();
    for_each_in(means.all(), [&](cv::Point cell) {
      estimates[cell].warp.gradient = means[cell].warp.gradient;
      estimates[cell].gradient_variance = means[cell].gradient_variance;
      estimates[cell].gauge = means[cell].gauge;
    });
    cracks.emplace(matching, measurements).refit(matching, measurements, estimates);
    std::vector<double> steps;
    for_each_in(warps.all(), [&](cv::Point cell) {
      if (matching.is_matched(cell)) {
        steps.push_back((estimates[cell].warp.shift - warps[cell].shift).norm());
        warps[cell] = estimates[cell].warp;
      }
    });
    if (is_last) {
      const auto factor = static_cast<float>(square(error_factor * coarseness));
      for (CellEstimate& estimate : estimates.values()) {
        estimate.shift_variance *= factor;
        estimate.gradient_variance *= factor;
      }
      break;
    }
    is_last = round + 1 == most_rounds || quantile(steps, 0.95) < settled;
    matching.compare();
  }

  renewal_.conclude(reference_, image, matching, estimates);

  Field field = unmatched_field();
  for_each_in(warps.all(), [&](cv::Point cell) {
    FieldSample& sample = field.samples[cell.y * field.columns + cell.x];
    float correlation = matching.correlation(cell);
    if (reference_.blocks[cell].is_empty()) {  // On the border, it takes its neighbours' word.
      for_each_in(warps.around(cell, 1),
                  [&](cv::Point other) { correlation = std::max(correlation, matching.correlation(other)); });
    }
    if (sample.state != State::unmatched) {
      return;
    }
    if (const auto [opening, middle] = cracks->at(cell); opening > 0) {
      // A point there may have gone with either face.
      const float opening_px = static_cast<float>(pitch) * opening;
      sample = {State::crack, static_cast<float>(pitch) * middle, Eigen::Vector2f::Constant(opening_px / 2)};
      sample.opening_px = opening_px;
    } else if (correlation > 0 && opening == 0) {
      sample = sample_of(estimates[cell], correlation, reference_);
    }
  });
  return field;
}

bool Correlator::serialise(const Archive& archive) {
  Field field = archive.is_read() ? unmatched_field() : *field_;
  cv::Size cells = archive.is_read() ? cv::Size() : triangles_.size();
  archive.hint("cells", cells);
  const bool has_field = cells == triangles_.size();
  if (has_field) {
    const Archive part = archive.as_given();
    std::vector<FieldSample>& samples = field.samples;
    std::vector<std::uint8_t> states(samples.size());
    std::ranges::transform(samples, states.begin(),
                           [](const FieldSample& each) { return static_cast<std::uint8_t>(each.state); });
    part.hint("states", states);
    for (std::size_t index = 0; index < states.size(); ++index) {
      archive.require(states[index] <= static_cast<int>(State::crack), "states");
      samples[index].state = static_cast<State>(states[index]);
    }
    part.column("displacements", samples, &FieldSample::displacement_px);
    part.column("uncertainties", samples, &FieldSample::uncertainty_px);
    part.column("gradients", samples, &FieldSample::gradient);
    part.column("strain_uncertainties", samples, &FieldSample::strain_uncertainty);
    part.column("correlations", samples, &FieldSample::correlation);
    part.column("gauges", samples, &FieldSample::gauge_px);
    part.column("openings", samples, &FieldSample::opening_px);
    archive.require(std::ssize(samples) == cells.area(), "openings");
    archive.hint("vertices", vertices_);
    renewal_.serialise(archive / "renewal", cells);
  }
  if (archive.is_read()) {
    field_ = std::make_shared<const Field>(std::move(field));
  }
  return has_field;
}

}  // namespace limber::tracking::dic
