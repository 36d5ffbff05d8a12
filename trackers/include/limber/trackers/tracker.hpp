#pragma once

#include <Eigen/Core>
#include <limber/physics/simulator.hpp>
#include <limber/shapes/learned.hpp>
#include <limber/shapes/template.hpp>
#include <limber/trackers/plugins.hpp>
#include <limber/trackers/result.hpp>
#include <limber/vision/frame.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace limber::tracking {
class Backend;
struct TrackerInputs;
}  // namespace limber::tracking

namespace limber {

/// A material point as it lies in the first frame: a pixel, or a position in the world's frame in metres.
using Query = std::variant<Eigen::Vector2d, Eigen::Vector3d>;

/// What is known of the object's shape beforehand. A Mesh is a solid's or a cloth's own, in any pose.
using Shape =
    std::variant<std::monostate, Mesh, LearnedShape, Template, std::shared_ptr<const ParametricShape>>;

/// What a user knows better than the tracker, by the labels of its results.
struct LineageEdits {
  std::map<int, int> parents{};  ///< By label. 0 is none.
  std::map<int, int> joins{};    ///< For a label, the earlier one of which it is the same cell.
};

struct TrackerOptions {
  std::string object;     ///< The name of one of `object_kinds()`, or one for each label: "1=rope,2=cloth".
  std::string model{};    ///< One of that kind's `models`. Empty for the first that takes `shape`.
  std::string physics{};  ///< One of that model's `physics`. Empty for its default.
  /// Points to report. They do not shape the model: each binds to the nearest part and keeps its offset.
  /// Landmarks are the exception: there is one point for each, in order, and these place the model.
  std::vector<Query> points{};
  Shape shape{};
  /// Gravity's direction in the world's frame. Without it: from the table; with no table, gravity is off.
  std::optional<Eigen::Vector3d> down{};
  std::optional<double> length_m{};  ///< Of a rope, if part of it is hidden in the first frame.
  /// In video, the width of a pixel on the object. With it the measures are in SI units, else in pixels.
  std::optional<double> pixel_size_m{};
  bool grows = false;  ///< Whether a curve's length may change.
  /// In video, other than for a level set or a patch, the number of guesses with which a particle filter
  /// first looks far and wide. It helps with sudden motion and clutter. 300 is usually enough; 0 is none.
  int particles = 0;
  /// With depth and the default model: the tracker predicts with it, and reports strain and stress.
  std::optional<Material> material{};
  /// Whether to go on fitting that material, or a typical one, while tracking.
  bool learns_material = false;
  plugin::Parts plugins{};  ///< For any model but the level set and cells.
  /// On a patch, the length over which strain is a mean. Without it the data choose one for each point.
  std::optional<double> gauge_px{};
  LineageEdits edits{};  ///< For cells.
};

/// A way to describe a kind of object, and its predictors.
struct ModelKind {
  std::string_view name;
  std::string_view description;
  std::vector<std::string_view> physics;
};

/// Something that limber can track, and the choices that it has. The first of each list is the default.
struct ObjectKind {
  std::string_view name;
  std::string_view description;
  std::vector<ModelKind> models;
  bool needs_depth = true;  ///< Otherwise it is followed in ordinary video, in pixels.
};

[[nodiscard]] std::vector<ObjectKind> object_kinds();

/// How the robot's word has been found to differ from the camera's, which the tracker allows for. Each is 0
/// until the motion so far shows it beyond doubt.
struct HandEye {
  double gripper_delay_s = 0;  ///< By how much a frame's grippers are older than its images.
  Eigen::Vector3d gripper_offset_m =
      Eigen::Vector3d::Zero();  ///< From where they are to where they are said to be.
  double pose_delay_s = 0;
};

/// Follows several objects from frame to frame. Separate trackers may run on separate threads.
class SceneTracker {
 public:
  /// Each non-zero value of `labels` (8- or 16-bit) is one object in `first`. Each of the options' points
  /// goes to the nearest. For cells it may be empty, or mark only some. Throws InputError if the frame, the
  /// labels or the options cannot be used.
  SceneTracker(const Frame& first, const cv::Mat& labels, const TrackerOptions& options);
  SceneTracker(const Frame& first, const DrawnMask& labels, const TrackerOptions& options)
      : SceneTracker(first, first.undistortion.of_mask(labels), options) {}
  SceneTracker(const SceneTracker&) = delete;
  SceneTracker(SceneTracker&&) noexcept;
  SceneTracker& operator=(const SceneTracker&) = delete;
  SceneTracker& operator=(SceneTracker&&) noexcept;
  ~SceneTracker();

