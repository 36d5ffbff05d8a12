#include "control/robot/robot_model.hpp"

namespace limber {

SoftRobot::SoftRobot(const RobotDesign& design) : machine_(std::make_unique<control::RobotModel>(design)) {}
SoftRobot::SoftRobot(const SoftRobot& other)
    : machine_(std::make_unique<control::RobotModel>(*other.machine_)) {}
SoftRobot::SoftRobot(SoftRobot&&) noexcept = default;
SoftRobot& SoftRobot::operator=(SoftRobot&&) noexcept = default;
SoftRobot::~SoftRobot() = default;

SoftRobot& SoftRobot::operator=(const SoftRobot& other) {
  return *this = SoftRobot(other);
}

void SoftRobot::actuate(const Eigen::VectorXd& settings) {
  machine_->actuate(settings);
}

void SoftRobot::correct(const Points& seen_tips, double share) {
  machine_->correct(seen_tips, share);
}

Mesh SoftRobot::shape() const {
  return machine_->shape();
}

Points SoftRobot::tips() const {
  return machine_->tips();
}

Eigen::VectorXd SoftRobot::settings() const {
  return machine_->configuration().settings;
}

Eigen::VectorXd SoftRobot::answers() const {
  return machine_->answers();
}

}  // namespace limber
