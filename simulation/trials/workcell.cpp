#include "simulation/trials/workcell.hpp"

namespace limber::simulation {

SimulatedFrame Workcell::look(const Mesh& object, const std::vector<SceneObject>& props) {
  SimulatedFrame simulated = film(object, props, renderer_, random_);
  simulated.frame.pose = simulated.to_table;
  simulated.frame.index = frames_;
  simulated.frame.time_s = frames_++ * frame_interval_s;
  return simulated;
}

double ThreadClock::now_ms() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

}  // namespace limber::simulation
