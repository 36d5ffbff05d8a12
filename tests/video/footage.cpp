#include "tests/video/footage.hpp"

#include <cmath>
#include <opencv2/core.hpp>
#include <optional>

#include "tests/catch.hpp"

namespace limber::test {
namespace {

double curvature_of(const Actor& worm) {
  return (1 + worm.change) / Actor::worm_length;
}

cv::Point2d turned(cv::Point2d point, double angle) {
  return {point.x * std::cos(angle) - point.y * std::sin(angle),
          point.x * std::sin(angle) + point.y * std::cos(angle)};
}

/// The inverse of `Actor::pixel`, if the pixel is on the actor.
std::optional<cv::Point2d> material_at(const Actor& actor, cv::Point2d pixel) {
  constexpr double worm_radius = 3.5;
  const cv::Point2d local = turned(pixel - actor.centre, -actor.turn_rad);
  if (!actor.is_worm) {
    const cv::Point2d material(local.x / (1 + actor.change), local.y);
    const bool is_on = std::hypot(material.x / Actor::long_radius, material.y / Actor::short_radius) < 1;
    return is_on ? std::optional(material) : std::nullopt;
  }
  const double radius = 1 / curvature_of(actor);
  const cv::Point2d material(radius * std::atan2(local.x, radius - local.y),
                             radius - std::hypot(local.x, radius - local.y));
  const bool is_on = std::abs(material.x) < Actor::worm_length / 2 && std::abs(material.y) < worm_radius;
  return is_on ? std::optional(material) : std::nullopt;
}

/// From -1 to 1, with no period that a tracker could slip by.
double mottle(cv::Point2d at) {
  return (std::sin(0.53 * at.x + 2 * std::sin(0.21 * at.y)) +
          std::sin(0.47 * at.y + 2 * std::sin(0.17 * at.x))) /
         2;
}

}  // namespace

Eigen::Vector2d Actor::pixel(double along, double across) const {
  const double radius = 1 / curvature_of(*this);
  const cv::Point2d local = is_worm ? cv::Point2d((radius - across) * std::sin(along / radius),
                                                  radius - (radius - across) * std::cos(along / radius))
                                    : cv::Point2d(along * (1 + change), across);
  const cv::Point2d place = centre + turned(local, turn_rad);
  return {place.x, place.y};
}

Take film(const std::vector<Actor>& actors, int index) {
  const cv::Size size(200, 150);
  cv::RNG random(index + 1);
  cv::Mat3b picture(size);
  Take take{{}, cv::Mat1w(size, 0)};
  for (int v = 0; v < size.height; ++v) {
    for (int u = 0; u < size.width; ++u) {
      cv::Vec3d colour = cv::Vec3d(90, 70, 50) + cv::Vec3d::all(15 * mottle(cv::Point(v, u)));
      for (const Actor& actor : actors) {
        if (const auto material = material_at(actor, cv::Point(u, v))) {
          colour = cv::Vec3d(70, 160, 210) + cv::Vec3d::all(25 * mottle(*material));
          take.labels(v, u) = actor.label;
        }
      }
      picture(v, u) = colour + cv::Vec3d::all(random.gaussian(2));
    }
  }
  take.frame.color = picture;
  take.frame.time_s = index / 25.0;
  return take;
}

Actor VideoTrial::actor(int index) const {
  return {is_curve(), {60 + 2.0 * index, 45 + 1.5 * index}, 0.2 + 0.02 * index, 0.015 * index};
}

VideoTrial each_video_trial() {
  std::vector<VideoTrial> trials;
  for (const ObjectKind& kind : object_kinds()) {
    for (const std::string_view model : kind.models) {
      if (!kind.needs_depth) {
        trials.push_back({{.object = std::string(kind.name), .model = std::string(model)}});
      }
    }
  }
  const std::size_t count = trials.size();
  return trials.at(GENERATE_COPY(range<std::size_t>(0, count)));
}

double overlap_with(const Result& result, const Take& take) {
  const cv::Mat found = result.mask.whole();
  const cv::Mat truth = take.labels == result.label;
  return 1.0 * cv::countNonZero(found & truth) / cv::countNonZero(found | truth);
}

}  // namespace limber::test
