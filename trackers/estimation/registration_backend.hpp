#pragma once

#include <memory>

#include "trackers/backend.hpp"

namespace limber::tracking {

/// A backend that runs the common loop once for each label.
[[nodiscard]] std::unique_ptr<Backend> one_loop_each(const BackendInputs& inputs);

}  // namespace limber::tracking
