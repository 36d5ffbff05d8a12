#include "trackers/observation/exposure.hpp"

#include "core/archive.hpp"
#include "trackers/estimation/stage_timer.hpp"
#include "trackers/observation/fading.hpp"
#include "vision/image/gain_compensator.hpp"
#include "vision/image/normaliser.hpp"

namespace limber::tracking {
namespace {

struct CameraExposure {
  vision::GainCompensator light;
  std::optional<vision::Normaliser> range{};  ///< Of its first 16-bit image.

  /// What no backend can use is left for that to refuse.
  [[nodiscard]] cv::Mat in_8_bits(const cv::Mat& image, const cv::Mat& objects = {}) {
    if (const int type = image.type();
        image.empty() || (type != CV_16UC1 && type != CV_16UC3 && type != CV_16UC4)) {
      return image;
    }
    return (range ? *range : range.emplace(image, objects)).in_8_bits(image);
  }
};

cv::Mat& image_of(Frame& frame, std::size_t camera) {
  return (camera == 0 ? frame : frame.others[camera - 1]).color;
}

class SteadyExposure final : public Backend {
 public:
  SteadyExposure(BackendInputs inputs, std::unique_ptr<Backend> (*make)(const BackendInputs&)) {
    Frame first = inputs.first;
    for (std::size_t camera = 0; camera <= first.others.size(); ++camera) {
      cv::Mat& image = image_of(first, camera);
      cameras_.push_back({vision::GainCompensator(image)});
      image =
          cameras_.back().in_8_bits(image, camera == 0 && inputs.fits_range ? inputs.labels : cv::Mat1w());
    }
    backend_ = make({first, inputs.labels, std::move(inputs.objects), inputs.options, inputs.may_divide});
    if (first.depth.empty()) {
      fading_ = Fading::of(first.color, backend_->results());
    }
  }

  std::vector<Result>& track(const Frame& frame) override {
    StageTimer timer;
    std::vector<CameraExposure> cameras = cameras_;  // A frame that is refused must change nothing.
    Frame steady = frame;
    for (std::size_t camera = 0; camera < std::min(cameras.size(), frame.others.size() + 1); ++camera) {
      cv::Mat& image = image_of(steady, camera);
      image = cameras[camera].in_8_bits(cameras[camera].light.steadied(image));
    }
    const cv::Mat faded = steady.color;
    steady.color = fading_ ? fading_->restored(faded) : faded;
    timer.end("exposure");
    std::vector<Result>& results = backend_->track(steady);
    cameras_ = std::move(cameras);
    if (fading_) {
      fading_->learn(faded, results);
    }
    // It is done once for all objects, and is too brief for a stage of its own.
    results.front().timings.front().value += timer.all().front().value;
    return results;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return backend_->results(); }
  [[nodiscard]] const Loop* loop(int label) const override { return backend_->loop(label); }

  void serialise(const Archive& archive) override {
    backend_->serialise(archive);
    if (fading_) {
      fading_->serialise(archive / "fading");
    }
    for (std::size_t camera = 0; camera < cameras_.size(); ++camera) {
      auto& [light, range] = cameras_[camera];
      light.serialise(archive / "light" / camera);
      // The first frame, from which a tracker is made again, lacks the further cameras.
      if (camera > 0) {
        const Archive part = archive / "range" / camera;
        bool is_known = range.has_value();
        part.hint("is_known", is_known);
        if (is_known) {
          (range ? *range : range.emplace()).serialise(part);
        }
      }
    }
  }

 private:
  std::unique_ptr<Backend> backend_;
  std::vector<CameraExposure> cameras_;
  std::optional<Fading> fading_;
};

}  // namespace

std::unique_ptr<Backend> with_steady_exposure(BackendInputs inputs,
                                              std::unique_ptr<Backend> (*make)(const BackendInputs&)) {
  return std::make_unique<SteadyExposure>(std::move(inputs), make);
}

}  // namespace limber::tracking
