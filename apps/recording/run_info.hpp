#pragma once

#include "apps/track/sources.hpp"

namespace limber::apps {

/// What `limber info` prints: lines for a person, or JSON.
[[nodiscard]] std::string describe_source(const SourceSettings& settings, bool as_json);

/// What `limber devices` prints.
[[nodiscard]] std::string describe_devices();

}  // namespace limber::apps
