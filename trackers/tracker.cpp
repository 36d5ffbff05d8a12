#include <fmt/core.h>

#include <chrono>
#include <limber/error.hpp>
#include <limber/trackers/tracker.hpp>

#include "core/tune.hpp"
#include "trackers/debug.hpp"
#include "trackers/grasps.hpp"
#include "trackers/recipes.hpp"
#include "trackers/registration.hpp"
#include "trackers/verdict.hpp"
#include "vision/segmenter.hpp"
#include "vision/survey.hpp"

namespace limber {
namespace {

/// Notes how long each stage of a frame takes.
class Stopwatch {
 public:
  void lap(std::string_view stage) {
    const auto now = std::chrono::steady_clock::now();
    laps.push_back({stage, std::chrono::duration<double, std::milli>(now - last_).count()});
    last_ = now;
  }

  std::vector<Measure> laps;

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

Observation observe_first(const Frame& first, const cv::Mat& mask) {
  constexpr double nearest_m = 0.03;
  constexpr double farthest_m = 12;
  Observation frame;
  frame.load(first);
  frame.object = binary_mask(mask, frame.depth.size());
  frame.background = ~frame.object;
  frame.region = frame.bounds();
  if (cv::countNonZero(frame.object) == 0) {
    throw InputError("the mask is empty: paint the object in any value but zero");
  }
  std::vector<float> depths = depths_under(frame.object, frame.depth);
  if (depths.size() < 10) {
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
  frame.noise_per_m = estimate_noise_per_m(frame.depth, distance_m);
  return frame;
}

Surroundings survey(const Observation& frame, std::optional<Eigen::Vector3d> down) {
  if (down && !(down->allFinite() && down->norm() > 0)) {
    throw InputError("gravity's direction has no length: give a vector such as 0,1,0");
  }
  if (down) {
    down->normalize();
  }
  Surroundings surroundings{.table = find_table(frame, frame.object, down), .friction = TUNE(mu, 0.5)};
  if (down || surroundings.table) {
    surroundings.gravity = standard_gravity * (down ? *down : -surroundings.table->normal);
  }
  return surroundings;
}

}  // namespace

class Tracker::Loop {
 public:
  Loop(const Frame& first, const cv::Mat& mask, const TrackerOptions& options)
      : frame_(observe_first(first, mask)),
        surroundings_(survey(frame_, options.down)),
        model_(make_model({frame_, frame_.object, surroundings_, options})),
        dynamics_(make_dynamics({frame_, frame_.object, surroundings_, options}, model_)),
        segmenter_(frame_, frame_.object, surroundings_.table),
        registration_(model_.body),
        view_(frame_, model_.mesh),
        motion_(model_.body.rest.vertices) {
    for (int node = 0; node < motion_.position.cols(); ++node) {
      if (!rests(node))
        motion_.support.col(node) = -surroundings_.gravity;
    }
    for (const Query& query : options.points) {
      points_.emplace_back(locate(query, view_), view_.mesh());
    }
    for (const auto& cue : model_.cues) {
      cue->learn(view_);
    }
    grasps_.update(first.grippers, view_.mesh());
    report(first.time_s, judge(view_));
    result_.timings = {{"predict", 0}, {"segment", 0}, {"register", 0}, {"learn", 0}};
    debug(view_, judge(view_), model_, motion_, 0);
  }

  bool rests(int node) const {
    const Eigen::Vector3d p = motion_.position.col(node);
    return surroundings_.table &&
           surroundings_.table->height_of(p) <
               model_.body.thickness_m / 2 + TUNE(restk, 2) * frame_.depth_noise_m(p.z());
  }

