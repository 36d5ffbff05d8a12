#pragma once

#include "trackers/models/model.hpp"

namespace limber::tracking {

/// A thing is much as it was a frame ago. Where the nodes are parameters and not places, this does on the
/// vertices what coherence and elasticity do on nodes. It starts once the model has settled on its first
/// frame.
class ContinuityCue final : public Cue {
 public:
  /// In one frame, a link turns about `turn_rad` and a hinge bends about `bend_rad` more than predicted.
  /// Links keep their first length to about `strain`.
  ContinuityCue(double turn_rad, double bend_rad, double strain)
      : turn_rad_(turn_rad), bend_rad_(bend_rad), strain_(strain) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  void learn(const View& view) override;

 private:
  double turn_rad_;
  double bend_rad_;
  double strain_;
  std::vector<Coherence> coherence_;
  std::vector<Segment> links_;
  Points rest_;
  Points predicted_;
};

}  // namespace limber::tracking
