#pragma once

#include <limber/gripper.hpp>
#include <limber/shapes/mesh.hpp>

#include "physics/energies/energy.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::physics {

/// The twist of a chain between two grippers that turn it, as in discrete elastic rods (Bergou et al. 2008).
/// It spreads at once, so it is one angle: how far the grippers have turned, less what the rod's own coils
/// take up.
class Twist final : public Energy {
 public:
  /// It starts with none. Both grippers have an orientation, and each holds a segment, the first the earlier.
  Twist(const std::array<Gripper, 2>& grippers, const std::array<int, 2>& segments, const Points& nodes);

  [[nodiscard]] std::array<int, 2> ids() const { return {grippers_[0].id, grippers_[1].id}; }

  /// Takes its grippers' orientations from these, and `stiffness` in N m^2.
  [[nodiscard]] Twist under(std::span<const Gripper> grippers, double stiffness) const;

  /// Whole turns are counted from the latest call, so it must come before the angle changes by half a turn.
  void follow(const Points& nodes) { state_[angle] = angle_at(nodes); }

  /// It leaves out the Hessian, which would join every node to every other.
  double linearise(const Points& nodes, Linearisation& terms) const override;

  void serialise(const Archive& archive);

 private:
  static constexpr int angle = 6;

  [[nodiscard]] double angle_at(const Points& nodes) const;

  std::array<Gripper, 2> grippers_;
  std::array<int, 2> segments_;
  double length_m_ = 0;
  double stiffness_ = 0;
  Eigen::Vector<double, 7>
      state_;  ///< A direction across the rod in each gripper's own frame, and the angle.
};

}  // namespace limber::physics
