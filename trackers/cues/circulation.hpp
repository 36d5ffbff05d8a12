#pragma once

#include <limber/plane.hpp>

#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// A plain ring looks the same however far it has run round along itself. On a table it runs so that friction
/// does the least work, which is where its points have moved least in sum.
class CirculationCue final : public Cue {
 public:
  CirculationCue(const Plane& table, double scale) : normal_(table.normal), scale_(scale) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  void learn(const View& view) override { last_ = view.in_loop().vertices; }

 private:
  Eigen::Vector3d normal_;
  double scale_;  ///< See `Environment::scale`.
  Points last_;
};

}  // namespace limber::tracking
