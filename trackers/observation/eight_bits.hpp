#pragma once

#include <memory>

#include "trackers/backend.hpp"

namespace limber::tracking {

/// Shows the backend that `make` gives all 16-bit images in 8 bits. Each camera's first one fixes its
/// range.
[[nodiscard]] std::unique_ptr<Backend> in_8_bits(BackendInputs inputs,
                                                 std::unique_ptr<Backend> (*make)(const BackendInputs&));

}  // namespace limber::tracking
