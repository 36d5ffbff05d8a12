#pragma once

#include <map>
#include <utility>

#include "io/results/scene.hpp"

namespace limber::io {

/// Gives each point of a scene one number: its place in `--points`, or else the next that is free when it is
/// first asked for.
class PointNumbers {
 public:
  [[nodiscard]] std::size_t of(const TrackedPoint& point, int label, const Scene& scene) {
    return scene.point_ids.empty() ? numbers_.try_emplace({label, point.id}, numbers_.size()).first->second
                                   : point.id;
  }

 private:
  std::map<std::pair<int, int>, std::size_t> numbers_;  ///< By label and `TrackedPoint::id`.
};

}  // namespace limber::io
