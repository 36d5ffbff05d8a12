#include "trackers/observation/eight_bits.hpp"

#include "core/archive.hpp"
#include "vision/image/normaliser.hpp"

namespace limber::tracking {
namespace {

/// For each camera. One that has had no 16-bit image yet has none.
using Ranges = std::vector<std::optional<vision::Normaliser>>;

/// What no backend can use is left for that to refuse.
Frame converted(Frame frame, Ranges& ranges, const cv::Mat& objects = {}) {
  for (std::size_t camera = 0; camera < std::min(ranges.size(), frame.others.size() + 1); ++camera) {
    Frame& own = camera == 0 ? frame : frame.others[camera - 1];
    if (const int type = own.color.type();
        !own.color.empty() && (type == CV_16UC1 || type == CV_16UC3 || type == CV_16UC4)) {
      std::optional<vision::Normaliser>& range = ranges[camera];
      range = range ? *range : vision::Normaliser(own.color, camera == 0 ? objects : cv::Mat());
      own.color = range->in_8_bits(own.color);
    }
  }
  return frame;
}

class EightBits final : public Backend {
 public:
  EightBits(std::unique_ptr<Backend> backend, Ranges ranges)
      : backend_(std::move(backend)), ranges_(std::move(ranges)) {}

  std::vector<Result>& track(const Frame& frame) override {
    Ranges ranges = ranges_;  // A frame that is refused must change nothing.
    std::vector<Result>& results = backend_->track(converted(frame, ranges));
    ranges_ = std::move(ranges);
    return results;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return backend_->results(); }
  [[nodiscard]] const Loop* loop(int label) const override { return backend_->loop(label); }

  void serialise(const Archive& archive) override {
    backend_->serialise(archive);
    // The first frame, from which a tracker is made again, lacks the further cameras.
    for (std::size_t camera = 1; camera < ranges_.size(); ++camera) {
      const Archive part = archive / "range" / camera;
      std::optional<vision::Normaliser>& range = ranges_[camera];
      bool is_known = range.has_value();
      part.hint("is_known", is_known);
      if (is_known) {
        (range ? *range : range.emplace()).serialise(part);
      }
    }
  }

 private:
  std::unique_ptr<Backend> backend_;
  Ranges ranges_;
};

}  // namespace

std::unique_ptr<Backend> in_8_bits(BackendInputs inputs,
                                   std::unique_ptr<Backend> (*make)(const BackendInputs&)) {
  Ranges ranges(inputs.first.others.size() + 1);
  const Frame first = converted(inputs.first, ranges, inputs.fits_range ? inputs.labels : cv::Mat1w());
  return std::make_unique<EightBits>(
      make({first, inputs.labels, std::move(inputs.objects), inputs.options, inputs.may_divide}),
      std::move(ranges));
}

}  // namespace limber::tracking
