#pragma once

#include <limber/trackers/tracker.hpp>
#include <vector>

#include "core/numbers.hpp"
#include "simulation/simulated_recording.hpp"

namespace limber::simulation {

/// Measures how far tracked points are from the truth. It follows landmarks: vertices that the first frame
/// shows, spread evenly over the object.
class Accuracy {
 public:
  explicit Accuracy(const Truth& first);

  /// The landmarks as they lie in the first frame, to give to a tracker.
  [[nodiscard]] std::vector<Query> queries() const;

  [[nodiscard]] const std::vector<int>& vertices() const { return vertices_; }

  /// The landmarks of any frame, in the order of `queries`.
  [[nodiscard]] std::vector<TrackedPoint> landmarks(const SimulatedFrame& simulated) const;

  /// Counts one frame after the first: its `landmarks`, and where a tracker put them.
  void add(const std::vector<TrackedPoint>& truth, const std::vector<TrackedPoint>& tracked);

  // Means over all that was added, or 0 if there is nothing to count.
  [[nodiscard]] double error_m() const { return error_m_.value(); }
  [[nodiscard]] double hidden_error_m() const { return hidden_error_m_.value(); }
  /// The error of a tracker that leaves every landmark where it was in the first frame.
  [[nodiscard]] double standing_still_m() const { return standing_still_m_.value(); }

 private:
  std::vector<int> vertices_;
  std::vector<Eigen::Vector3d> starts_;
  Mean error_m_;
  Mean hidden_error_m_;
  Mean standing_still_m_;
};

}  // namespace limber::simulation
