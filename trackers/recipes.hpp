#pragma once

#include <limber/trackers/tracker.hpp>

#include "trackers/model.hpp"

namespace limber {

/// What a model is built from.
struct Start {
  const Observation& frame;  ///< Its `object` is the first mask.
  const Surroundings& surroundings;
  const TrackerOptions& options;
};

/// Each throws InputError for a name that it does not know.
[[nodiscard]] Model make_model(const Start& start);
[[nodiscard]] std::unique_ptr<Dynamics> make_dynamics(const Start& start, const Model& model);

}  // namespace limber
