#include <future>
#include <limber/error.hpp>
#include <limber/io/network.hpp>
#include <utility>

#include "io/network/sam2.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"
#include "vision/image/normaliser.hpp"

namespace limber::io {
namespace {

/// The shares of a region's hues, whatever their brightness.
cv::Mat1f hues_of(const cv::Mat3b& picture, const cv::Mat1b& mask) {
  constexpr int bins = 12;
  cv::Mat1f counts(bins, bins, 0.F);
  std::vector<cv::Point> pixels;
  cv::findNonZero(mask, pixels);
  for (const cv::Point pixel : pixels) {
    const cv::Vec3i colour = cv::Vec3i(picture(pixel)) + cv::Vec3i::all(4);  // Black has no hue.
    const int sum = colour[0] + colour[1] + colour[2];
    ++counts(bins * colour[0] / sum, bins * colour[2] / sum);
  }
  cv::GaussianBlur(counts, counts, {3, 3}, 0);
  return counts / static_cast<double>(pixels.size());
}

/// Knows each object by how it looked at first, and when the network last found it.
class Recogniser {
 public:
  Recogniser(Network network, const Frame& first, const std::vector<Result>& results)
      : network_(std::move(network)), normaliser_(first.color), first_(picture_of(first)) {
    for (const Result& result : results) {
      if (result.status == Status::tracked && !result.mask.box.empty()) {
        first_masks_[result.label] = result.mask;
      }
    }
  }

  [[nodiscard]] cv::Mat3b picture_of(const Frame& frame) const {
    return normaliser_.color(frame.color, {{}, frame.color.size()});
  }

  [[nodiscard]] bool suits(const Frame& frame) const { return frame.color.size() == first_.size(); }

  /// The labels of those that it finds, or nothing if it finds none.
  [[nodiscard]] cv::Mat find(const cv::Mat3b& picture, const std::vector<Result>& latest) {
    const Sam2& graphs = network_.graphs();
    cv::Mat1w labels = cv::Mat1w::zeros(picture.size());
    for (const Result& result : latest) {
      if (!first_masks_.contains(result.label)) {
        continue;
      }
      const bool is_lost = result.status != Status::tracked;
      const cv::Rect window = Sam2::window_round(is_lost ? cv::Rect() : result.mask.box, picture.size());
      if (!is_lost && !Sam2::resolves(result.mask.whole(), window)) {
        continue;
      }
      std::vector<Tensor>& memories = memories_[result.label];
      if (memories.empty()) {
        const Mask& mask = first_masks_[result.label];
        memories.push_back(graphs.remember(graphs.encode(first_, Sam2::window_round(mask.box, first_.size())),
                                           mask.whole()));
      }
      const Sam2::Encoding encoding = graphs.encode(picture, window);
      if (const auto [mask, score] = graphs.recalled(encoding, memories);
          score > least_score && (vision::overlap_of(mask, result.mask.whole()) > least_overlap ||
                                  is_same_object(picture, encoding, mask, first_masks_[result.label]))) {
        labels.setTo(result.label, mask);
        memories.resize(1);
        memories.push_back(graphs.remember(encoding, mask));
      }
    }
    return cv::countNonZero(labels) > 0 ? labels : cv::Mat();
  }

 private:
  static constexpr double least_score = 0.5;
  static constexpr double least_overlap = 0.5;

  /// If the object is gone, the network takes whatever is most like it. So what it finds in a new place must
  /// have the object's hues, and must lead back to it in the first frame.
  [[nodiscard]] bool is_same_object(const cv::Mat3b& picture, const Sam2::Encoding& encoding,
                                    const cv::Mat1b& found, const Mask& first) {
    if (!(cv::sum(cv::min(hues_of(picture, found), hues_of(first_, first.whole())))[0] > least_overlap)) {
      return false;
    }
    const Sam2& graphs = network_.graphs();
    if (!first_encoding_) {
      first_encoding_ = graphs.encode(first_, {{}, first_.size()});
    }
    const Tensor memory = graphs.remember(encoding, found);
    return vision::overlap_of(graphs.recalled(*first_encoding_, {&memory, 1}).mask, first.whole()) >
           least_overlap;
  }

  Network network_;
  std::optional<Sam2::Encoding> first_encoding_;
  vision::Normaliser normaliser_;
  cv::Mat3b first_;
  std::map<int, Mask> first_masks_;
  std::map<int, std::vector<Tensor>> memories_;
};

/// An outline tracker that takes the network's late answer through the frames that have come since.
using Propagator = std::optional<SceneTracker>;

Frame frame_showing(const cv::Mat3b& picture) {
  Frame frame;
  frame.color = picture;
  return frame;
}

Propagator propagated(Propagator propagator, const std::vector<cv::Mat3b>& pictures) {
  for (const cv::Mat3b& picture : pictures) {
    propagator->track(frame_showing(picture));
  }
  return propagator;
}

}  // namespace

class KeyFrames::Schedule {
 public:
  Schedule(Recogniser recogniser, bool corrects_drift, bool is_live, bool needs_every_label)
      : needs_every_label(needs_every_label),
        recogniser_(std::move(recogniser)),
        corrects_drift_(corrects_drift),
        is_live_(is_live) {}

