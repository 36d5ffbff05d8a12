#include "tests/video/footage.hpp"

#include <cmath>
#include <limber/trackers/learning.hpp>
#include <numbers>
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

/// Points round an ellipse, or along a worm.
Mesh landmarks_on(const Actor& actor) {
  constexpr int count = 24;
  Mesh mesh;
  mesh.vertices = Points::Zero(3, count);
  for (int i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    mesh.vertices.col(i).head<2>() =
        actor.is_worm
            ? actor.pixel(Actor::worm_length * (i / (count - 1.0) - 0.5))
            : actor.pixel(Actor::long_radius * std::cos(angle), Actor::short_radius * std::sin(angle));
    if (!actor.is_worm || i + 1 < count) {
      mesh.segments.push_back({i, (i + 1) % count});
    }
  }
  return mesh;
}

/// An actor, as a user might describe it.
class ActorShape final : public ParametricShape {
 public:
  explicit ActorShape(bool is_worm) : is_worm_(is_worm) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override { return {{"change", 0, 0.3}}; }
  [[nodiscard]] Mesh mesh(const Eigen::VectorXd& values) const override {
    return landmarks_on({is_worm_, {}, 0, values[0]});
  }

 private:
  bool is_worm_;
};

LearnedShape learned_actor(bool is_worm, bool has_images) {
  std::vector<ShapeExample> examples;
  for (int index = 0; index < 8; ++index) {
    const Actor actor{
        is_worm, {50.0 + 13 * index, 90.0 - 5 * index}, 0.06 * index, 0.05 * (index * 3 % 8) - 0.1};
    examples.push_back({"an actor", landmarks_on(actor)});
    if (has_images) {
      examples.back().picture = [=] { return film({actor}, index).frame.color; };
    }
  }
  return learn_shape(examples);
}

Template oval_template() {
  TemplatePart rim{.form = TemplatePart::Form::spline, .numbers = {}, .is_outline = true};
  for (int index = 0; index <= 8; ++index) {
    const double angle = std::numbers::pi * (index % 8) / 4;
    rim.numbers.insert(rim.numbers.end(),
                       {std::to_string(std::cos(angle)) + " * length", std::to_string(std::sin(angle))});
  }
  return {{{"length", 1.5, 0.3}}, {rim}};
}

std::vector<VideoTrial> all_video_trials() {
  std::vector<VideoTrial> trials;
  for (const ObjectKind& kind : object_kinds()) {
    for (const ModelKind& model :
         kind.needs_depth || kind.name == "cells" ? std::vector<ModelKind>() : kind.models) {
      VideoTrial trial{{.object = std::string(kind.name), .model = std::string(model.name)}};
      if (model.name == "eigenmodes") {
        trial.options.shape = learned_actor(trial.is_curve(), false);
      } else if (model.name == "own") {
        trial.options.shape = std::make_shared<ActorShape>(trial.is_curve());
      } else if (model.name == "template") {
        trial.options.shape = oval_template();
      }
      trials.push_back(trial);
    }
  }
  trials.push_back({{.object = "outline", .model = "levelset", .shape = learned_actor(false, false)}});
  trials.push_back({{.object = "landmarks", .shape = learned_actor(false, true)}});
  return trials;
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

VideoTrial each_video_trial(Coverage coverage) {
  static const std::vector<VideoTrial> trials = all_video_trials();
  return each_of(trials, coverage);
}

double overlap_with(const Result& result, const Take& take) {
  const cv::Mat found = result.mask.whole();
  const cv::Mat truth = take.labels == result.label;
  return 1.0 * cv::countNonZero(found & truth) / cv::countNonZero(found | truth);
}

}  // namespace limber::test
