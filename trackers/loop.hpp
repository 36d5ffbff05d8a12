#pragma once

#include <limber/trackers/tracker.hpp>

#include "physics/grasps.hpp"
#include "trackers/recovery/recovery.hpp"
#include "trackers/registration.hpp"
#include "trackers/sensors/sensor.hpp"
#include "trackers/support.hpp"

namespace limber {

/// Predict, look, register, learn: the one loop that every kind of object goes through.
class Loop {
 public:
  /// `mask`, and that of any frame, is 8-bit and non-zero on this one object.
  Loop(const Frame& first, const cv::Mat& mask, const TrackerOptions& options);

  const Result& track(const Frame& frame);

  [[nodiscard]] const Result& result() const { return result_; }
  [[nodiscard]] std::optional<Eigen::Vector3d> down() const;
  [[nodiscard]] bool is_seen_by(int further_camera) const { return witnesses_.has_joined(further_camera); }
  [[nodiscard]] Setup setup() const;
  [[nodiscard]] Simulator forecast() const;

  /// Saves all that has changed since the first frame, or resumes from it in a loop that is new.
  void keep(const Archive& archive);

 private:
  /// What a model that is not the first was made from.
  struct Renewal {
    Observation frame;
    Mesh rest;   ///< Of the model before it,
    Mesh found;  ///< and that model in this frame.
  };

  /// A model, and all that has one entry for each of its nodes or vertices.
  struct Subject {
    Subject(Model made, Sensor& sensor, const TrackerOptions& options);

    Model model;
    std::unique_ptr<Dynamics> dynamics;
    Motion motion;
    UnseenSupport support;
    Registration registration;
    View view;
  };

  void settle();
  [[nodiscard]] Prediction predict(const Frame& frame, double step_s, const Energy& pins);
  void observe(const Frame& frame, const Points& nodes, const Doubt& doubt);
  [[nodiscard]] Fit fit(const Prediction& prediction, const Energy& pins, const Doubt& doubt);
  [[nodiscard]] bool relocate(const Frame& frame, const Verdict& verdict, const Energy& pins);
  void bind_points();
  [[nodiscard]] Verdict examine();
  [[nodiscard]] Verdict judge_at(const Points& vertices);
  [[nodiscard]] Verdict accept(const Fit& found, const Verdict& verdict, const Points& predicted,
                               double step_s);
  [[nodiscard]] Verdict wait_at(const Points& nodes);
  bool renew(const Verdict& verdict);
  void keep_renewal(const Archive& archive);
  void keep_material_points(const Archive& archive, const Transfer& transfer);
  void teach_cues();
  void start_recovery();
  void conclude(const Frame& frame, const Verdict& verdict);
  void report(const Frame& frame, const Verdict& verdict);
  [[nodiscard]] Points vertex_velocity() const;

  TrackerOptions options_;
  std::unique_ptr<Sensor> sensor_;
  std::unique_ptr<Subject> subject_;
  std::optional<Renewal> renewal_;
  std::unique_ptr<Recovery> recovery_;
  Witnesses witnesses_;
  TrackRecord record_;
  Grasps grasps_;
  std::vector<Gripper> grippers_;  ///< Of the latest frame.
  Points first_vertices_;
  Points settled_vertices_;  ///< Of the present model, when points were bound to it.
  std::vector<MaterialPoint> points_;
  Result result_;
};

}  // namespace limber
