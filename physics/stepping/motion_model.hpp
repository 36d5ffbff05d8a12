#pragma once

#include <limber/gripper.hpp>
#include <optional>
#include <span>

#include <limber/plane.hpp>
#include "physics/body.hpp"
#include "physics/solvers/newton_system.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::physics {

constexpr double standard_gravity = 9.81;

struct Environment {
  Eigen::Vector3d gravity = Eigen::Vector3d::Zero();  ///< In m/s^2.
  std::optional<Plane> table{};
  double friction = 0.5;
  /// How many times larger the scene is than one on a table. A tracker's lengths and speeds go with it, and
  /// so does the sag that it expects: it does not know the material, and a small thing is stiff for its
  /// weight.
  double scale = 1;
};

struct Motion {
  Points position;
  Points velocity;
  Points support;  ///< The acceleration that unseen things, such as a hand or a clamp, give each node.

  std::vector<int> hooks;  ///< Nodes that the rest hangs from, which keep their height.

  /// At rest, with nothing holding it.
  explicit Motion(const Points& nodes)
      : position(nodes), velocity(Points::Zero(3, nodes.cols())), support(velocity) {}

  void move_to(const Points& next, double step_s) {
    velocity = (next - position) / step_s;
    position = next;
  }
};

struct Prediction {
  Points position;
  /// What it costs, elasticity and pins aside, to end the step anywhere. With it, a correction to one part
  /// carries the others along as the same physics would.
  EnergySum cost;
};

/// Another object, which a body may rest on but does not push.
struct Neighbour {
  Mesh mesh;
  Points velocity;
};

/// What holds a body at the end of a step.
struct Attachments {
  const Energy& pins;
  const std::vector<Gripper>& grippers;  ///< Those behind the pins, in the user's frame.
  /// The other objects of the scene, in the body's space.
  std::span<const Neighbour> neighbours{};
};
class Engine;

/// Says where a body will be after a time step.
class MotionModel {
 public:
  virtual ~MotionModel() = default;

  [[nodiscard]] virtual Prediction predict(const Motion& motion, double step_s, const Attachments& grips) = 0;

  /// Tells it how a frame has ended, the first included, and which points of the skin were seen there.
  virtual void learn(const Motion& /*motion*/, const std::vector<Gripper>& /*grippers*/,
                     const std::vector<int>& /*seen*/) {}

  /// Saves or resumes what it has learned, as of a frame that ended so.
  virtual void serialise(const Archive& /*archive*/, const Motion& /*motion*/,
                         const std::vector<Gripper>& /*grippers*/) {}

  /// If it knows the material: the object as of that frame.
  [[nodiscard]] virtual const Engine* engine() const { return nullptr; }
};

/// Every node goes on as it was going, and slows down over `coasting_s`.
class ConstantVelocity final : public MotionModel {
 public:
  ConstantVelocity(const Body& body, double coasting_s) : mass_kg_(body.mass_kg), coasting_s_(coasting_s) {}

  [[nodiscard]] Prediction predict(const Motion& motion, double step_s, const Attachments& grips) override;

 private:
  Eigen::VectorXd mass_kg_;
  double coasting_s_;
};

/// Backward Euler as a minimisation (Martin et al. 2011), with gravity, contact and friction. Unlike an
/// `Engine`, it stops short of the minimum and hands its energy on, since registration finishes the descent.
class ImplicitEuler final : public MotionModel {
 public:
  /// Drag slows free motion over `coasting_s`. Each prediction takes `iterations` Newton steps.
  ImplicitEuler(Body body, Environment environment, double coasting_s, int iterations);

  [[nodiscard]] Prediction predict(const Motion& motion, double step_s, const Attachments& grips) override;

 private:
  Body body_;
  Environment environment_;
  double coasting_s_;
  int iterations_;
  NewtonSystem system_;
};

}  // namespace limber::physics
