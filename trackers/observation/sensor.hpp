#pragma once

#include <Eigen/Geometry>
#include <limber/trackers/tracker.hpp>

#include "core/numbers.hpp"
#include "physics/stepping/motion_model.hpp"
#include "trackers/status/fit_quality.hpp"

namespace limber::tracking {

/// All that sets one kind of footage apart from another: how its frames become observations in the loop's
/// space of metres, and how a fit becomes a result in the user's terms.
class Sensor {
 public:
  virtual ~Sensor() = default;

  [[nodiscard]] virtual const ObservationModel& observation_model() const = 0;

  /// Until the first frame has ended: that frame, whose `object` is the user's mask.
  [[nodiscard]] virtual const vision::Observation& first() const = 0;
  [[nodiscard]] virtual const physics::Environment& environment() const = 0;

  /// From the frame and units of queries and results to those of the loop, which works in metres in the frame
  /// that the first camera has at first.
  [[nodiscard]] virtual Eigen::Affine3d to_loop() const = 0;

  /// By how much the poses that it is given have been found to be late.
  [[nodiscard]] virtual double pose_delay_s() const { return 0; }

  /// The time that physics takes from one frame to the one that it has loaded.
  [[nodiscard]] virtual double step_s(double earlier_s, double later_s) const = 0;

  /// Goes on to a frame. Throws InputError, and changes nothing, if that is unusable.
  virtual void load(const Frame& frame) = 0;

  /// If it looks for the object as a whole before physics predicts: the map that takes the last fit there.
  [[nodiscard]] virtual std::optional<Eigen::Affine3d> search(const View& /*last*/) { return std::nullopt; }

  /// Has the view show `predicted` in the frame, segmented for an object that is within about `reach_m` of
  /// it.
  virtual void observe(const Points& predicted, double reach_m, View& view) = 0;

  /// Whether it can tell the object with no idea of where it is.
  [[nodiscard]] virtual bool can_survey() const { return true; }

  /// If so, segments all of the frame that it has just observed. Before it learns, it must observe that
  /// again.
  [[nodiscard]] virtual vision::Observation survey(const View& view) = 0;

  /// Adapts to the frame, in which the view shows the object as found.
  virtual void learn(const View& view, const FitQuality& quality) = 0;

  /// The place that a query means in the first frame.
  [[nodiscard]] virtual Eigen::Vector3d locate(const Query& query, const View& view) const = 0;

  /// Adds the mask to a result, and takes it from the camera's frame to the user's.
  virtual void finish(const View& view, Result& result) = 0;

  /// If it can tell from the finished result's mask: how well that overlaps the object.
  [[nodiscard]] virtual std::optional<double> audit(const Result& /*result*/) { return std::nullopt; }

  /// Ends a frame: neither it nor the view keeps any of the caller's images.
  virtual void release(View& view) = 0;

  /// Saves or resumes where the camera is and what it has learned. The view shows the latest fit.
  virtual void serialise(const Archive& archive, View& view) = 0;
};

}  // namespace limber::tracking
