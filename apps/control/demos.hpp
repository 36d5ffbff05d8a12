#pragma once

#include <filesystem>

#include "simulation/simulated_recording.hpp"

namespace limber::apps {

struct ControlDemo {
  std::string what;  ///< plan, servo, tripod or pinch.
  simulation::SimulationOptions scene;
  int goals = 1;
  std::filesystem::path out;
  bool overwrite = false;
};

/// Prints a table of figures, and writes them with a report and, but for the pinch, a video.
void run_control_demo(const ControlDemo& demo);

}  // namespace limber::apps
