#include "trackers/results/outline_measures.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/archive.hpp"
#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/polylines.hpp"

namespace limber::tracking {
namespace {

double cross_in_plane(const Eigen::Vector2d& first, const Eigen::Vector2d& second) {
  return first.x() * second.y() - first.y() * second.x();
}

/// The sum of the angles, left and right alike, by which a path turns. It is taken between chords of several
/// pixels, since shorter ones would measure the pixel grid.
double total_turning(const Points& path, double length, bool is_closed) {
  constexpr double chord_px = 5;
  constexpr int fewest_chords = 8;
  const int chords = std::max(fewest_chords, static_cast<int>(length / chord_px));
  const Points even = shapes::resample(path, chords + 1);
  const auto chord = [&](int i) -> Eigen::Vector2d {
    return (even.col(i % chords + 1) - even.col(i % chords)).head<2>();
  };
  const int corners = is_closed ? chords : chords - 1;
  double turning = 0;
  for (int i = 0; i < corners; ++i) {
    turning += std::abs(std::atan2(cross_in_plane(chord(i), chord(i + 1)), chord(i).dot(chord(i + 1))));
  }
  return turning * chords / corners;
}

/// Integrals along all the polylines of a mesh.
struct OutlineSums {
  bool is_open = false;
  double length = 0;
  double area = 0;
  double turning = 0;
  Eigen::Vector2d length_moment = Eigen::Vector2d::Zero();
  Eigen::Vector2d area_moment = Eigen::Vector2d::Zero();

  explicit OutlineSums(const Mesh& mesh) {
    for (const shapes::Polyline& polyline : shapes::polylines_of(mesh)) {
      is_open = is_open || !polyline.is_closed;
      const Points path = shapes::path_of(polyline, mesh.vertices);
      double own_length = 0;
      for (Eigen::Index i = 0; i + 1 < path.cols(); ++i) {
        const Eigen::Vector2d from = path.col(i).head<2>();
        const Eigen::Vector2d to = path.col(i + 1).head<2>();
        own_length += (to - from).norm();
        length_moment += (to - from).norm() * (from + to) / 2;
        area += cross_in_plane(from, to) / 2;
        area_moment += cross_in_plane(from, to) * (from + to) / 6;
      }
      length += own_length;
      turning += own_length > 0 ? total_turning(path, own_length, polyline.is_closed) : 0;
    }
  }

  [[nodiscard]] std::optional<Eigen::Vector2d> centroid() const {
    constexpr double least_area = 1e-3;
    if (!is_open && area > least_area) {
      return area_moment / area;
    }
    return length > 0 ? std::optional<Eigen::Vector2d>(length_moment / length) : std::nullopt;
  }
};

}  // namespace

void blank_if_lost(std::vector<Measure>& measures, Status status) {
  for (Measure& measure : measures) {
    measure.value = status == Status::lost ? std::numeric_limits<double>::quiet_NaN() : measure.value;
  }
}

std::vector<Measure> OutlineMeasures::next(const Mesh& mesh, double time_s, Status status) {
  const OutlineSums sums(mesh);
  const Eigen::Vector2d centroid = sums.centroid().value_or(centroid_.value_or(Eigen::Vector2d::Zero()));
  const double rate = 1 / (time_s > time_s_ ? time_s - time_s_ : usual_step_s);
  const double speed = centroid_ ? (centroid - *centroid_).norm() * rate : 0;
  if (status != Status::lost) {  // Or finding it again would count as a leap within one frame.
    centroid_ = centroid;
    time_s_ = time_s;
  }

  std::vector<Measure> measures;
  const auto add = [&](std::string_view in_pixels, std::string_view in_metres, double value, int power) {
    measures.push_back(pixel_size_m_ ? Measure{in_metres, value * std::pow(*pixel_size_m_, power)}
                                     : Measure{in_pixels, value});
  };
  if (sums.is_open) {
    add("length_px", "length_m", sums.length, 1);
  } else {
    add("area_px2", "area_m2", sums.area, 2);
    add("perimeter_px", "perimeter_m", sums.length, 1);
  }
  add("centroid_u_px", "centroid_u_m", centroid.x(), 1);
  add("centroid_v_px", "centroid_v_m", centroid.y(), 1);
  add("curvature_per_px", "curvature_per_m", sums.length > 0 ? sums.turning / sums.length : 0, -1);
  add("speed_px_per_s", "speed_m_per_s", speed, 1);
  blank_if_lost(measures, status);
  return measures;
}

std::vector<Measure> OutlineMeasures::next(const Result& result) {
  std::vector<Measure> measures = next(result.mesh, result.time_s, result.status);
  if (result.field) {
    Mean measured;
    float opening_px = 0;
    for (const FieldSample& sample : result.field->samples) {
      if (sample.state != FieldSample::State::outside) {
        measured.add(static_cast<double>(sample.state == FieldSample::State::measured));
        opening_px = std::fmax(opening_px, sample.opening_px);
      }
    }
    measures.push_back({"measured_share", measured.value()});
    measures.push_back(
        {pixel_size_m_ ? "crack_opening_m" : "crack_opening_px", pixel_size_m_.value_or(1) * opening_px});
    blank_if_lost(measures, result.status);
  }
  return measures;
}

void OutlineMeasures::serialise(const Archive& archive) {
  archive.serialise("centroid", centroid_);
  archive.hint("time_s", time_s_);
}

}  // namespace limber::tracking
