#include "apps/track/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limber/error.hpp>
#include <limber/trackers/tracker.hpp>
#include <opencv2/core/utility.hpp>

namespace limber::apps {
namespace {

/// The place of `value` among `choices`. No value means the first.
std::size_t choose(std::string_view flag, std::string_view value,
                   const std::vector<std::string_view>& choices) {
  const auto choice = value.empty() ? choices.begin() : std::ranges::find(choices, value);
  if (choice == choices.end()) {
    throw InputError(
        fmt::format("{} {} is not on offer. Choose from: {}.", flag, value, fmt::join(choices, ", ")));
  }
  return choice - choices.begin();
}

void require_within(std::string_view flag, double value, double least, double most) {
  if (std::isnan(value) || value < least || value > most) {
    throw InputError(
        fmt::format("{} {} is out of range. Give a number from {} to {}.", flag, value, least, most));
  }
}

bool is_direction(const std::vector<double>& xyz) {
  return xyz.size() == 3 && std::isnormal(xyz[0] * xyz[0] + xyz[1] * xyz[1] + xyz[2] * xyz[2]);
}

}  // namespace

int available_cores() {
  return cv::getNumberOfCPUs();
}

TrackSettings completed(TrackSettings settings) {
  const std::vector<ObjectKind> kinds = object_kinds();
  std::vector<std::string_view> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), &ObjectKind::name);
  const ObjectKind& kind = kinds[choose("--object", settings.object, names)];
  settings.model = kind.models[choose("--model", settings.model, kind.models)];
  settings.physics = kind.physics[choose("--physics", settings.physics, kind.physics)];

  require_within("--fps", settings.recording.fps, 0.001, 1e6);
  require_within("--depth-scale", settings.recording.depth_counts_per_m, 0.001, 1e9);
  require_within("--threads", settings.threads, 1, 4096);
  if (!settings.down.empty() && !is_direction(settings.down)) {
    throw InputError(
        fmt::format("--down {} is not a direction. Give three numbers, not all zero, such as 0,1,0.",
                    fmt::join(settings.down, ",")));
  }
  return settings;
}

}  // namespace limber::apps