  /// Moves on to the next frame. If that is unlike the first in size or kind, throws InputError and stays
  /// put.
  const std::vector<Result>& track(const Frame& frame);

  /// One for each object alive in the latest frame, by rising label.
  [[nodiscard]] const std::vector<Result>& results() const;

  /// Those that it was made with, with the model and the physics named.
  [[nodiscard]] const TrackerOptions& options() const;

  /// Gravity's direction for one object, as given or as found; nothing if gravity is off.
  [[nodiscard]] std::optional<Eigen::Vector3d> down(int label) const;

  /// The places in `Frame::others` of the cameras that have found no object so far, and so add nothing.
  [[nodiscard]] std::vector<int> idle_cameras() const;

  /// See Tracker.
  [[nodiscard]] HandEye hand_eye(int label) const;
  [[nodiscard]] Setup setup(int label) const;
  [[nodiscard]] Simulator forecast(int label) const;
  [[nodiscard]] std::string save() const;
  [[nodiscard]] static SceneTracker resume(std::string_view state,
                                           std::shared_ptr<const ParametricShape> own_shape = nullptr,
                                           plugin::Parts plugins = {});

 private:
  friend class Tracker;
  explicit SceneTracker(tracking::TrackerInputs inputs);
  [[nodiscard]] static SceneTracker resume(std::string_view state,
                                           std::shared_ptr<const ParametricShape> own_shape,
                                           plugin::Parts plugins, bool may_divide);

  std::unique_ptr<const tracking::TrackerInputs> inputs_;
  bool needs_depth_;
  std::unique_ptr<tracking::Backend> backend_;
};

/// Follows one object, which may fall into pieces but never divides into two objects.
class Tracker {
 public:
  /// Builds a model of what `mask` (8- or 16-bit, non-zero on the object) marks in `first`.
  /// Throws InputError if the frame, the mask or the options cannot be used.
  Tracker(const Frame& first, const cv::Mat& mask, const TrackerOptions& options);
  Tracker(const Frame& first, const DrawnMask& mask, const TrackerOptions& options)
      : Tracker(first, first.undistortion.of_mask(mask), options) {}

  /// Moves on to the next frame. If that is unlike the first in size or kind, throws InputError and stays
  /// put.
  const Result& track(const Frame& frame);

  /// The result for the latest frame, which is `first` until `track` is called.
  [[nodiscard]] const Result& result() const;

  [[nodiscard]] const TrackerOptions& options() const { return scene_.options(); }

  /// Gravity's direction as given or as found; nothing if gravity is off.
  [[nodiscard]] std::optional<Eigen::Vector3d> down() const;
  [[nodiscard]] std::vector<int> idle_cameras() const;
  [[nodiscard]] HandEye hand_eye() const { return scene_.hand_eye(result().label); }

  /// The object, its speed, its grippers, gravity and the table as of the latest frame, in the world's frame.
  /// Throws InputError in video.
  [[nodiscard]] Setup setup() const;

  /// A simulator in that state, with the tracker's material or else a typical one. Advance it along a planned
  /// path to see what will happen: the tracker stays as it is. Throws InputError in video.
  [[nodiscard]] Simulator forecast() const;

  /// The tracker's state as bytes, which this and later releases can resume. It includes the first frame.
  [[nodiscard]] std::string save() const;

  /// Goes on from a saved state: give it the frame after the one that `result()` describes. A ParametricShape
  /// and plug-ins are code and so are not saved: give them again. Throws InputError if the state is damaged,
  /// is of a newer release, or is a SceneTracker's.
  [[nodiscard]] static Tracker resume(std::string_view state,
                                      std::shared_ptr<const ParametricShape> own_shape = nullptr,
                                      plugin::Parts plugins = {});

 private:
  explicit Tracker(SceneTracker scene);

  SceneTracker scene_;
};

}  // namespace limber
