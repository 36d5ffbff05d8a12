#include "trackers/observation/depth_sensor.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/rods.hpp"
#include "shapes/query/crossings.hpp"
#include "trackers/models/recipes.hpp"
#include "trackers/observation/pose_delay.hpp"
#include "vision/depth/survey.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/segmentation/mask_refinement.hpp"
#include "vision/segmentation/segmenter.hpp"

namespace limber::tracking {
namespace {

constexpr double usual_distance_m = 0.8;  // From a camera to a table. People frame what they record alike.

vision::Observation observe_first(const Frame& first, const cv::Mat& mask) {
  constexpr double nearest_m = 0.03;
  constexpr double farthest_m = 12;
  constexpr std::size_t fewest_depths = 10;
  vision::Observation frame;
  frame.load(first);
  frame.object = vision::binary_mask(mask, frame.depth.size());
  frame.background = ~frame.object;
  frame.blank_ignored();
  frame.region = frame.bounds();
  if (cv::countNonZero(frame.object) == 0) {
    throw InputError("the mask is empty: paint the object in any value but zero");
  }
  std::vector<float> depths = vision::depths_under(frame.object, frame.depth);
  if (depths.size() < fewest_depths) {
    throw InputError(
        "there is almost no depth under the mask: check that it marks the object in the first frame, and "
        "that depth is aligned to colour");
  }
  const double distance_m = quantile(depths, 0.5);
  if (distance_m < nearest_m || distance_m > farthest_m) {
    throw InputError(
        fmt::format("the object would be {:.3g} m from the camera, outside {} to {} m: the unit of depth is "
                    "probably wrong, so set the depth scale (counts per metre), or give floats in metres",
                    distance_m, nearest_m, farthest_m));
  }
  constexpr double nearly_all = 0.97;
  frame.is_cut_out = cv::mean(frame.depth == 0, frame.background)[0] > nearly_all * 255;
  const double rounding_m = first.depth.type() == CV_16UC1 ? 0.5 / first.depth_counts_per_m : 0;
  frame.noise_per_m =
      std::max(vision::estimate_noise_per_m(frame.depth, distance_m), rounding_m / square(distance_m));

  frame.object = vision::refined_mask(frame);
  frame.background = ~frame.object;
  frame.blank_ignored();
  return frame;
}

physics::Environment environment_of(const vision::Observation& first, const Eigen::Isometry3d& pose,
                                    std::optional<Eigen::Vector3d> down) {
  if (down) {
    if (!down->allFinite() || down->isZero()) {
      throw InputError("gravity's direction has no length: give a vector such as 0,1,0");
    }
    down = pose.linear().transpose() * down->stableNormalized();
  }
  std::vector<float> depths = vision::depths_under(first.object, first.depth);
  physics::Environment environment{.table = vision::find_table(first, first.object, down),
                                   .scale = quantile(depths, 0.5) / usual_distance_m};
  if (down) {
    environment.gravity = physics::standard_gravity * *down;
  } else if (environment.table) {
    environment.gravity = -physics::standard_gravity * environment.table->normal;
  }
  return environment;
}

std::vector<Crossing> crossings_in(const View& view) {
  const Mesh& rope = view.mesh();
  std::vector<Crossing> crossings;
  for (const auto& [segments, along, turn] : shapes::crossings_of(rope.segments, view.pixels())) {
    const Eigen::Vector3d one = shapes::point_on(rope.segments[segments[0]], along[0]).of(rope.vertices);
    const Eigen::Vector3d other = shapes::point_on(rope.segments[segments[1]], along[1]).of(rope.vertices);
    const int over = one.z() < other.z() ? 0 : 1;
    // The image's v points down, so a turn from u to v is clockwise.
    crossings.push_back({view.frame().camera.project(one), segments.at(over) + along.at(over),
                         segments.at(1 - over) + along.at(1 - over), (turn < 0) == (over == 0) ? 1 : -1});
  }
  return crossings;
}

bool is_identity(const Eigen::Isometry3d& pose) {
  return pose.matrix().isIdentity(0);
}

class DepthSensor final : public Sensor {
 public:
  DepthSensor(const Frame& first, const cv::Mat& mask, const std::optional<Eigen::Vector3d>& down,
              const Eigen::Isometry3d& loop_pose, bool may_find_poses)
      : frame_(observe_first(first, mask)),
        environment_(environment_of(frame_, first.pose, down)),
        segmenter_(frame_, frame_.object, environment_.table),
        loop_pose_(loop_pose),
        first_pose_(first.pose),
        pose_(first.pose),
        time_s_(first.time_s) {
    frame_.to_camera = from_loop();
    if (may_find_poses && is_identity(first.pose) && !frame_.color.empty()) {
      odometry_.emplace(frame_, frame_.object);
    }
    last_object_ = frame_.object;
  }

  [[nodiscard]] const ObservationModel& observation_model() const override { return observation_in_3d(); }
  [[nodiscard]] const vision::Observation& first() const override { return frame_; }
  [[nodiscard]] const physics::Environment& environment() const override { return environment_; }

  [[nodiscard]] Eigen::Affine3d to_loop() const override { return odometry_ ? pose_ : loop_pose_.inverse(); }

  [[nodiscard]] double step_s(double earlier_s, double later_s) const override {
    constexpr double shortest_s = 1e-3;
    constexpr double longest_s = 1;
    return later_s > earlier_s ? std::clamp(later_s - earlier_s, shortest_s, longest_s) : usual_step_s;
  }

