#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <filesystem>
#include <map>
#include <vector>

// What logs of poses, grippers, probes and markers have in common.
namespace limber::recordings {

/// When a frame was taken.
struct Instant {
  std::size_t frame = 0;
  double time_s = 0;   ///< Since the recording's first frame.
  double clock_s = 0;  ///< By the recording's own clock.
};

/// The stretch of its own clock that a recording takes up.
struct Period {
  double start_s = 0;
  double duration_s = 0;  ///< 0 if it is not known.
};

/// Whether the times of a log are those of the recording's clock. Otherwise they count from its first frame.
/// Throws InputError if they could be either, or neither.
[[nodiscard]] bool shares_clock(const std::filesystem::path& log, double first_s, double last_s,
                                Period recording);

/// The keys at which a path is exactly 0,0,0 only because the logger had no measurement. A path that goes
/// through the origin at its usual speed, or stays there, has none.
[[nodiscard]] std::vector<double> dropouts(const std::map<double, Eigen::Vector3d>& path);

}  // namespace limber::recordings
