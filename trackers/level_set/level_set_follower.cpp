#include "trackers/level_set/level_set_follower.hpp"

#include <limits>

#include "core/archive.hpp"
#include "trackers/labels.hpp"
#include "trackers/level_set/subject.hpp"

namespace limber {
namespace {

class LevelSetFollower final : public Follower {
 public:
  explicit LevelSetFollower(const Opening& opening)
      : picture_(opening.first.color),
        options_(opening.options),
        may_divide_(opening.may_divide),
        last_label_(opening.objects.back().label) {
    if (const auto* learned = std::get_if<LearnedShape>(&options_.shape)) {
      modes_ = std::make_shared<DistanceModes>(*learned);
    }
    for (const MarkedObject& object : opening.objects) {
      subjects_.emplace_back(Shot{picture_, opening.first.color}, object, opening.labels, options_, modes_);
    }
    report(opening.first.time_s);
  }

  std::vector<Result>& track(const Frame& frame) override {
    const Shot shot{picture_, frame.color};
    const std::map<int, Mask> corrections =
        frame.mask.empty() ? std::map<int, Mask>() : masks_by_label(frame.mask);
    for_each_subject([&](int index) { subjects_[index].propose(shot); });
    if (!frame.mask.empty() && corrections.empty()) {
      std::ranges::for_each(subjects_, &Subject::hide);
    }
    std::vector<cv::Mat1f> rivals(subjects_.size());
    for_each_subject([&](int index) { rivals[index] = rivals_of(subjects_[index]); });
    for_each_subject([&](int index) { subjects_[index].settle(shot, rivals[index]); });
    correct(shot, corrections, frame.mask);
    separate(corrections);
    if (may_divide_) {
      divide(shot, corrections);
    }
    report(frame.time_s);
    return results_;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return results_; }

  void keep(const Archive& archive) override {
    const std::size_t count = archive.count(subjects_.size());
    archive.require(count == 1 || (count > 1 && may_divide_), "count");
    archive.keep("last_label", last_label_);
    subjects_.resize(count, subjects_.front());
    results_.resize(count);
    for (std::size_t index = 0; index < count; ++index) {
      subjects_[index].keep(archive / index);
      if (archive.is_read()) {
        results_[index] = subjects_[index].result();
      }
    }
  }

 private:
  /// A lone object keeps the threads for its own work.
  template <typename Work>
  void for_each_subject(Work work) const {
    if (subjects_.size() == 1) {
      return work(0);
    }
    cv::parallel_for_(cv::Range(0, static_cast<int>(subjects_.size())), [&](const cv::Range& range) {
      for (int index = range.start; index < range.end; ++index) {
        work(index);
      }
    });
  }

  /// The highest level that any other object proposes, on the window of this one.
  [[nodiscard]] cv::Mat1f rivals_of(const Subject& subject) const {
    const Window& window = subject.region().window();
    cv::Mat1f highest;
    for (const Subject& other : subjects_) {
      if (&other != &subject && !(other.region().claim() & window.box()).empty()) {
        const cv::Mat1f level = window.take(other.region().level(), other.region().window(), -1);
        highest = highest.empty() ? level : cv::Mat1f(cv::max(highest, level));
      }
    }
    return highest;
  }

  /// A label that no object has starts a new one.
  void correct(const Shot& shot, const std::map<int, Mask>& corrections, const cv::Mat& labels) {
    for (const auto& [label, mask] : corrections) {
      const auto place = std::ranges::lower_bound(subjects_, label, {}, &Subject::label);
      if (place != subjects_.end() && place->label() == label) {
        place->correct(shot, mask, labels);
      } else if (may_divide_) {
        subjects_.insert(place, Subject(shot, {label, mask, {}}, labels, options_, modes_));
        last_label_ = std::max(last_label_, label);
      }
    }
  }

  /// Objects meet on grids of their own, so a few pixels may still be claimed twice.
  void separate(const std::map<int, Mask>& corrections) {
    for (auto one = subjects_.begin(); one != subjects_.end(); ++one) {
      const bool is_corrected = corrections.contains(one->label());
      for (auto other = one + 1; other != subjects_.end(); ++other) {
        is_corrected ? other->yield_to(*one) : one->yield_to(*other);
      }
    }
  }

  void divide(const Shot& shot, const std::map<int, Mask>& corrections) {
    constexpr int highest_label = std::numeric_limits<std::uint16_t>::max();
    std::map<int, std::map<int, Mask>> daughters;  // By the label of their parent, then by their own.
    for (Subject& subject : subjects_) {
      const auto masks = subject.division();
      if (masks && !corrections.contains(subject.label()) && last_label_ + 2 <= highest_label) {
        for (const Mask& mask : *masks) {
          daughters[subject.label()][++last_label_] = mask;
        }
      }
    }
    if (daughters.empty()) {
      return;
    }
    cv::Mat1w labels = cv::Mat1w::zeros(shot.image.size());
    for (const Subject& subject : subjects_) {
      labels(subject.mask().box).setTo(subject.label(), subject.mask().pixels);
    }
    for (const auto& [parent, masks] : daughters) {
      const auto place = std::ranges::lower_bound(subjects_, parent, {}, &Subject::label);
      const Subject divided = std::move(*place);
      subjects_.erase(place);
      for (const auto& [label, mask] : masks) {
        subjects_.push_back(divided.daughter(shot, label, masks, labels));
      }
    }
  }

  void report(double time_s) {
    results_.resize(subjects_.size());
    for_each_subject([&](int index) { results_[index] = subjects_[index].report(time_s); });
  }

  Picture picture_;
  TrackerOptions options_;
  std::shared_ptr<const DistanceModes> modes_;
  bool may_divide_;
  int last_label_;
  std::vector<Subject> subjects_;  // By rising label.
  std::vector<Result> results_;
};

}  // namespace

std::unique_ptr<Follower> one_level_set_each(const Opening& opening) {
  return std::make_unique<LevelSetFollower>(opening);
}

}  // namespace limber
