#pragma once

#include <limber/control/pinch.hpp>
#include <vector>

namespace limber::simulation {

/// A load that is raised slowly until the object gets away.
struct Breakaway {
  double simulated = 0;
  double by_coulomb = 0;
};

/// An object that is held beside its centre of mass.
struct Dangling {
  GraspVerdict verdict;
  std::vector<double> angles_rad;                ///< By which it has turned, in each millisecond.
  std::vector<std::pair<double, Points>> poses;  ///< A few, with their times.
};

struct PinchingOutcome {
  Mesh shape;
  Breakaway slip_n;
  Breakaway twist_n_m;
  Dangling with_torsion;
  Dangling without_torsion;
  std::vector<double> steps_ms;  ///< The processor time of each step of a millisecond.
};

/// Two fingertips pinch a rubber block.
[[nodiscard]] PinchingOutcome try_pinches();

}  // namespace limber::simulation
