#pragma once

#include "trackers/backend.hpp"

namespace limber::tracking {

/// Adds a field to each result of `meshes`, which follows patches, and takes its points from that field.
[[nodiscard]] std::unique_ptr<Backend> with_fields(const BackendInputs& inputs,
                                                   std::unique_ptr<Backend> meshes);

}  // namespace limber::tracking
