#include "control/robot/robot_model.hpp"

namespace limber {

SoftRobot::SoftRobot(const RobotDesign& design)
    : robot_model_(std::make_unique<control::RobotModel>(design)) {}
SoftRobot::SoftRobot(const SoftRobot& other)
    : robot_model_(std::make_unique<control::RobotModel>(*other.robot_model_)) {}
SoftRobot::SoftRobot(SoftRobot&&) noexcept = default;
SoftRobot& SoftRobot::operator=(SoftRobot&&) noexcept = default;
SoftRobot::~SoftRobot() = default;

SoftRobot& SoftRobot::operator=(const SoftRobot& other) {
  return *this = SoftRobot(other);
}

void SoftRobot::actuate(const Eigen::VectorXd& settings) {
  robot_model_->actuate(settings);
}

void SoftRobot::correct(const Points& seen_tips, double share) {
  robot_model_->correct(seen_tips, share);
}

Mesh SoftRobot::shape() const {
  return robot_model_->shape();
}

Points SoftRobot::tips() const {
  return robot_model_->tips();
}

Eigen::VectorXd SoftRobot::settings() const {
  return robot_model_->configuration().settings;
}

Eigen::VectorXd SoftRobot::answers() const {
  return robot_model_->answers();
}

}  // namespace limber
