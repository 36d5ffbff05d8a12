#pragma once

#include <limber/gripper.hpp>

#include "io/tables/position_log.hpp"
#include "vision/recordings/recording_source.hpp"
#include "vision/recordings/text/logs.hpp"

namespace limber::io {

/// A gap in a log that is no longer than this is a logger's dropout. Letting go and taking hold takes longer.
inline constexpr double longest_dropout_s = 0.5;

/// What a log needs to know of the source that it goes with.
struct LoggedSource {
  double fps = 0;
  recordings::Period period{};
  Eigen::Vector3d camera = Eigen::Vector3d::Zero();  ///< Where that is in the first frame.
  std::map<std::size_t, std::size_t> frames_by_file_number{};
};

[[nodiscard]] inline LoggedSource logged_source(const recordings::RecordingSource& source,
                                                const Frame& first) {
  return {source.fps(), source.period(), first.pose.translation(), source.stream().frames_by_file_number()};
}

/// `--grippers` or `--probe`, at the frames of a source.
class HandlingLog {
 public:
  HandlingLog(const std::filesystem::path& file, Logged things, const LoggedSource& source);

  /// Those that are there and closed, by the numbers of their ids. A force is given only if it was measured
  /// at about that time.
  [[nodiscard]] std::map<int, LogRow> at(const recordings::Instant& instant) const;
  [[nodiscard]] std::vector<Gripper> grippers_at(const recordings::Instant& instant) const;
  [[nodiscard]] bool goes_on_to(const recordings::Instant& instant) const;

  [[nodiscard]] const Names& names() const { return log_.names; }
  /// The last that it lists, unless it goes by time or by the numbers of files.
  [[nodiscard]] std::optional<std::size_t> last_frame() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  [[nodiscard]] double key_of(const recordings::Instant& instant) const;
  [[nodiscard]] bool is_bridged(int id, LogTrack::const_iterator next) const;

  PositionLog log_;
  double first_key_ = 0;
  double last_key_ = 0;
  bool shares_clock_ = false;
  std::map<std::size_t, std::size_t> file_numbers_;  ///< By frame, if the log counts them in place of frames.
  // In the unit of the keys.
  double half_frame_ = 0;
  double longest_dropout_ = 0;
  std::vector<double> usual_steps_;
  std::vector<std::string> warnings_;
};

[[nodiscard]] std::string never_took_hold(const std::string& gripper);

}  // namespace limber::io
