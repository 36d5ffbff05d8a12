#pragma once

#include <limber/plane.hpp>
#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// Nothing sinks into the table, and what lies on it tends to stay where it is. Where the nodes are
/// parameters and not places, this does on the vertices what contact and friction do on nodes.
class TableCue final : public Cue {
 public:
  TableCue(const Plane& table, double scale) : table_(table), scale_(scale) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  void learn(const View& view) override { last_ = view.in_loop().vertices; }

 private:
  Plane table_;
  double scale_;  ///< See `Environment::scale`.
  Points last_;
};

}  // namespace limber::tracking