  cv::Mat mask_for(const Frame& next, const std::vector<Result>& latest) {
    if (!recogniser_.suits(next)) {
      return {};
    }
    if (job_.valid()) {
      return caught_up(next);
    }
    if (!is_due(latest)) {
      return {};
    }
    if (!is_live_) {
      return recogniser_.find(recogniser_.picture_of(next), latest);
    }
    job_ = std::async(
        std::launch::async, [this, picture = recogniser_.picture_of(next), latest]() -> Propagator {
          const cv::Mat labels = recogniser_.find(picture, latest);
          try {
            return labels.empty() ? Propagator()
                                  : SceneTracker(frame_showing(picture), labels, {.object = "outline"});
          } catch (const InputError&) {
            return {};  // What it has found is too small to follow.
          }
        });
    return {};
  }

  bool needs_every_label;  ///< Whether the tracker takes an object that a mask leaves out for hidden.

 private:
  /// Drift grows with each frame by what the frame does not confirm.
  bool is_due(const std::vector<Result>& latest) {
    constexpr double most_doubt = 0.3;
    constexpr int fewest_frames = 5;  // From one key frame to the next. One takes as long as fifty others.
    double doubt = 0;
    for (const Result& result : latest) {
      doubt = std::max(doubt, result.status == Status::lost ? 1
                              : corrects_drift_             ? 1 - result.confidence
                                                            : 0);
    }
    doubt_ += doubt;
    if (++frames_since_ < fewest_frames || doubt_ < most_doubt) {
      return false;
    }
    doubt_ = 0;
    frames_since_ = 0;
    return true;
  }

  cv::Mat caught_up(const Frame& next) {
    constexpr std::size_t most_missed = 32;
    constexpr std::size_t most_in_the_loop = 2;
    if (missed_.size() == most_missed) {
      for (std::size_t place = 0; place < most_missed / 2; ++place) {
        missed_[place] = missed_[2 * place + 1];
      }
      missed_.resize(most_missed / 2);
    }
    missed_.push_back(recogniser_.picture_of(next));
    if (job_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      return {};
    }
    Propagator propagator = job_.get();
    std::vector<cv::Mat3b> missed = std::exchange(missed_, {});
    if (!propagator) {
      return {};
    }
    if (missed.size() > most_in_the_loop && missed.size() < std::exchange(last_missed_, missed.size())) {
      job_ = std::async(std::launch::async, propagated, std::move(propagator), std::move(missed));
      return {};
    }
    // One that does not gain on the camera jumps ahead.
    last_missed_ = most_missed + 1;
    missed.erase(missed.begin(), missed.end() - static_cast<int>(std::min(missed.size(), most_in_the_loop)));
    propagator = propagated(std::move(propagator), missed);
    cv::Mat1w labels = cv::Mat1w::zeros(next.color.size());
    for (const Result& result : propagator->results()) {
      if (result.status == Status::tracked && result.parent == 0) {
        labels.setTo(result.label, result.mask.whole());
      }
    }
    return cv::countNonZero(labels) > 0 ? labels : cv::Mat();
  }

  Recogniser recogniser_;
  bool corrects_drift_;
  bool is_live_;
  double doubt_ = 0;
  int frames_since_ = 0;
  std::vector<cv::Mat3b> missed_;
  std::size_t last_missed_ = std::numeric_limits<std::size_t>::max();
  std::future<Propagator> job_;  ///< Last, so that it is waited for before what it uses is destroyed.
};

KeyFrames::KeyFrames(Network network, const Frame& first, const std::vector<Result>& results,
                     const TrackerOptions& options, bool is_live) {
  if (!first.color.empty() && tracking::is_found_by_masks(options.object)) {
    schedule_ = std::make_unique<Schedule>(Recogniser(std::move(network), first, results),
                                           !tracking::needs_depth(options.object), is_live,
                                           !tracking::takes_partial_masks(options));
  }
}

KeyFrames::KeyFrames(KeyFrames&&) noexcept = default;
KeyFrames& KeyFrames::operator=(KeyFrames&&) noexcept = default;
KeyFrames::~KeyFrames() = default;

cv::Mat KeyFrames::mask_for(const Frame& next, const std::vector<Result>& latest) {
  if (!schedule_ || !next.mask.empty()) {
    return next.mask;
  }
  const cv::Mat labels = schedule_->mask_for(next, latest);
  const auto is_left_out = [&](const Result& result) {
    return result.status == Status::tracked && cv::countNonZero(labels == result.label) == 0;
  };
  return !labels.empty() && schedule_->needs_every_label && std::ranges::any_of(latest, is_left_out)
             ? cv::Mat()
             : labels;
}

}  // namespace limber::io
