#pragma once

#include <cmath>
#include <limber/physics/simulator.hpp>

namespace limber::control {
class RobotModel;
}  // namespace limber::control

namespace limber {

// All places in a design are as they lie in the robot's relaxed shape.

/// Turns a part of the robot, which is rigid. It is set to an angle in rad, and answers with a torque in N m.
struct Motor {
  Volume part;
  Eigen::Vector3d pivot = Eigen::Vector3d::Zero();
  Eigen::Vector3d axis = Eigen::Vector3d::UnitZ();
};

/// Slides without friction. It is set to a tension in N, and answers with the length drawn in, in metres.
struct Cable {
  Eigen::Vector3d winch = Eigen::Vector3d::Zero();  ///< Fixed in the world.
  Points guides{};                                  ///< In the robot. The cable is tied to the last.
};

/// It is set to a pressure in Pa, and answers with its growth in m^3.
struct Chamber {
  Mesh wall;  ///< A closed surface, whose triangles face away from the fluid.
};

struct Range {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
};

struct Actuator {
  std::variant<Motor, Cable, Chamber> kind;
  Range setting{};  ///< Give a finite one. A cable cannot push.
  Range answer{};   ///< Only the inverse solver heeds it.
};

struct RobotDesign {
  Mesh shape;  ///< A solid: tetrahedra, or a closed surface.
  Material material;
  World world{};  ///< Its obstacles have no friction here.
  std::vector<Volume> rigid_parts{};
  std::vector<Actuator> actuators{};
  Points tips{};  ///< The points that are steered and watched.
};

/// A soft body with rigid parts and actuators, which is always in equilibrium. A copy goes its own way.
class SoftRobot {
 public:
  /// Each actuator starts at the setting nearest to 0. Throws InputError if the design cannot be used.
  explicit SoftRobot(const RobotDesign& design);
  SoftRobot(const SoftRobot& other);
  SoftRobot(SoftRobot&&) noexcept;
  SoftRobot& operator=(const SoftRobot& other);
  SoftRobot& operator=(SoftRobot&&) noexcept;
  ~SoftRobot();

  /// One setting for each actuator. If one is out of its range, or the body finds no equilibrium, it throws
  /// InputError and stays as it was.
  void actuate(const Eigen::VectorXd& settings);

  /// Makes it the twin of a real robot, whose tips were seen here at the present settings: it takes on the
  /// unknown loads that would bring its own tips a `share` of the way there.
  void correct(const Points& seen_tips, double share = 0.5);

  [[nodiscard]] Mesh shape() const;
  [[nodiscard]] Points tips() const;
  [[nodiscard]] Eigen::VectorXd settings() const;
  [[nodiscard]] Eigen::VectorXd answers() const;

 private:
  friend class control::RobotModel;

  std::unique_ptr<control::RobotModel> robot_model_;
};

}  // namespace limber
