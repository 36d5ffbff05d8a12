#include "physics/energies/twist.hpp"

#include <numbers>

#include "core/archive.hpp"

namespace limber::physics {
namespace {

Eigen::Vector3d segment_of(const Points& nodes, int segment) {
  return nodes.col(segment + 1) - nodes.col(segment);
}

/// A direction across the first segment, carried to the last with no twist.
Eigen::Vector3d transported(Eigen::Vector3d across, const std::array<int, 2>& segments, const Points& nodes) {
  for (int segment = segments[0]; segment < segments[1]; ++segment) {
    const Eigen::Vector3d from = segment_of(nodes, segment).normalized();
    const Eigen::Vector3d to = segment_of(nodes, segment + 1).normalized();
    across -= across.dot(from) * from;
    across -= across.dot(to) / std::max(1 + from.dot(to), 1e-6) * (from + to);
  }
  return across;
}

Eigen::Quaterniond turn_of(const Gripper& gripper) {
  return gripper.orientation.value_or(Eigen::Quaterniond::Identity()).normalized();
}

}  // namespace

Twist::Twist(const std::array<Gripper, 2>& grippers, const std::array<int, 2>& segments, const Points& nodes)
    : grippers_(grippers), segments_(segments) {
  const Eigen::Vector3d across = segment_of(nodes, segments[0]).unitOrthogonal();
  state_ << turn_of(grippers[0]).inverse() * across,
      turn_of(grippers[1]).inverse() * transported(across, segments, nodes), 0;
  for (int segment = segments[0]; segment < segments[1]; ++segment) {
    length_m_ += segment_of(nodes, segment).norm();
  }
}

Twist Twist::under(std::span<const Gripper> grippers, double stiffness) const {
  Twist turned = *this;
  turned.stiffness_ = stiffness;
  for (Gripper& own : turned.grippers_) {
    const auto found = std::ranges::find(grippers, own.id, &Gripper::id);
    own = found == grippers.end() ? own : *found;
    turned.stiffness_ = found == grippers.end() || !own.orientation ? 0 : turned.stiffness_;
  }
  return turned;
}

double Twist::angle_at(const Points& nodes) const {
  const Eigen::Vector3d untwisted = transported(turn_of(grippers_[0]) * state_.head<3>(), segments_, nodes);
  const Eigen::Vector3d held = turn_of(grippers_[1]) * state_.segment<3>(3);
  const double part = std::atan2(untwisted.cross(held).dot(segment_of(nodes, segments_[1]).normalized()),
                                 untwisted.dot(held));
  return state_[angle] + std::remainder(part - state_[angle], 2 * std::numbers::pi);
}

double Twist::linearise(const Points& nodes, Linearisation& terms) const {
  const double twist_rad = angle_at(nodes);
  const double torque = stiffness_ * twist_rad / length_m_;
  for (int node = segments_[0] + 1; node <= segments_[1]; ++node) {
    const Eigen::Vector3d before = segment_of(nodes, node - 1);
    const Eigen::Vector3d after = segment_of(nodes, node);
    const Eigen::Vector3d half_binormal =
        before.cross(after) /
        std::max(before.norm() * after.norm() + before.dot(after), 1e-3 * before.squaredNorm());
    terms.add_gradient(node - 1, -torque / before.norm() * half_binormal);
    terms.add_gradient(node, torque * (1 / before.norm() - 1 / after.norm()) * half_binormal);
    terms.add_gradient(node + 1, torque / after.norm() * half_binormal);
  }
  return torque * twist_rad / 2;
}

void Twist::serialise(const Archive& archive) {
  archive.hint("state", state_);
}

}  // namespace limber::physics
