#include "trackers/smoothing/blend.hpp"

#include <algorithm>

#include "shapes/level_set/zero_level.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/polylines.hpp"
#include "trackers/results/labels.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::tracking {
namespace {

Mask trimmed_mask(const cv::Mat1b& pixels, const cv::Rect& window, cv::Size frame) {
  const cv::Rect used = cv::boundingRect(pixels);
  return used.empty() ? Mask{frame, {}, {}} : Mask{frame, used + window.tl(), pixels(used).clone()};
}

/// The distance is capped. Outlines further apart differ about a part, not by noise, and halfway is wrong.
shapes::Field distance_field(const cv::Mat1b& pixels) {
  constexpr float cap_px = 5;
  shapes::Field field =
      shapes::signed_distance({.size = {pixels.cols, pixels.rows, 1}}, {pixels.data, pixels.total()});
  for (float& value : field.values) {
    value = std::clamp(value, -cap_px, cap_px);
  }
  return field;
}

void adopt_shape(Result& result, const Result& other) {
  result.mesh = other.mesh;
  result.vertex_visible = other.vertex_visible;
  result.mask = other.mask;
}

/// The zero level of the weighted mean of two signed distances.
void blend_regions(Result& result, const Mask& other, double share, const cv::Mat1b& taken) {
  constexpr double grid_blur_px = 0.7;  // Takes out the steps that the distance to whole pixels has.
  const cv::Size frame = result.mask.frame;
  const cv::Rect window = vision::grown(result.mask.box | other.box, 3) & cv::Rect({}, frame);
  shapes::Field field = distance_field(pixels_in(result.mask, window));
  shapes::Field others = distance_field(pixels_in(other, window));
  cv::Mat1f mean(window.height, window.width, field.values.data());
  cv::addWeighted(mean, 1 - share, cv::Mat1f(window.height, window.width, others.values.data()), share, 0,
                  mean);
  cv::GaussianBlur(mean, mean, {}, grid_blur_px);
  mean.setTo(0.5, taken(window) & (mean < 0));

  result.mask = trimmed_mask(mean < 0, window, frame);
  result.mesh = shapes::contours(field);
  result.mesh.vertices.colwise() += Eigen::Vector3d(window.x, window.y, 0);
  result.vertex_visible.assign(result.mesh.vertices.cols(), true);
}

/// The points of the chain `other` that are as far along it as the vertices of `own` are along theirs.
Points matching_points(const Points& own, const Points& other) {
  constexpr int fineness = 2000;
  const Points fine = shapes::resample(other, fineness + 1);
  const Eigen::VectorXd along = shapes::distances_along(own);
  Points matches(3, own.cols());
  for (Eigen::Index i = 0; i < own.cols(); ++i) {
    matches.col(i) = fine.col(nearest_int(fineness * along[i] / std::max(along[along.size() - 1], 1e-9)));
  }
  return matches;
}

/// The seen part of a curve, at its own width.
Mask curve_mask(const Result& curve) {
  constexpr int bits = 4;
  const double radius_px = curve.mesh.radius_m;
  const auto corner = [](const Eigen::Vector3d& vertex) { return vision::nearest_pixel(vertex.head<2>()); };
  const Points& vertices = curve.mesh.vertices;
  const cv::Rect around(corner(vertices.rowwise().minCoeff()), corner(vertices.rowwise().maxCoeff()));
  const cv::Rect window = vision::grown(around, cvCeil(radius_px) + 2) & cv::Rect({}, curve.mask.frame);
  if (window.empty()) {
    return {curve.mask.frame, {}, {}};
  }
  const auto fine = [&](int vertex) {
    return corner((vertices.col(vertex) - Eigen::Vector3d(window.x, window.y, 0)) * (1 << bits));
  };
  cv::Mat1b pixels(window.size(), 0);
  for (const auto& [from, to] : curve.mesh.segments) {
    if (curve.vertex_visible[from] && curve.vertex_visible[to]) {
      cv::line(pixels, fine(from), fine(to), 255, std::max(1, nearest_int(2 * radius_px - 1)), cv::LINE_8,
               bits);
    }
  }
  return trimmed_mask(pixels, window, curve.mask.frame);
}

/// Each vertex moves towards its match. The other curve may run either way, having been made from a mask.
void blend_curves(Result& result, const Result& other, double share) {
  constexpr double most_gap_per_length = 0.05;
  Points& own = result.mesh.vertices;
  const auto gap_to = [&](const Points& matches) { return shapes::mean_distance(matches, own); };
  const Points along = matching_points(own, other.mesh.vertices);
  const Points against = matching_points(own, other.mesh.vertices.rowwise().reverse());
  const Points& matches = gap_to(along) <= gap_to(against) ? along : against;
  const double step =
      gap_to(matches) > most_gap_per_length * shapes::length_of(result.mesh) ? std::round(share) : share;
  if (step > 0) {
    own += step * (matches - own);
    if (result.status != Status::tracked && other.status == Status::tracked) {
      result.vertex_visible.assign(own.cols(), true);
    }
    result.mask = curve_mask(result);
  }
}

bool is_open_curve(const Mesh& mesh) {
  return !mesh.segments.empty() && !shapes::polylines_of(mesh).front().is_closed;
}

}  // namespace

double overlap_of(const Mask& first, const Mask& second) {
  if ((first.box & second.box).empty()) {
    return first.box.empty() && second.box.empty() ? 1 : 0;
  }
  const cv::Rect window = first.box | second.box;
  const cv::Mat1b one = pixels_in(first, window);
  const cv::Mat1b other = pixels_in(second, window);
  const int either = cv::countNonZero(one | other);
  return either == 0 ? 1 : 1.0 * cv::countNonZero(one & other) / either;
}

void blend_shape(Result& result, const Result& other, double share, const cv::Mat1b& taken) {
  constexpr double least_overlap = 0.25;
  if (is_open_curve(result.mesh) && is_open_curve(other.mesh)) {
    blend_curves(result, other, share);
  } else if (!result.mask.box.empty() && overlap_of(result.mask, other.mask) >= least_overlap) {
    blend_regions(result, other.mask, share, taken);
  } else {
    if (share > 0.5) {
      adopt_shape(result, other);
    }
    if (!result.mask.box.empty() && cv::countNonZero(result.mask.pixels & taken(result.mask.box)) > 0) {
      blend_regions(result, Mask(result.mask), 0, taken);
    }
  }
}

}  // namespace limber::tracking
