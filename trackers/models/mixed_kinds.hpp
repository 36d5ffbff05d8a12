#pragma once

#include <limber/trackers/tracker.hpp>
#include <map>

namespace limber::tracking {

/// Whether `TrackerOptions::object` gives each label a kind of its own, as "1=rope,2=cloth" does.
[[nodiscard]] inline bool is_mixed(std::string_view object) {
  return object.find('=') != std::string_view::npos;
}

/// Of such a list. Throws InputError if it is none, or has a kind that is not tracked with depth.
[[nodiscard]] std::map<int, std::string> kinds_by_label(std::string_view object);

/// The options of one label. Throws InputError if a mixed scene lacks its kind, or has an option that is for
/// one kind only.
[[nodiscard]] TrackerOptions options_of_label(TrackerOptions options, int label);

}  // namespace limber::tracking
