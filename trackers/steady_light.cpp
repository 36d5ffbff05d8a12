#include "trackers/steady_light.hpp"

#include "core/archive.hpp"
#include "trackers/laps.hpp"
#include "vision/lighting.hpp"

namespace limber {
namespace {

class SteadyLight final : public Follower {
 public:
  SteadyLight(std::unique_ptr<Follower> follower, const Frame& first)
      : follower_(std::move(follower)), lights_{Lighting(first.color)} {
    for (const Frame& other : first.others) {
      lights_.emplace_back(other.color);
    }
  }

  std::vector<Result>& track(const Frame& frame) override {
    Laps laps;
    std::vector<Lighting> lights = lights_;  // A frame that is refused must change nothing.
    Frame steady = frame;
    for (std::size_t camera = 0; camera < std::min(lights.size(), frame.others.size() + 1); ++camera) {
      cv::Mat& color = (camera == 0 ? steady : steady.others[camera - 1]).color;
      color = lights[camera].steadied(color);
    }
    laps.end("light");
    std::vector<Result>& results = follower_->track(steady);
    lights_ = std::move(lights);
    // It is done once for all objects, and is too brief for a stage of its own.
    results.front().timings.front().value += laps.all().front().value;
    return results;
  }

  [[nodiscard]] const std::vector<Result>& results() const override { return follower_->results(); }
  [[nodiscard]] const Loop* loop(int label) const override { return follower_->loop(label); }

  void keep(const Archive& archive) override {
    follower_->keep(archive);
    for (std::size_t camera = 0; camera < lights_.size(); ++camera) {
      lights_[camera].keep(archive / "light" / camera);
    }
  }

 private:
  std::unique_ptr<Follower> follower_;
  std::vector<Lighting> lights_;
};

}  // namespace

std::unique_ptr<Follower> in_steady_light(std::unique_ptr<Follower> follower, const Frame& first) {
  return std::make_unique<SteadyLight>(std::move(follower), first);
}

}  // namespace limber
