#include "vision/recordings/raw_stream.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <utility>

#include "core/numbers.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

class Pairing {
 public:
  Pairing(LazyFrames color, LazyFrames depth, const RawStream& stream, std::optional<double> widest_gap_s)
      : color_(std::move(color)), depth_(std::move(depth)), path_(stream.path), warnings_(stream.warnings) {
    constexpr double lone_gap_s = 0.2;  // For streams too short to have a rate.
    const double interval_s =
        std::min(color_.interval_s().value_or(never), depth_.interval_s().value_or(never));
    widest_gap_s_ = widest_gap_s.value_or(interval_s == never ? lone_gap_s : 0.75 * interval_s);
  }

  std::optional<LazyFrame> next() {
    while (color_.peek() != nullptr && depth_.peek() != nullptr) {
      const bool is_color_earlier = color_.peek()->time_s < depth_.peek()->time_s;
      // The earlier frame has no nearer partner. But that partner may suit the frame after it better.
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
    const LazyFrame* const color = color_.peek(color_ahead);
    const LazyFrame* const depth = depth_.peek(depth_ahead);
    return color != nullptr && depth != nullptr ? std::abs(color->time_s - depth->time_s) : never;
  }

  bool leave_out(LazyFrameQueue& stream) {
    if (!stream.take()) {
      return false;
    }
    ++(&stream == &color_ ? lone_colors_ : lone_depths_);
    warn_of_lone(*warnings_, path_, lone_colors_, lone_depths_);
    return true;
  }

  LazyFrameQueue color_;
  LazyFrameQueue depth_;
  std::filesystem::path path_;
  std::shared_ptr<Warnings> warnings_;
  double widest_gap_s_ = 0;
  std::size_t pairs_ = 0;
  std::size_t lone_colors_ = 0;
  std::size_t lone_depths_ = 0;
};

}  // namespace

void RawStream::warn(const std::string& subject, std::string_view problem) const {
  (*warnings)[subject] = fmt::format("{}: {}", path.string(), problem);
}

std::map<std::size_t, std::size_t> RawStream::frames_by_file_number() const {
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

const LazyFrame* LazyFrameQueue::peek(std::size_t ahead) {
  while (queue_.size() <= ahead && !has_ended_) {
    std::optional<LazyFrame> lazy_frame;
    try {
      lazy_frame = lazy_frames_();
    } catch (const std::exception&) {
      error_ = std::current_exception();
    }
    has_ended_ = !lazy_frame;
    if (lazy_frame) {
      queue_.push_back(*std::move(lazy_frame));
    }
  }
  return ahead < queue_.size() ? &queue_[ahead] : nullptr;
}

std::optional<LazyFrame> LazyFrameQueue::take() {
  if (peek() == nullptr) {
    if (error_) {
      std::rethrow_exception(error_);
    }
    return std::nullopt;
  }
  LazyFrame lazy_frame = std::move(queue_.front());
  queue_.pop_front();
  return lazy_frame;
}

std::optional<double> LazyFrameQueue::interval_s() {
  constexpr std::size_t most_steps = 5;
  std::vector<double> steps;
  for (std::size_t ahead = 1; ahead <= most_steps && peek(ahead) != nullptr; ++ahead) {
    if (const double step_s = queue_[ahead].time_s - queue_[ahead - 1].time_s; step_s > 0) {
      steps.push_back(step_s);
    }
  }
  return steps.empty() ? std::nullopt : std::optional(quantile(steps, 0.49));
}

LazyFrames one_by_one(std::vector<LazyFrame> lazy_frames) {
  return [lazy_frames = std::move(lazy_frames), position = std::size_t(0)]() mutable {
    return position < lazy_frames.size() ? std::optional(std::move(lazy_frames[position++])) : std::nullopt;
  };
}

LazyFrame joined(LazyFrame color, LazyFrame depth) {
  const auto decode = [color = std::move(color.decode), depth = std::move(depth.decode)] {
    const Frame seen = color();
    Frame frame = depth();
    frame.color = seen.color;
    frame.grippers = seen.grippers;
    return frame;
  };
  color.decode = decode;
  color.depth_name = std::move(depth.depth_name);
  return color;
}

LazyFrames paired(LazyFrames color, LazyFrames depth, const RawStream& stream,
                  std::optional<double> widest_gap_s) {
  if (!color || !depth) {
    return color ? std::move(color) : std::move(depth);
  }
  return [pairing = std::make_shared<Pairing>(std::move(color), std::move(depth), stream, widest_gap_s)] {
    return pairing->next();
  };
}

}  // namespace limber::recordings
