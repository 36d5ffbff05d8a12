#pragma once

#include <memory>

#include "trackers/backend.hpp"

namespace limber::tracking {

/// Detects cells in every frame, and links them into a lineage.
[[nodiscard]] std::unique_ptr<Backend> one_population(const BackendInputs& inputs);

}  // namespace limber::tracking
