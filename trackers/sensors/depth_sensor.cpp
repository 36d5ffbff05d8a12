#include "trackers/sensors/depth_sensor.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "vision/segmenter.hpp"
#include "vision/survey.hpp"

namespace limber {
namespace {

Observation observe_first(const Frame& first, const cv::Mat& mask) {
  constexpr double nearest_m = 0.03;
  constexpr double farthest_m = 12;
  constexpr std::size_t fewest_depths = 10;
  Observation frame;
  frame.load(first);
  frame.object = binary_mask(mask, frame.depth.size());
  frame.background = ~frame.object;
  frame.region = frame.bounds();
  if (cv::countNonZero(frame.object) == 0) {
    throw InputError("the mask is empty: paint the object in any value but zero");
  }
  std::vector<float> depths = depths_under(frame.object, frame.depth);
  if (depths.size() < fewest_depths) {
    throw InputError(
        "there is almost no depth under the mask: check that it marks the object in the first frame, and "
        "that depth is aligned to colour");
  }
  const double distance_m = quantile(depths, 0.5);
  if (distance_m < nearest_m || distance_m > farthest_m) {
    throw InputError(
        fmt::format("the object would be {:.3g} m from the camera, outside {} to {} m: the unit of depth is "
                    "probably wrong, so set the depth scale (counts per metre)",
                    distance_m, nearest_m, farthest_m));
  }
  constexpr double nearly_all = 0.97;
  frame.is_cut_out = cv::mean(frame.depth == 0, frame.background)[0] > nearly_all * 255;
  frame.noise_per_m = estimate_noise_per_m(frame.depth, distance_m);
  return frame;
}

Surroundings surroundings_of(const Observation& first, std::optional<Eigen::Vector3d> down) {
  if (down) {
    if (!down->allFinite() || down->isZero()) {
      throw InputError("gravity's direction has no length: give a vector such as 0,1,0");
    }
    down->stableNormalize();
  }
  Surroundings surroundings{.table = find_table(first, first.object, down)};
  if (down) {
    surroundings.gravity = standard_gravity * *down;
  } else if (surroundings.table) {
    surroundings.gravity = -standard_gravity * surroundings.table->normal;
  }
  return surroundings;
}

class DepthSensor final : public Sensor {
 public:
  DepthSensor(const Frame& first, const cv::Mat& mask, const TrackerOptions& options)
      : frame_(observe_first(first, mask)),
        surroundings_(surroundings_of(frame_, options.down)),
        segmenter_(frame_, frame_.object, surroundings_.table) {}

  [[nodiscard]] Observation& frame() override { return frame_; }
  [[nodiscard]] const Surroundings& surroundings() const override { return surroundings_; }

  [[nodiscard]] double step_s(double earlier_s, double later_s) const override {
    constexpr double shortest_s = 1e-3;
    constexpr double longest_s = 1;
    return later_s > earlier_s ? std::clamp(later_s - earlier_s, shortest_s, longest_s) : usual_step_s;
  }

  void observe(const Frame& frame, const Points& predicted, double reach_m, View& view) override {
    frame_.load(frame);
    view.move_to(predicted);
    segmenter_.segment(frame_, expectation(view, reach_m));
  }

  void learn(const View& view, const Verdict& verdict) override {
    if (verdict.status == Status::tracked) {
      segmenter_.learn(frame_, expectation(view, 2 * view.depth_margin_m(view.distance_m())));
    }
  }

  /// A pixel takes its depth from the model, so it needs none of its own.
  [[nodiscard]] Eigen::Vector3d locate(const Query& query, const View& view) const override {
    if (!std::visit([](const auto& point) { return point.allFinite() && point.norm() < 1e6; }, query)) {
      throw InputError(
          "a point to report is not a finite place: give pixels, or metres in the camera's frame");
    }
    if (const auto* position = std::get_if<Eigen::Vector3d>(&query)) {
      return *position;
    }
    const auto& pixel = std::get<Eigen::Vector2d>(query);
    const Rendering& rendering = view.rendering();
    double depth_m = view.distance_m();
    double least = std::numeric_limits<double>::infinity();
    const cv::Point centre = nearest_pixel(pixel);
    const cv::Rect search = rendering.covers(centre) ? cv::Rect(centre, cv::Size(1, 1)) : rendering.box;
    for (int v = search.y; v < search.br().y; ++v) {
      for (int u = search.x; u < search.br().x; ++u) {
        if (const double distance = (Eigen::Vector2d(u, v) - pixel).squaredNorm();
            distance < least && rendering.covers({u, v})) {
          least = distance;
          depth_m = rendering.depth(v, u) + view.mesh().radius_m;
        }
      }
    }
    return view.frame().camera.back_project(pixel, depth_m);
  }

  void finish(const View& view, Result& result) override {
    result.mask = visible_mask(view);
    frame_.color.release();
  }

 private:
  static Expectation expectation(const View& view, double error_m) {
    return {view.rendering().depth, view.rendering().box, error_m, 3 * error_m, view.mesh().radius_m};
  }

  Observation frame_;
  Surroundings surroundings_;
  Segmenter segmenter_;
};

}  // namespace

std::unique_ptr<Sensor> depth_sensor(const Frame& first, const cv::Mat& mask, const TrackerOptions& options) {
  return std::make_unique<DepthSensor>(first, mask, options);
}

}  // namespace limber
