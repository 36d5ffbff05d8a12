#include "io/tables/handling_log.hpp"

#include <fmt/format.h>

#include "core/numbers.hpp"

namespace limber::io {
namespace {

double usual_step_of(const LogTrack& track) {
  std::vector<double> steps;
  for (auto row = track.begin(); std::next(row) != track.end(); ++row) {
    steps.push_back(std::next(row)->first - row->first);
  }
  return quantile(steps, 0.5);
}

double speed_up_to(LogTrack::const_iterator row) {
  const auto before = std::prev(row);
  return before->second.is_closed && row->second.is_closed
             ? (row->second.position - before->second.position).norm() / (row->first - before->first)
             : 0;
}

}  // namespace

HandlingLog::HandlingLog(const std::filesystem::path& file, Logged things, const LoggedSource& source)
    : log_(file, things, source.camera) {
  std::tie(first_key_, last_key_) = log_.span();
  shares_clock_ = log_.is_by_time && shares_clock(file, first_key_, last_key_, source.period);
  // A log that cannot be of the frames, but fits the numbers of their files, goes by those.
  if (const auto& frames = source.frames_by_file_number;
      !log_.is_by_time && !frames.empty() && last_key_ > static_cast<double>(frames.rbegin()->second) &&
      first_key_ >= static_cast<double>(frames.begin()->first) &&
      last_key_ <= static_cast<double>(frames.rbegin()->first)) {
    for (const auto& [number, frame] : frames) {
      file_numbers_[frame] = number;
    }
  }
  const double frame = log_.is_by_time ? 1 / source.fps : 1;
  half_frame_ = frame / 2;
  longest_dropout_ = longest_dropout_s * source.fps * frame;
  for (LogTrack& track : log_.tracks) {
    usual_steps_.push_back(usual_step_of(track));
    drop_short_guesses(track, longest_dropout_);
  }
  if (log_.rows_left_out > 0) {
    warnings_.push_back(fmt::format("{}: {} row(s) hold no measurement, and count as missing.", file.string(),
                                    log_.rows_left_out));
  }
  if (!log_.unread_columns.empty()) {
    warnings_.push_back(
        fmt::format("{}: limber does not read the column(s) {:.200}.{}", file.string(),
                    fmt::format("{}", fmt::join(log_.unread_columns, ", ")),
                    things == Logged::grippers ? " Name one `closed` if it says when a gripper holds." : ""));
  }
}

double HandlingLog::key_of(const recordings::Instant& instant) const {
  if (log_.is_by_time) {
    return shares_clock_ ? instant.clock_s : instant.time_s;
  }
  const auto number = file_numbers_.find(instant.frame);
  return file_numbers_.empty()           ? static_cast<double>(instant.frame)
         : number != file_numbers_.end() ? static_cast<double>(number->second)
                                         : HUGE_VAL;
}

/// Whether it holds on from the row before up to `next`. After a gap it must be about where it was heading.
bool HandlingLog::is_bridged(int id, LogTrack::const_iterator next) const {
  constexpr double jitter = 1.5;    // Of a logger's usual step.
  constexpr double most_steps = 4;  // Three rows are missing.
  constexpr double speed_margin = 2;
  constexpr double least_move_m = 0.01;  // From one place on the object to another.
  const LogTrack& track = log_.tracks[id];
  const auto before = std::prev(next);
  const double gap = next->first - before->first;
  if (gap <= jitter * usual_steps_[id]) {
    return true;
  }
  const double speed = std::max(before == track.begin() ? 0 : speed_up_to(before),
                                std::next(next) == track.end() ? 0 : speed_up_to(std::next(next)));
  return gap <= std::max(longest_dropout_, most_steps * usual_steps_[id]) &&
         speed_up_to(next) <= speed_margin * speed + least_move_m / gap;
}

std::map<int, LogRow> HandlingLog::at(const recordings::Instant& instant) const {
  const double key = key_of(instant);
  std::map<int, LogRow> rows;
  for (int id = 0; id < std::ssize(log_.tracks); ++id) {
    const LogTrack& track = log_.tracks[id];
    const auto near = track.lower_bound(key - half_frame_);
    const bool is_near = near != track.end() && near->first < key + half_frame_;
    // A frame whose time was rounded must not fall just before its row.
    const double own_key = is_near && std::abs(near->first - key) < half_frame_ / 50 ? near->first : key;
    const auto next = track.upper_bound(own_key);
    const bool is_between = next != track.begin() && next != track.end() && is_bridged(id, next);
    if (is_between || is_near) {
      LogRow row = is_between ? row_at(track, own_key) : row_at(track, near->first);
      row.force = is_near ? row.force : std::nullopt;
      if (row.is_closed) {
        rows.emplace(id, row);
      }
    }
  }
  return rows;
}

std::vector<Gripper> HandlingLog::grippers_at(const recordings::Instant& instant) const {
  std::vector<Gripper> grippers;
  for (const auto& [id, row] : at(instant)) {
    grippers.push_back({id, row.position, row.orientation});
  }
  return grippers;
}

bool HandlingLog::goes_on_to(const recordings::Instant& instant) const {
  return key_of(instant) < last_key_ + half_frame_;
}

std::optional<std::size_t> HandlingLog::last_frame() const {
  return log_.is_by_time || !file_numbers_.empty() ? std::nullopt
                                                   : std::optional(static_cast<std::size_t>(last_key_));
}

std::string never_took_hold(const std::string& gripper) {
  return fmt::format(
      "gripper {} never took hold. It must come within 4 cm of the object: check its unit, its frame of "
      "reference and its times.",
      gripper);
}

}  // namespace limber::io
