#pragma once

#include <memory>

#include "trackers/backend.hpp"

namespace limber::tracking {

/// Shows the backend that `make` gives each camera's images as its first was exposed: in that light, in 8
/// bits over that range, and in video with the objects' first contrast.
[[nodiscard]] std::unique_ptr<Backend> with_steady_exposure(
    BackendInputs inputs, std::unique_ptr<Backend> (*make)(const BackendInputs&));

}  // namespace limber::tracking
