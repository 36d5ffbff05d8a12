#pragma once

#include <memory>
#include <vector>

#include "physics/dynamics.hpp"
#include "shapes/mapping.hpp"
#include "trackers/cues/cue.hpp"

namespace limber {

/// A difference between nodes that a correction should change little, and by how much it may.
struct Coherence {
  Stencil difference;
  double slack_m = 0;
};

/// All that sets one kind of object apart from another. The loop knows no more than this.
///
/// A camera sees only stiffness over mass, so the unit of mass is free. Here it is chosen so that the body's
/// energy reads as a negative log probability, and adds directly to that of the matches.
struct Model {
  Mesh mesh;
  std::unique_ptr<Mapping> mapping;
  Body body;
  std::vector<Coherence> coherence;
  std::vector<std::unique_ptr<Cue>> cues;
  int rounds = 0;           ///< Of matching in each frame.
  int steps_per_round = 0;  ///< Of Gauss-Newton.
  double drag_s = 0;  ///< How long a part that is not seen keeps its speed, under physics;
  double coasting_s = 0;  ///< and with none, where nothing else slows it.
  std::string_view size_name;
  double (*size_of)(const Mesh&) = nullptr;
};

}  // namespace limber
