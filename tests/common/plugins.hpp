#pragma once

#include "trackers/models/plugged.hpp"

namespace limber::test {

/// A model whose nodes are the vertices of a body.
inline tracking::Model model_with(physics::Body body) {
  tracking::Model model;
  model.mesh = body.rest;
  model.mapping = std::make_unique<shapes::IdentityMapping>();
  model.body = std::move(body);
  return model;
}

/// A user's space that is turned, shifted and in other units than the loop's.
inline Eigen::Affine3d odd_space() {
  return Eigen::Translation3d(1, -2, 0.5) * Eigen::AngleAxisd(0.7, Eigen::Vector3d(1, 2, 2) / 3) *
         Eigen::Scaling(0.5);
}

/// The same springs in every frame, as a cue or as an energy.
class FixedSprings final : public plugin::Cue, public plugin::Energy {
 public:
  explicit FixedSprings(std::vector<plugin::Spring> springs) : springs_(std::move(springs)) {}

  [[nodiscard]] std::vector<plugin::Spring> match(const Frame& /*frame*/,
                                                  const Mesh& /*estimate*/) const override {
    return springs_;
  }
  [[nodiscard]] std::vector<plugin::Spring> linearise(const Mesh& /*rest*/,
                                                      const Points& /*vertices*/) const override {
    return springs_;
  }

 private:
  std::vector<plugin::Spring> springs_;
};

/// Each vertex goes on as it was going, slows down over `coasting_s`, and is carried along at `drift`.
class Coasting final : public plugin::MotionModel {
 public:
  explicit Coasting(double coasting_s, Eigen::Vector3d drift = Eigen::Vector3d::Zero())
      : coasting_s_(coasting_s), drift_(std::move(drift)) {}

  [[nodiscard]] Points predict(const Mesh& shape, const Points& velocity, double step_s) const override {
    return shape.vertices + step_s * ((std::exp(-step_s / coasting_s_) * velocity).colwise() + drift_);
  }

 private:
  double coasting_s_;
  Eigen::Vector3d drift_;
};

}  // namespace limber::test
