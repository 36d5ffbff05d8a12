#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <limber/trackers/result.hpp>
#include <limber/vision/frame.hpp>
#include <optional>
#include <string>
#include <vector>

namespace limber::apps {

/// What stays the same about one of the tracked objects.
struct SceneObject {
  int label = 0;                       ///< Its value in the first mask.
  std::vector<std::string> point_ids;  ///< Empty if `--points` put none on it.
  bool has_queries = false;            ///< Whether its points are the user's own, and so worth drawing.
  bool is_closed = false;              ///< Whether it is a volume, whose back would only clutter an overlay.
  std::optional<Eigen::Vector3d> down;
};

/// One frame and all that was found in it.
struct SceneFrame {
  std::size_t index = 0;
  Frame input;
  std::vector<Result> results;  ///< One for each SceneObject.
  double track_ms = 0;          ///< For frame 0, the time taken to build the models.
};

}  // namespace limber::apps