  const Result& track(const Frame& frame) {
    Stopwatch stopwatch;
    frame_.load(frame);
    const double step_s =
        frame.time_s > result_.time_s ? std::clamp(frame.time_s - result_.time_s, 1e-4, 1.0) : 1.0 / 30;
    if (error_m_ < 0)
      error_m_ = 0.3 * step_s;

    const Springs pins = grasps_.pins(frame.grippers, *model_.mapping);
    const Prediction prediction = dynamics_->predict(motion_, step_s, pins);
    view_.move_to(model_.mapping->vertices(prediction.position));
    const Points predicted = view_.mesh().vertices;
    stopwatch.lap("predict");

    const Doubt doubt{robust_weight(error_m_, TUNE(trustv, 0.2) * step_s),
                      std::max(TUNE(reachk, 3) * error_m_, TUNE(reachv, 0.5) * step_s)};
    segmenter_.segment(frame_, {view_.rendering().depth, view_.rendering().box, doubt.reach_m,
                                TUNE(fark, 3) * doubt.reach_m});
    stopwatch.lap("segment");

    const Fit fit = registration_.run(model_, view_, prediction, pins, doubt);
    stopwatch.lap("register");

    const Verdict verdict = judge(view_);
    motion_.move_to(fit.nodes, step_s);
    std::vector<double> errors;
    for (int i = 0; i < predicted.cols(); ++i) {
      if (verdict.sights[i] == Sight::seen)
        errors.push_back((predicted.col(i) - view_.mesh().vertices.col(i)).norm());
    }
    const double wrong = std::ranges::count(verdict.sights, Sight::contradicted) / (errors.size() + 1.0);
const double error = quantile(errors, 0.9) + std::min(wrong, 0.5) * TUNE(wrongk, 2) * step_s;
    error_m_ += (error > error_m_ ? 0.7 : 0.2) * (error - error_m_);
    for (int node = 0; node < motion_.position.cols(); ++node) {
      auto support = motion_.support.col(node);
      support += TUNE(gain, 0.2) * fit.pull.col(node) / (doubt.trust * model_.body.mass_kg[node]);
      if (TUNE(vertical, 1) && !surroundings_.gravity.isZero()) {
        support =
            -surroundings_.gravity *
            std::clamp(-support.dot(surroundings_.gravity) / square(standard_gravity), 0.0, TUNE(supmax, 1));
      } else
        support *= 0.0;
      support *= rests(node) ? TUNE(restdecay, 0.5) : TUNE(decay, 0.97);
    }
    if (verdict.status == Status::tracked) {
      segmenter_.learn(frame_,
                       {view_.rendering().depth, view_.rendering().box, 3 * model_.mesh.radius_m + 0.01, 0});
    }
    for (const auto& cue : model_.cues) {
      cue->learn(view_);
    }
    grasps_.update(frame.grippers, view_.mesh());
    report(frame.time_s, verdict);
    stopwatch.lap("learn");
    result_.timings = stopwatch.laps;
    debug(view_, verdict, model_, motion_, error_m_);
    return result_;
  }

  void report(double time_s, const Verdict& verdict) {
    const Mesh& mesh = view_.mesh();
    result_.time_s = time_s;
    result_.status = verdict.status;
    result_.confidence = verdict.confidence;
    result_.mesh = mesh;
    result_.mask = visible_mask(view_);
    result_.measures = {{model_.size_name, model_.size_of(mesh)},
                        {"speed_m_per_s", motion_.velocity.colwise().norm().mean()}};
    result_.vertex_visible.clear();
    result_.points.clear();
    for (int vertex = 0; vertex < mesh.vertices.cols(); ++vertex) {
      result_.vertex_visible.push_back(verdict.sights[vertex] != Sight::hidden);
      if (points_.empty()) {
        result_.points.push_back(
            {mesh.vertices.col(vertex), view_.rendering().pixels.col(vertex), result_.vertex_visible.back()});
      }
    }
    for (MaterialPoint& point : points_) {
      point.follow(mesh);
      const Eigen::Vector3d position = point.position(mesh);
      const cv::Point pixel = nearest_pixel(frame_.camera.project(position));
      const Eigen::Vector3d anchor = point.anchor().of(mesh.vertices);
      result_.points.push_back(
          {position, frame_.camera.project(position),
           !view_.is_out_of_sight(anchor) && view_.sight_at(pixel, position.z()) != Sight::hidden});
    }
  }

  Observation frame_;
  Surroundings surroundings_;
  Model model_;
  std::unique_ptr<Dynamics> dynamics_;
  Segmenter segmenter_;
  Registration registration_;
  View view_;
  Motion motion_;
  Grasps grasps_;
  std::vector<MaterialPoint> points_;
  double error_m_ = -1;
  Result result_;
};

Tracker::Tracker(const Frame& first, const cv::Mat& mask, const TrackerOptions& options)
    : loop_(std::make_unique<Loop>(first, mask, options)) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

const Result& Tracker::track(const Frame& frame) {
  return loop_->track(frame);
}

const Result& Tracker::result() const {
  return loop_->result_;
}

std::optional<Eigen::Vector3d> Tracker::down() const {
  const Eigen::Vector3d& gravity = loop_->surroundings_.gravity;
  return gravity.isZero() ? std::nullopt : std::optional<Eigen::Vector3d>(gravity.normalized());
}

}  // namespace limber
