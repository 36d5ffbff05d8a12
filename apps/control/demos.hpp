#pragma once

#include "apps/track/settings.hpp"
#include "simulation/simulated_recording.hpp"

namespace limber::apps {

/// The arguments of `limber demo`.
struct DemoSettings {
  simulation::SimulationOptions scene{.object = "rope"};
  std::filesystem::path out{};
  bool overwrite = false;
  int threads = available_cores();
  std::string what = "track";
  int goals = 1;
};

/// Prints a table of figures, and writes them with a report and, but for the pinch, a video.
void run_control_demo(const DemoSettings& demo);

}  // namespace limber::apps
