#pragma once

#include <ctime>
#include <functional>

#include "simulation/accuracy.hpp"
#include "simulation/renderer.hpp"

namespace limber::simulation {

/// Is shown each frame of a trial, what the tracker made of it, and where the points are wanted.
using TrialObserver = std::function<void(const Frame&, const Result&, const Points& goal)>;

/// A camera over a table, whose frames are in the table's frame.
class Workcell {
 public:
  Workcell(const Eigen::Vector3d& eye, unsigned seed) : renderer_({640, 480}, eye), random_(seeded(seed)) {}

  /// The next frame. Only its truth is in the camera's frame.
  [[nodiscard]] SimulatedFrame look(const Mesh& object, const std::vector<SceneObject>& props);

 private:
  Renderer renderer_;
  cv::RNG random_;
  int frames_ = 0;
};

/// The processor time of the calling thread, which other work on the machine does not lengthen.
class ThreadClock {
 public:
  [[nodiscard]] double milliseconds() const { return now_ms() - start_ms_; }

 private:
  [[nodiscard]] static double now_ms();

  double start_ms_ = now_ms();
};

}  // namespace limber::simulation
