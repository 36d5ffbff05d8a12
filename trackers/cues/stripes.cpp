#include "trackers/cues/stripes.hpp"

#include "shapes/geometry.hpp"

namespace limber {

StripesCue::Hues StripesCue::hues_along(const View& view) {
  constexpr int stretches = 16;
  constexpr int places = 8;
  constexpr double dark = 16;
  const Observation& frame = view.frame();
  const Points line = resample(view.mesh().vertices, stretches * places);
  Hues hues(stretches);
  for (int stretch = 0; stretch < stretches && !frame.color.empty(); ++stretch) {
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (const auto& point : line.middleCols(stretch * places, places).colwise()) {
      if (const cv::Point pixel = nearest_pixel(frame.camera.project(point)); frame.is_object(pixel)) {
        const cv::Vec3b& colour = frame.color(pixel);
        sum += Eigen::Vector3d(std::log((colour[0] + dark) / (colour[1] + dark)),
                               std::log((colour[2] + dark) / (colour[1] + dark)), 1);
      }
    }
    if (2 * sum.z() > places) {
      hues[stretch] = sum.hnormalized();
    }
  }
  return hues;
}

std::optional<double> StripesCue::familiarity(const View& view) const {
  constexpr double least_spread = 0.15;  // Shade and the ground's colour make less than this.
  constexpr double fewest = 6;
  const Hues now = hues_along(view);
  double count = 0;
  double squares = 0;
  double changes = 0;
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  for (std::size_t stretch = 0; stretch < first_.size(); ++stretch) {
    const auto& first = first_[stretch];
    if (first) {
      ++count;
      sum += *first;
      squares += first->squaredNorm();
      changes += (now[stretch].value_or(*first) - *first).squaredNorm();
    }
  }
  const double spread = squares - sum.squaredNorm() / std::max(count, 1.0);
  return count >= fewest && spread > count * square(least_spread)
             ? std::optional(std::max(1 - changes / (2 * spread), 0.0))
             : std::nullopt;
}

void StripesCue::learn(const View& view) {
  if (first_.empty()) {
    first_ = hues_along(view);
  }
}

}  // namespace limber
