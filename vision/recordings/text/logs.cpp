#include "vision/recordings/text/logs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "vision/recordings/files.hpp"

namespace limber::recordings {

bool shares_clock(const std::filesystem::path& log, double first_s, double last_s, Period recording) {
  constexpr double rounding_s = 0.25;
  constexpr double farthest_s = 86400;
  // Negative, by the time between them, if they do not meet.
  const auto overlap_s = [&](double start_s) {
    return std::min(last_s, start_s + recording.duration_s) - std::max(first_s, start_s);
  };
  const double own_s = overlap_s(recording.start_s);
  if (std::max(own_s, overlap_s(0)) < -farthest_s) {
    reject(log, fmt::format(
                    "has the times {} to {} s, but the recording starts at {} s. Count them from its first "
                    "frame, or give a column `frame` in their place.",
                    first_s, last_s, recording.start_s));
  }
  if (std::abs(recording.start_s) <= rounding_s) {
    return false;
  }
  if (own_s >= 0 && std::abs(own_s - overlap_s(0)) < std::min(rounding_s, own_s / 2 + 1e-9)) {
    reject(log, fmt::format(
                    "has the times {} to {} s, which could be those of the recording's clock, which starts "
                    "at {} s, or count from its first frame. Remove the rows from before and after the "
                    "recording, or give a column `frame` in place of the times.",
                    first_s, last_s, recording.start_s));
  }
  return own_s > overlap_s(0);
}

std::vector<double> dropouts(const std::map<double, Eigen::Vector3d>& path) {
  constexpr double most_speed_ratio = 5;   // To its usual top speed.
  constexpr double least_leap_m = 0.01;    // Well above the noise of a marker that rests at the origin.
  constexpr std::size_t fewest_steps = 4;  // That tell the usual speed.

  const auto is_zero = [](const auto& sample) { return sample.second.isZero(0); };
  const auto speed = [](auto from, auto to) {
    return (to->second - from->second).norm() / (to->first - from->first);
  };
  std::vector<double> speeds;
  for (auto sample = path.begin(); sample != path.end() && std::next(sample) != path.end(); ++sample) {
    if (!is_zero(*sample) && !is_zero(*std::next(sample))) {
      speeds.push_back(speed(sample, std::next(sample)));
    }
  }
  const double fastest = most_speed_ratio * quantile(speeds, 0.95);
  const auto leaps_to = [&](auto sample) {
    const auto before = std::prev(sample);
    return (sample->second - before->second).norm() > least_leap_m && speed(before, sample) > fastest;
  };

  std::vector<double> keys;
  for (auto first = std::ranges::find_if(path, is_zero); first != path.end();) {
    const auto end = std::find_if_not(first, path.end(), is_zero);
    const bool is_first = first == path.begin();
    const bool is_last = end == path.end();
    const bool can_tell = speeds.size() >= fewest_steps || (!is_first && !is_last);
    if (can_tell && (is_first || leaps_to(first)) && (is_last || leaps_to(end))) {
      std::transform(first, end, std::back_inserter(keys), [](const auto& sample) { return sample.first; });
    }
    first = std::find_if(end, path.end(), is_zero);
  }
  return keys;
}

}  // namespace limber::recordings
