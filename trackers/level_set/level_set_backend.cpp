#include "trackers/level_set/level_set_backend.hpp"

#include <limits>

#include "core/archive.hpp"
#include "trackers/level_set/object.hpp"
#include "trackers/results/labels.hpp"
#include "vision/flow/image_shift.hpp"
#include "vision/image/mask_tools.hpp"
#include "vision/observation.hpp"

namespace limber::tracking {
namespace {

class LevelSetBackend final : public Backend {
 public:
  explicit LevelSetBackend(const BackendInputs& inputs)
      : normaliser_(inputs.first.color),
        shift_(inputs.first.color),
        options_(inputs.options),
        may_divide_(inputs.may_divide),
        last_label_(inputs.objects.back().label) {
    if (const auto* learned = std::get_if<LearnedShape>(&options_.shape)) {
      modes_ = std::make_shared<DistanceModes>(*learned);
    }
    for (const MarkedObject& object : inputs.objects) {
      objects_.emplace_back(VideoFrame{normaliser_, inputs.first.color}, object, inputs.labels, options_,
                            modes_);
    }
    report(inputs.first.time_s);
  }

  std::vector<Result>& track(const Frame& frame) override {
    const VideoFrame video_frame{normaliser_, frame.color, shift_.camera_jump_to(frame.color)};
    const std::map<int, Mask> corrections =
        frame.mask.empty() ? std::map<int, Mask>() : masks_by_label(frame.mask);
    for_each_object([&](int index) { objects_[index].propose(video_frame); });
    if (!frame.mask.empty() && corrections.empty()) {
      std::ranges::for_each(objects_, &LevelSetObject::hide);
    }
    for (auto one = objects_.begin(); one != objects_.end(); ++one) {
      std::for_each(one + 1, objects_.end(), [&](LevelSetObject& other) { one->cross(other); });
    }
    std::vector<cv::Mat1f> rivals(objects_.size());
    for_each_object([&](int index) { rivals[index] = rivals_of(objects_[index]); });
    for_each_object([&](int index) { objects_[index].settle(video_frame, rivals[index]); });
    correct(video_frame, corrections, frame.mask);
    separate(corrections);
    if (may_divide_) {
      divide(video_frame, corrections);
    }
    report(frame.time_s);
    return results_;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return results_; }

  void serialise(const Archive& archive) override {
    const std::size_t count = archive.count(objects_.size());
    archive.require(count == 1 || (count > 1 && may_divide_), "count");
    archive.serialise("last_label", last_label_);
    shift_.serialise(archive / "shift");
    objects_.resize(count, objects_.front());
    results_.resize(count);
    for (std::size_t index = 0; index < count; ++index) {
      objects_[index].serialise(archive / index);
      if (archive.is_read()) {
        results_[index] = objects_[index].result();
      }
    }
  }

 private:
  /// A lone object keeps the threads for its own work.
  template <typename Work>
  void for_each_object(Work work) const {
    if (objects_.size() == 1) {
      return work(0);
    }
    cv::parallel_for_(cv::Range(0, static_cast<int>(objects_.size())), [&](const cv::Range& range) {
      for (int index = range.start; index < range.end; ++index) {
        work(index);
      }
    });
  }

  /// The highest level that any other object proposes, on the window of this one.
  [[nodiscard]] cv::Mat1f rivals_of(const LevelSetObject& tracked) const {
    const Window& window = tracked.region().window();
    cv::Mat1f highest;
    for (const LevelSetObject& other : objects_) {
      if (&other != &tracked && !(other.region().claim() & window.box()).empty()) {
        const cv::Mat1f level = window.take(other.region().level(), other.region().window(), -1);
        highest = highest.empty() ? level : cv::Mat1f(cv::max(highest, level));
      }
    }
    return highest;
  }

  /// A label that no object has starts a new one.
  void correct(const VideoFrame& video_frame, const std::map<int, Mask>& corrections, const cv::Mat& labels) {
    for (const auto& [label, mask] : corrections) {
      const auto place = std::ranges::lower_bound(objects_, label, {}, &LevelSetObject::label);
      if (place != objects_.end() && place->label() == label) {
        place->correct(video_frame, mask, labels);
      } else if (may_divide_) {
        objects_.insert(place, LevelSetObject(video_frame, {label, mask, {}}, labels, options_, modes_));
        last_label_ = std::max(last_label_, label);
      }
    }
  }

  /// Objects meet on grids of their own, so a few pixels may still be claimed twice.
  void separate(const std::map<int, Mask>& corrections) {
    for (auto one = objects_.begin(); one != objects_.end(); ++one) {
      const bool is_corrected = corrections.contains(one->label());
      for (auto other = one + 1; other != objects_.end(); ++other) {
        is_corrected ? other->yield_to(*one) : one->yield_to(*other);
      }
    }
  }

  void divide(const VideoFrame& video_frame, const std::map<int, Mask>& corrections) {
    constexpr int highest_label = std::numeric_limits<std::uint16_t>::max();
    std::map<int, std::map<int, Mask>> daughters;  // By the label of their parent, then by their own.
    for (LevelSetObject& tracked : objects_) {
      const auto masks = tracked.division();
      if (masks && !corrections.contains(tracked.label()) && last_label_ + 2 <= highest_label) {
        for (const Mask& mask : *masks) {
          daughters[tracked.label()][++last_label_] = mask;
        }
      }
    }
    if (daughters.empty()) {
      return;
    }
    cv::Mat1w labels = cv::Mat1w::zeros(video_frame.image.size());
    for (const LevelSetObject& tracked : objects_) {
      labels(tracked.mask().box).setTo(tracked.label(), tracked.mask().pixels);
    }
    for (const auto& [parent, masks] : daughters) {
      const auto place = std::ranges::lower_bound(objects_, parent, {}, &LevelSetObject::label);
      const LevelSetObject divided = std::move(*place);
      objects_.erase(place);
      for (const auto& [label, mask] : masks) {
        objects_.push_back(divided.daughter(video_frame, label, masks, labels));
      }
    }
  }

  [[nodiscard]] bool is_free(const LevelSetObject& tracked) const {
    const cv::Rect around = vision::grown(tracked.mask().box, 2);
    return std::ranges::none_of(objects_, [&](const LevelSetObject& other) {
      return &other != &tracked && !(other.mask().box & around).empty() &&
             cv::countNonZero(pixels_in(other.mask(), around) &
                              vision::widened(pixels_in(tracked.mask(), around), 2)) > 0;
    });
  }

  void report(double time_s) {
    results_.resize(objects_.size());
    for_each_object([&](int index) {
      objects_[index].keep_course(objects_.size() > 1 && is_free(objects_[index]));
      results_[index] = objects_[index].report(time_s);
    });
  }

  vision::Normaliser normaliser_;
  vision::ImageShift shift_;
  TrackerOptions options_;
  std::shared_ptr<const DistanceModes> modes_;
  bool may_divide_;
  int last_label_;
  std::vector<LevelSetObject> objects_;  // By rising label.
  std::vector<Result> results_;
};

}  // namespace

std::unique_ptr<Backend> one_level_set_each(const BackendInputs& inputs) {
  return std::make_unique<LevelSetBackend>(inputs);
}

}  // namespace limber::tracking