  [[nodiscard]] double pose_delay_s() const override { return pose_delay_.delay_s(); }

  void load(const Frame& frame) override {
    frame_.load(frame);
    const double passed_s = step_s(std::exchange(time_s_, frame.time_s), frame.time_s);
    if (!is_identity(frame.pose)) {  // Poses that are given may start from the first camera's.
      odometry_.reset();
    }
    const Eigen::Isometry3d pose = !odometry_
                                       ? pose_delay_.corrected(frame.pose, passed_s, frame_, last_object_,
                                                               usual_distance_m * environment_.scale)
                                   : frame_.color.empty() ? pose_
                                                          : odometry_->follow(frame_, last_object_);
    if (pose.matrix() != pose_.matrix()) {
      const std::optional<Plane>& table = environment_.table;
      segmenter_.follow_camera(
          frame_, pose.inverse() * pose_,
          table ? std::optional(table->moved_by(pose.inverse() * first_pose_)) : std::nullopt);
      pose_ = pose;
      frame_.to_camera = from_loop();
    }
  }

  void observe(const Points& predicted, double reach_m, View& view) override {
    view.show(frame_, predicted);
    vision::Observation segmented = frame_;
    segmenter_.segment(segmented, expectation(view, reach_m));
    view.show(std::move(segmented));
  }

  [[nodiscard]] vision::Observation survey(const View& view) override {
    vision::Observation all = frame_;
    segmenter_.survey(all, view.mesh().radius_m);
    return all;
  }

  void learn(const View& view, const FitQuality& quality) override {
    if (quality.status == Status::tracked) {
      segmenter_.learn(view.frame(), expectation(view, 2 * view.depth_margin_m(view.distance_m())));
    }
  }

  /// A pixel takes its depth from the model, so it needs none of its own.
  [[nodiscard]] Eigen::Vector3d locate(const Query& query, const View& view) const override {
    if (!std::visit([](const auto& point) { return point.allFinite() && point.norm() < 1e8; }, query)) {
      throw InputError("a point to report is not a finite place: give pixels, or metres");
    }
    if (const auto* position = std::get_if<Eigen::Vector3d>(&query)) {
      return to_loop() * *position;
    }
    const auto& pixel = std::get<Eigen::Vector2d>(query);
    const Rendering& rendering = view.rendering();
    double depth_m = view.distance_m();
    double least = std::numeric_limits<double>::infinity();
    const cv::Point centre = vision::nearest_pixel(pixel);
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
    result.crossings = crossings_in(view);
    result.junctions = shapes::junctions_of(view.mesh().segments);
    last_object_ = view.frame().object;
    if (odometry_) {  // The user knows no world but the camera's.
      return;
    }
    result.mesh.vertices = pose_ * result.mesh.vertices;
    for (TrackedPoint& point : result.points) {
      point.position = pose_ * point.position;
    }
  }

  void release(View& view) override {
    frame_ = frame_.without_source();
    view.show(view.frame().without_source());
  }

  void serialise(const Archive& archive, View& view) override {
    vision::serialise_camera(archive / "camera", frame_.camera);
    archive.serialise("pose", pose_);
    archive.hint("time_s", time_s_);
    pose_delay_.serialise(archive / "pose_delay");
    segmenter_.serialise(archive);
    bool has_odometry = odometry_ && (!archive.is_read() || is_identity(pose_));
    archive.hint("has_odometry", has_odometry);
    if (has_odometry && odometry_) {
      odometry_->serialise(archive / "odometry");
    } else {
      odometry_.reset();
    }
    if (archive.is_read()) {
      frame_.to_camera = from_loop();
      view.show(frame_, view.in_loop().vertices);
    }
  }

 private:
  [[nodiscard]] Eigen::Isometry3d from_loop() const {
    return pose_.matrix() == loop_pose_.matrix() ? Eigen::Isometry3d::Identity()
                                                 : pose_.inverse() * loop_pose_;
  }

  static vision::Expectation expectation(const View& view, double error_m) {
    return {view.rendering().depth, view.rendering().box, error_m, 3 * error_m,
            view.mesh().radius_m,   view.is_sheet()};
  }

  vision::Observation frame_;         ///< The latest. Only the first has a segmentation.
  physics::Environment environment_;  ///< In the frame that this camera had at first.
  vision::Segmenter segmenter_;
  Eigen::Isometry3d loop_pose_;  // All three are in the world.
  Eigen::Isometry3d first_pose_;
  Eigen::Isometry3d pose_;
  double time_s_;
  PoseDelay pose_delay_;
  std::optional<vision::Odometry>
      odometry_;  ///< For a camera that is given no poses. The world is then its first frame.
  cv::Mat1b last_object_;
};

}  // namespace

std::unique_ptr<Sensor> depth_sensor(const Frame& first, const cv::Mat& mask, const TrackerOptions& options) {
  // Further cameras, a material and plug-ins all work in one fixed world.
  const bool may_find_poses = first.others.empty() && !uses_material(options) && options.plugins.empty();
  return std::make_unique<DepthSensor>(first, mask, options.down, first.pose, may_find_poses);
}

std::unique_ptr<Sensor> further_depth_sensor(const Frame& frame, const cv::Mat& mask,
                                             const std::optional<Eigen::Vector3d>& down,
                                             const Eigen::Isometry3d& first_pose) {
  return std::make_unique<DepthSensor>(frame, mask, down, first_pose, false);
}

}  // namespace limber::tracking
