#include "vision/recordings/text/units.hpp"

#include <algorithm>
#include <initializer_list>

#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

struct Unit {
  std::string_view names;  ///< Parted by blanks.
  double amount;
};

std::optional<double> amount_of(std::string_view unit, std::initializer_list<Unit> units) {
  std::string name = lower_case(unit);
  // The micro sign, the Greek letter, and the first as ImageJ escapes it and as it comes from Latin-1.
  for (const std::string_view micro : {"\u00B5", "\u03BC", "\\u00b5", "\uFFFD"}) {
    name = replaced(name, micro, "u");
  }
  const auto* const found = std::ranges::find_if(
      units, [&](const Unit& each) { return std::ranges::count(split(each.names, " "), name) > 0; });
  return found == units.end() ? std::nullopt : std::optional(found->amount);
}

}  // namespace

std::optional<double> seconds_per(std::string_view unit) {
  return amount_of(unit, {{"ns nsec nanosecond nanoseconds", 1e-9},
                          {"us usec microsecond microseconds", 1e-6},
                          {"ms msec millisecond milliseconds", 1e-3},
                          {"s sec secs second seconds", 1},
                          {"min mins minute minutes", 60},
                          {"h hr hrs hour hours", 3600},
                          {"d day days", 86400}});
}

std::optional<double> metres_per(std::string_view unit) {
  return amount_of(unit, {{"nm", 1e-9},
                          {"um micron microns micrometer micrometre", 1e-6},
                          {"mm", 1e-3},
                          {"cm", 1e-2},
                          {"inch inches", 0.0254},
                          {"m meter meters metre metres", 1},
                          {"km", 1e3}});
}

double stamp_in_seconds(double stamp) {
  constexpr double year_2001_s = 1e9;
  constexpr double year_2100_s = 4.1e9;
  for (const double per_second : {1e3, 1e6, 1e9}) {
    if (stamp >= year_2001_s * per_second && stamp < year_2100_s * per_second) {
      return stamp / per_second;
    }
  }
  return stamp;
}

}  // namespace limber::recordings
