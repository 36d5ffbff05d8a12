#pragma once

#include "control/robot/drives.hpp"
#include "control/robot/rigid_parts.hpp"

namespace limber::control {

/// A SoftRobot, with what the inverse solver needs besides. Copies share all that does not change.
class RobotModel {
 public:
  /// All that does change.
  struct Configuration {
    Points nodes;
    Eigen::VectorXd settings;
    Points unseen_n;  ///< The loads on the nodes that corrections have added.
  };

  /// The body's compliance, between the actuators (columns) and what they move (rows). It includes what
  /// touches the body now.
  struct Compliance {
    Eigen::MatrixXd nodes;
    Eigen::MatrixXd tips;
    Eigen::MatrixXd answers;
  };

  explicit RobotModel(const RobotDesign& design);

  void actuate(const Eigen::VectorXd& settings);
  void correct(const Points& seen_tips, double share);

  [[nodiscard]] Compliance compliance();

  /// Changes the settings, given the compliance before. If it finds no equilibrium it returns false, and must
  /// be put back.
  [[nodiscard]] bool try_settings(const Eigen::VectorXd& settings, const Compliance& compliance);
  void put_back(const Configuration& configuration) { configuration_ = configuration; }

  [[nodiscard]] const Configuration& configuration() const { return configuration_; }
  [[nodiscard]] const std::vector<Actuator>& actuators() const { return build_->actuators; }
  [[nodiscard]] double size_m() const { return build_->engine.context().size_m; }
  [[nodiscard]] Mesh shape() const;
  [[nodiscard]] Points tips() const;
  [[nodiscard]] Eigen::VectorXd answers() const;

  /// Throws InputError unless there is one finite place for each tip.
  void validate_tips(const Points& places) const;

  /// The farthest that a node should be taken by one linear guess, as a share of the size.
  static constexpr double longest_stride = 0.08;

  [[nodiscard]] static RobotModel& behind(SoftRobot& robot) { return *robot.robot_model_; }

 private:
  struct Build {
    explicit Build(const RobotDesign& design);

    physics::Engine engine;
    std::vector<Actuator> actuators;
    Framework framework;
    std::vector<std::shared_ptr<const Drive>> drives;
    std::vector<shapes::Stencil> tips;
  };

  class Balance;

  [[nodiscard]] bool settle();
  void factorise();

  std::shared_ptr<const Build> build_;
  RigidPartsSystem system_;
  Configuration configuration_;
};

}  // namespace limber::control
