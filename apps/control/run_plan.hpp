#pragma once

#include <limber/control/plan.hpp>

#include "apps/physics/settings.hpp"

namespace limber::apps {

/// The arguments of `limber plan`, under their own names.
struct PlanSettings {
  PhysicsSettings physics;  ///< Those that mean the same as in `limber predict`.
  std::vector<std::string> held{};
  std::filesystem::path goal{};
  std::vector<std::string> reaches{};
  std::vector<std::string> obstacles{};
  Limits limits{};
  double tolerance_m = Task().tolerance_m;
  double effort_s = PlanOptions().effort_s;
};

void run_plan(const PlanSettings& request);

}  // namespace limber::apps
