#pragma once

#include <limber/gripper.hpp>
#include <limits>
#include <map>

#include "physics/energies/springs.hpp"
#include "shapes/mapping/material_point.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::physics {

/// Whether a gripper is near enough to take hold.
[[nodiscard]] bool can_grasp(const Eigen::Vector3d& gripper, const Mesh& mesh);

/// Which gripper holds which material point.
class Grasps {
 public:
  /// Springs on the vertices that take what is held to where `grippers` now are.
  [[nodiscard]] std::vector<Spring> pins(std::span<const Gripper> grippers, double stiffness) const;

  /// With `mesh` fitted to the frame that lists `grippers`: new ones take hold, and missing ones let go. One
  /// that takes hold from farther than `doubtful_m` draws nothing until that point is seen to move with it,
  /// and takes another whenever its point stays behind.
  void update(const std::vector<Gripper>& grippers, const Mesh& mesh,
              double doubtful_m = std::numeric_limits<double>::infinity());

  [[nodiscard]] bool holds(int gripper) const { return held_.contains(gripper); }

  /// How far from the mesh a gripper that `holds` has taken hold.
  [[nodiscard]] double gap_m(int gripper) const { return held_.at(gripper).point.offset().norm(); }

  /// The mesh has grown by the elements from `first_new` on. A gripper that is nearer to one of those lets
  /// go.
  void reconsider(const std::vector<Gripper>& grippers, const Mesh& mesh, int first_new);

  void serialise(const Archive& archive, const Mesh& rest, const Mesh& now);

 private:
  struct Grasp {
    shapes::MaterialPoint point;
    /// The vertices between the fingers, in the gripper's own frame. None if it has no orientation.
    std::map<int, Eigen::Vector3d> clamped;
    std::optional<Eigen::Vector3d> doubted_from{};  ///< Where the gripper was, while the grasp is in doubt.
  };

  std::map<int, Grasp> held_;
};

/// The grippers, as seen from another frame.
[[nodiscard]] std::vector<Gripper> moved(const Eigen::Affine3d& map, std::vector<Gripper> grippers);

}  // namespace limber::physics
