#pragma once

#include <optional>
#include <string_view>

namespace limber::recordings {

// How much one of a unit is, by its symbol or its name. Nothing if it is no such unit.

[[nodiscard]] std::optional<double> seconds_per(std::string_view unit);
[[nodiscard]] std::optional<double> metres_per(std::string_view unit);

/// A time without a unit, in seconds. One that is a date if it counts milli-, micro- or nanoseconds since
/// 1970 does so; any other is in seconds already.
[[nodiscard]] double stamp_in_seconds(double stamp);

}  // namespace limber::recordings
