#pragma once

#include <vector>

#include "physics/stepping/motion_model.hpp"
#include "simulation/scene_objects.hpp"
#include "simulation/scenes.hpp"

namespace limber::simulation {

/// Plays a scene out with limber's physics.
class Animation {
 public:
  /// Lets the object come to rest before the action starts.
  explicit Animation(Scene scene);

  /// Takes the action on to `progress`, from 0 to 1, in the time `duration_s`.
  void advance(double progress, double duration_s);

  [[nodiscard]] Mesh object() const;
  [[nodiscard]] std::vector<Eigen::Vector3d> grippers() const;

  /// All that there is to film, the object first.
  [[nodiscard]] std::vector<SceneObject> props() const;

 private:
  /// A point of the object that keeps its offset from a gripper.
  struct Hold {
    std::size_t gripper;
    shapes::Stencil at;
    Eigen::Vector3d offset;
  };

  Scene scene_;
  physics::ImplicitEuler motion_model_;
  physics::Motion motion_;
  std::vector<Hold> holds_;
  double progress_ = 0;
};

}  // namespace limber::simulation
