#include "trackers/cues/contour.hpp"

#include "trackers/observation/image_segmenter.hpp"
#include "vision/features/search_line.hpp"

namespace limber::tracking {
namespace {

Eigen::Vector3d colour_between(const cv::Mat3b& image, const Eigen::Vector2d& pixel) {
  const Eigen::Array2d at = pixel.array().max(0).min(Eigen::Array2d(image.cols - 1.001, image.rows - 1.001));
  const Eigen::Array2i corner = at.cast<int>();
  const Eigen::Array2d share = at - corner.cast<double>();
  const auto colour = [&](int right, int down) -> Eigen::Vector3d {
    return Eigen::Matrix<uchar, 3, 1>::Map(image(corner.y() + down, corner.x() + right).val).cast<double>();
  };
  return (1 - share.y()) * ((1 - share.x()) * colour(0, 0) + share.x() * colour(1, 0)) +
         share.y() * ((1 - share.x()) * colour(0, 1) + share.x() * colour(1, 1));
}

/// Moves a rough crossing to the steepest change of colour beside it.
double on_edge(const cv::Mat3b& image, const vision::SearchLine& probe, double shift_px) {
  std::array<Eigen::Vector3d, 4> colours;
  for (int k = 0; k < 4; ++k) {
    colours[k] = colour_between(image, probe.at(shift_px + k - 1.5));
  }
  const Eigen::Array3d steps((colours[1] - colours[0]).squaredNorm(), (colours[2] - colours[1]).squaredNorm(),
                             (colours[3] - colours[2]).squaredNorm());
  constexpr double noise = 100;
  return shift_px + (steps[2] - steps[0]) / (steps.sum() + noise);
}

}  // namespace

std::optional<double> ContourCue::familiarity(const View& view) const {
  constexpr double slack_px = 3;
  const vision::Observation& frame = view.frame();
  double open_px = 1;
  double bordering_px = 0;
  for (const auto& [from, to] : view.mesh().segments) {
    const Eigen::Vector2d span = view.pixels().col(to) - view.pixels().col(from);
    const Eigen::Vector2d middle = view.pixels().col(from) + span / 2;
    const Eigen::Vector2d out = slack_px * Eigen::Vector2d(span.y(), -span.x()).normalized();
    const cv::Point outside = vision::nearest_pixel(middle + out);
    if (frame.bounds().contains(outside) &&
        (frame.is_object(outside) || frame.background(outside) >= vision::Observation::likely)) {
      open_px += span.norm();
      bordering_px +=
          frame.is_object(vision::nearest_pixel(middle - out)) && !frame.is_object(outside) ? span.norm() : 0;
    }
  }
  return bordering_px / open_px;
}

void ContourCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  constexpr double spacing_px = 3;
  constexpr double noise_px = 0.7;
  const vision::Observation& frame = view.frame();
  const cv::Mat1b covered = image_curve_of(view).drawn(frame.object.size());
  const int reach_px = nearest_int(1.3 * round.reach_m / frame.pixel_size_m(view.distance_m())) + 1;
  for (const Segment& segment : view.mesh().segments) {
    const Eigen::Vector2d from = view.pixels().col(segment[0]);
    const Eigen::Vector2d span = view.pixels().col(segment[1]) - from;
    const int samples = std::clamp(nearest_int(span.norm() / spacing_px), 1, 50);
    for (int sample = 0; sample < samples; ++sample) {
      const double along = (sample + 0.5) / samples;
      const vision::SearchLine probe{from + along * span, Eigen::Vector2d(span.y(), -span.x()).normalized(),
                                     view.distance_m(), reach_px};
      const auto crossing =
          probe.crossing([&](const Eigen::Vector2d& pixel) { return frame.object_at(pixel); });
      if (!crossing || !frame.bounds().contains(vision::nearest_pixel(probe.pixel))) {
        continue;
      }
      // Across a gap or a limb lies another part of the outline, which looks after itself.
      bool is_own = true;
      for (int step = 2; step < std::abs(*crossing); ++step) {
        const cv::Point pixel = vision::nearest_pixel(probe.at(*crossing > 0 ? step : -step));
        is_own = is_own && frame.bounds().contains(pixel) && (covered(pixel) != 0) == (*crossing < 0);
      }
      const cv::Point beyond = vision::nearest_pixel(probe.at(*crossing + 1.5));
      const bool is_open =
          frame.bounds().contains(beyond) &&
          (frame.background(beyond) >= vision::Observation::likely || frame.is_object(beyond));
      if (is_own && (is_open || *crossing > 0)) {
        matches.push_back(image_match(view, shapes::point_on(segment, along), probe.outwards,
                                      on_edge(frame.color, probe, *crossing), noise_px, round));
      }
    }
  }
}

}  // namespace limber::tracking
