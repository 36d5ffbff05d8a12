#pragma once

#include "physics/energies/bending.hpp"
#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// The strain of a flat mesh changes little from one triangle to the next, and where it has been found to
/// change little, it is believed to change less still. So a fold stays sharp, while noise is averaged over
/// all that strains evenly. Each frame starts lenient.
class SmoothStrainCue final : public Cue {
 public:
  explicit SmoothStrainCue(const Mesh& rest) : hinges_(physics::hinges_of(rest)) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;

 private:
  std::vector<physics::Hinge> hinges_;
};

}  // namespace limber::tracking
