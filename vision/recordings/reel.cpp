#include "vision/recordings/reel.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <utility>

#include "core/numbers.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text.hpp"

namespace limber {
namespace {

class Pairing {
 public:
  Pairing(Shots color, Shots depth, const Reel& reel, std::optional<double> widest_gap_s)
      : color_(std::move(color)), depth_(std::move(depth)), path_(reel.path), warnings_(reel.warnings) {
    constexpr double lone_gap_s = 0.2;  // For streams too short to have a rate.
    const double interval_s =
        std::min(color_.interval_s().value_or(never), depth_.interval_s().value_or(never));
    widest_gap_s_ = widest_gap_s.value_or(interval_s == never ? lone_gap_s : 0.75 * interval_s);
  }

  std::optional<Shot> next() {
    while (color_.peek() != nullptr && depth_.peek() != nullptr) {
      const bool is_color_earlier = color_.peek()->time_s < depth_.peek()->time_s;
      // The earlier shot has no nearer partner. But that partner may suit the shot after it better.
      const double rival_s = is_color_earlier ? gap_s(1, 0) : gap_s(0, 1);
      if (gap_s(0, 0) <= widest_gap_s_ && (gap_s(0, 0) <= rival_s || gap_s(1, 1) < rival_s)) {
        ++pairs_;
        return joined(*color_.take(), *depth_.take());
      }
      leave_out(is_color_earlier ? color_ : depth_);
    }
    // The stream that ended first may have ended in an error.
    (color_.peek() == nullptr ? color_ : depth_).take();
    while (leave_out(color_) || leave_out(depth_)) {
    }
    if (pairs_ == 0 && lone_colors_ > 0 && lone_depths_ > 0) {
      reject(path_, fmt::format("no colour picture was taken within {:.0f} ms of a depth picture. Check that "
                                "the two belong to one camera and one clock.",
                                1000 * widest_gap_s_));
    }
    return std::nullopt;
  }

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  double gap_s(std::size_t color_ahead, std::size_t depth_ahead) {
    const Shot* const color = color_.peek(color_ahead);
    const Shot* const depth = depth_.peek(depth_ahead);
    return color != nullptr && depth != nullptr ? std::abs(color->time_s - depth->time_s) : never;
  }

  bool leave_out(ShotQueue& stream) {
    if (!stream.take()) {
      return false;
    }
    ++(&stream == &color_ ? lone_colors_ : lone_depths_);
    warn_of_lone(*warnings_, path_, lone_colors_, lone_depths_);
    return true;
  }

  ShotQueue color_;
  ShotQueue depth_;
  std::filesystem::path path_;
  std::shared_ptr<Warnings> warnings_;
  double widest_gap_s_ = 0;
  std::size_t pairs_ = 0;
  std::size_t lone_colors_ = 0;
  std::size_t lone_depths_ = 0;
};

}  // namespace

void Reel::warn(const std::string& subject, std::string_view problem) const {
  (*warnings)[subject] = fmt::format("{}: {}", path.string(), problem);
}

std::map<std::size_t, std::size_t> Reel::frames_by_file_number() const {
  std::map<std::size_t, std::size_t> frames;
  for (const auto& [frame, file] : frame_files) {
    const std::optional<std::size_t> number = number_in(file.filename());
    if (!number || !frames.emplace(*number, frame).second) {
      return {};
    }
  }
  return frames;
}

void warn_of_cut(Warnings& warnings, const std::filesystem::path& file) {
  warnings["cut off"] = file.string() + ": is cut off, as after a crash. Its whole frames are read.";
}

void warn_of_lone(Warnings& warnings, const std::filesystem::path& file, std::size_t colors,
                  std::size_t depths) {
  warnings["pairing"] =
      fmt::format("{}: {} colour and {} depth picture(s) have no partner and were left out.", file.string(),
                  colors, depths);
}

const Shot* ShotQueue::peek(std::size_t ahead) {
  while (queue_.size() <= ahead && !has_ended_) {
    std::optional<Shot> shot;
    try {
      shot = shots_();
    } catch (const std::exception&) {
      error_ = std::current_exception();
    }
    has_ended_ = !shot;
    if (shot) {
      queue_.push_back(*std::move(shot));
    }
  }
  return ahead < queue_.size() ? &queue_[ahead] : nullptr;
}

std::optional<Shot> ShotQueue::take() {
  if (peek() == nullptr) {
    if (error_) {
      std::rethrow_exception(error_);
    }
    return std::nullopt;
  }
  Shot shot = std::move(queue_.front());
  queue_.pop_front();
  return shot;
}

std::optional<double> ShotQueue::interval_s() {
  constexpr std::size_t most_steps = 5;
  std::vector<double> steps;
  for (std::size_t ahead = 1; ahead <= most_steps && peek(ahead) != nullptr; ++ahead) {
    if (const double step_s = queue_[ahead].time_s - queue_[ahead - 1].time_s; step_s > 0) {
      steps.push_back(step_s);
    }
  }
  return steps.empty() ? std::nullopt : std::optional(quantile(steps, 0.49));
}

Shots one_by_one(std::vector<Shot> shots) {
  return [shots = std::move(shots), position = std::size_t(0)]() mutable {
    return position < shots.size() ? std::optional(std::move(shots[position++])) : std::nullopt;
  };
}

Shot joined(Shot color, Shot depth) {
  const auto develop = [color = std::move(color.develop), depth = std::move(depth.develop)] {
    const cv::Mat picture = color().color;
    Frame frame = depth();
    frame.color = picture;
    return frame;
  };
  color.develop = develop;
  color.depth_name = std::move(depth.depth_name);
  return color;
}

Shots paired(Shots color, Shots depth, const Reel& reel, std::optional<double> widest_gap_s) {
  if (!color || !depth) {
    return color ? std::move(color) : std::move(depth);
  }
  return [pairing = std::make_shared<Pairing>(std::move(color), std::move(depth), reel, widest_gap_s)] {
    return pairing->next();
  };
}

}  // namespace limber
