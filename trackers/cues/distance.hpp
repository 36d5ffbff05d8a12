#pragma once

#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// While a camera gives no depth, colour can hardly tell near from far. This keeps the object about as far
/// away as it was.
class DistanceCue final : public Cue {
 public:
  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  void learn(const View& view) override { last_ = view.in_loop().vertices; }

 private:
  Points last_;
};

}  // namespace limber::tracking
