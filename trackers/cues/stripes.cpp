#include "trackers/cues/stripes.hpp"

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/rods.hpp"

namespace limber::tracking {

StripesCue::Hues StripesCue::hues_along(const View& view) {
  constexpr int stretches = 16;
  constexpr int places = 5;
  constexpr double dark = 16;
  const vision::Observation& frame = view.frame();
  const Points line = shapes::resample(
      shapes::path_of(shapes::rods_of(view.mesh().segments).front(), view.mesh()), stretches * places);
  Hues hues(stretches);
  for (int stretch = 0; stretch < stretches && !frame.color.empty(); ++stretch) {
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (int place = 0; place < places; ++place) {
      const Eigen::Vector3d point = line.col(stretch * places + place);
      if (const cv::Point pixel = vision::nearest_pixel(frame.camera.project(point));
          frame.is_object(pixel)) {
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

/// A rope that rolls shows other hues, so it counts only whether they would suit it better turned round.
std::optional<double> StripesCue::familiarity(const View& view) const {
  constexpr double shade = 0.15;  // Shade and the ground change a hue by about this.
  const Hues now = hues_along(view);
  double forwards = static_cast<double>(first_.size()) * square(shade);
  double backwards = forwards;
  for (std::size_t stretch = 0; stretch < first_.size(); ++stretch) {
    const auto& seen = now[stretch];
    const auto& own = first_[stretch];
    const auto& opposite = first_[first_.size() - 1 - stretch];
    if (seen && own && opposite) {
      forwards += (*seen - *own).squaredNorm();
      backwards += (*seen - *opposite).squaredNorm();
    }
  }
  return first_.empty() ? 1 : std::min(3 * backwards / (forwards + backwards), 1.0);
}

void StripesCue::learn(const View& view) {
  if (first_.empty()) {
    first_ = hues_along(view);
  }
}

}  // namespace limber::tracking
