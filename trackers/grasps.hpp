#pragma once

#include <map>

#include "trackers/material_point.hpp"
#include "trackers/model.hpp"

namespace limber {

/// Which gripper holds which material point.
class Grasps {
 public:
  /// Springs on the vertices that take the held points to where `grippers` now are.
  [[nodiscard]] std::vector<Spring> pins(const std::vector<Gripper>& grippers) const;

  /// With `mesh` fitted to the frame that lists `grippers`: new ones take hold, and missing ones let go.
  void update(const std::vector<Gripper>& grippers, const Mesh& mesh);

 private:
  std::map<int, MaterialPoint> held_;
};

}  // namespace limber
