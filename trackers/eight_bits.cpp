#include "trackers/eight_bits.hpp"

#include "core/archive.hpp"
#include "vision/picture.hpp"

namespace limber {
namespace {

/// For each camera. One that has had no 16-bit picture yet has none.
using Ranges = std::vector<std::optional<Picture>>;

/// What no follower can use is left for that to refuse.
Frame converted(Frame frame, Ranges& ranges, const cv::Mat& objects = {}) {
  for (std::size_t camera = 0; camera < std::min(ranges.size(), frame.others.size() + 1); ++camera) {
    Frame& own = camera == 0 ? frame : frame.others[camera - 1];
    if (const int type = own.color.type();
        !own.color.empty() && (type == CV_16UC1 || type == CV_16UC3 || type == CV_16UC4)) {
      std::optional<Picture>& range = ranges[camera];
      range = range ? *range : Picture(own.color, camera == 0 ? objects : cv::Mat());
      own.color = range->in_8_bits(own.color);
    }
  }
  return frame;
}

class EightBits final : public Follower {
 public:
  EightBits(std::unique_ptr<Follower> follower, Ranges ranges)
      : follower_(std::move(follower)), ranges_(std::move(ranges)) {}

  std::vector<Result>& track(const Frame& frame) override {
    Ranges ranges = ranges_;  // A frame that is refused must change nothing.
    std::vector<Result>& results = follower_->track(converted(frame, ranges));
    ranges_ = std::move(ranges);
    return results;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return follower_->results(); }
  [[nodiscard]] const Loop* loop(int label) const override { return follower_->loop(label); }

  void keep(const Archive& archive) override {
    follower_->keep(archive);
    // The first frame, from which a tracker is made again, lacks the further cameras.
    for (std::size_t camera = 1; camera < ranges_.size(); ++camera) {
      const Archive part = archive / "range" / camera;
      std::optional<Picture>& range = ranges_[camera];
      bool is_known = range.has_value();
      part.hint("is_known", is_known);
      if (is_known) {
        (range ? *range : range.emplace()).keep(part);
      }
    }
  }

 private:
  std::unique_ptr<Follower> follower_;
  Ranges ranges_;
};

}  // namespace

std::unique_ptr<Follower> in_8_bits(Opening opening, std::unique_ptr<Follower> (*make)(const Opening&)) {
  Ranges ranges(opening.first.others.size() + 1);
  const Frame first = converted(opening.first, ranges, opening.fits_range ? opening.labels : cv::Mat1w());
  return std::make_unique<EightBits>(
      make({first, opening.labels, std::move(opening.objects), opening.options, opening.may_divide}),
      std::move(ranges));
}

}  // namespace limber
