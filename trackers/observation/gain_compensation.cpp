#include "trackers/observation/gain_compensation.hpp"

#include "core/archive.hpp"
#include "trackers/estimation/stage_timer.hpp"
#include "vision/image/gain_compensator.hpp"

namespace limber::tracking {
namespace {

class GainCompensation final : public Backend {
 public:
  GainCompensation(std::unique_ptr<Backend> backend, const Frame& first)
      : backend_(std::move(backend)), lights_{vision::GainCompensator(first.color)} {
    for (const Frame& other : first.others) {
      lights_.emplace_back(other.color);
    }
  }

  std::vector<Result>& track(const Frame& frame) override {
    StageTimer timer;
    std::vector<vision::GainCompensator> lights = lights_;  // A frame that is refused must change nothing.
    Frame steady = frame;
    for (std::size_t camera = 0; camera < std::min(lights.size(), frame.others.size() + 1); ++camera) {
      cv::Mat& color = (camera == 0 ? steady : steady.others[camera - 1]).color;
      color = lights[camera].steadied(color);
    }
    timer.end("light");
    std::vector<Result>& results = backend_->track(steady);
    lights_ = std::move(lights);
    // It is done once for all objects, and is too brief for a stage of its own.
    results.front().timings.front().value += timer.all().front().value;
    return results;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return backend_->results(); }
  [[nodiscard]] const Loop* loop(int label) const override { return backend_->loop(label); }

  void serialise(const Archive& archive) override {
    backend_->serialise(archive);
    for (std::size_t camera = 0; camera < lights_.size(); ++camera) {
      lights_[camera].serialise(archive / "light" / camera);
    }
  }

 private:
  std::unique_ptr<Backend> backend_;
  std::vector<vision::GainCompensator> lights_;
};

}  // namespace

std::unique_ptr<Backend> in_steady_light(std::unique_ptr<Backend> backend, const Frame& first) {
  return std::make_unique<GainCompensation>(std::move(backend), first);
}

}  // namespace limber::tracking
