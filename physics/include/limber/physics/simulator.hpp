#pragma once

#include <limber/gripper.hpp>
#include <limber/physics/material.hpp>
#include <limber/plane.hpp>
#include <limber/shapes/mesh.hpp>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace limber::physics {
class Engine;
}  // namespace limber::physics

namespace limber {

struct Sphere {
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  double radius_m = 0;
};

struct Capsule {
  Eigen::Vector3d from = Eigen::Vector3d::Zero();
  Eigen::Vector3d to = Eigen::Vector3d::Zero();
  double radius_m = 0;
};

/// A part of space. A plane stands for all that is behind it, and a mesh for all behind its triangles.
using Volume = std::variant<Plane, Sphere, Capsule, Mesh>;

/// A spring of no length from a point of the object to a fixed anchor.
struct Tether {
  Eigen::Vector3d point = Eigen::Vector3d::Zero();  ///< As it lies in the first shape.
  Eigen::Vector3d anchor = Eigen::Vector3d::Zero();
  double stiffness_n_per_m = 0;
};

/// All that acts on the object and does not change.
struct World {
  Eigen::Vector3d gravity = Eigen::Vector3d::Zero();  ///< In m/s^2.
  Eigen::Vector3d wind = Eigen::Vector3d::Zero();     ///< In m/s. It acts through the material's drag.
  std::vector<Volume> obstacles{};
  std::vector<Volume> pinned{};  ///< What starts within these stays where it is.
  std::vector<Tether> tethers{};
};

/// What is done to the object at one instant.
struct Handling {
  std::vector<Gripper> grippers{};
  std::map<int, Sphere> probes{};  ///< Balls that push, by id.
};

/// In newtons, on the object.
struct Forces {
  std::map<int, Eigen::Vector3d> grippers;  ///< Of those that hold, by id.
  std::map<int, Eigen::Vector3d> probes;
  std::vector<Eigen::Vector3d> obstacles;
  Eigen::Vector3d pinned = Eigen::Vector3d::Zero();  ///< Of all pinned regions and tethers.
};

/// An object and its world at the start.
struct Setup {
  /// A rope has segments, a cloth triangles, and a solid a closed surface or tetrahedra.
  Mesh shape;
  World world{};
  Handling handling{};
  Points velocity{};  ///< Of each vertex, in m/s. Empty if the object is at rest.
};

struct SimulatorOptions {
  std::string integrator{};  ///< One of the model's `integrators`. Empty for its default.
  double step_s = 0;         ///< The longest time step. With 0 the integrator chooses.
  int nodes = 0;             ///< The most that a solid without tetrahedra is given. With 0 the model chooses.
  bool touches_itself = true;
};

/// One value for each vertex.
struct Strain {
  Eigen::VectorXd strain;  ///< The change of length over length, in the direction in which that is greatest.
  /// In the unit of the material's stiffness: the tension in a rope, and otherwise von Mises's stress.
  Eigen::VectorXd stress;
};

/// Moves an object by its physics. A copy goes its own way, and separate ones may run on separate threads.
class Simulator {
 public:
  /// Throws InputError if the shape, the material or the options cannot be used.
  Simulator(const Setup& setup, const Material& material, const SimulatorOptions& options = {});
  Simulator(const Simulator& other);
  Simulator(Simulator&&) noexcept;
  Simulator& operator=(const Simulator& other);
  Simulator& operator=(Simulator&&) noexcept;
  ~Simulator();

  /// Lets time pass, in which grippers and probes move evenly to `next`. A step that proves unstable is
  /// taken again in shorter ones. If that does not help, it throws InputError and stays as it was.
  void advance(double duration_s, const Handling& next = {});

  /// The first shape, with its vertices where they are now. They are always finite.
  [[nodiscard]] const Mesh& shape() const;
  [[nodiscard]] Points velocity() const;
  [[nodiscard]] const Forces& forces() const;
  [[nodiscard]] Strain strain() const;

 private:
  friend class physics::Engine;
  explicit Simulator(const physics::Engine& engine);

  std::unique_ptr<physics::Engine> engine_;
};

}  // namespace limber
