#pragma once

#include <limber/trackers/tracker.hpp>

#include "trackers/estimation/disturbance_observer.hpp"
#include "trackers/estimation/gripper_calibration.hpp"
#include "trackers/estimation/process_noise.hpp"
#include "trackers/models/recipes.hpp"
#include "trackers/observation/sensor.hpp"
#include "trackers/relocalisation/model_search.hpp"

namespace limber::tracking {

/// Predict, observe, register, assess, adapt: the one loop that every kind of object goes through.
class Loop {
 public:
  /// `mask`, and that of any frame, is 8-bit and non-zero on this one object.
  Loop(const Frame& first, const cv::Mat& mask, const TrackerOptions& options);

  /// `neighbours` are in the world, as of the frame before.
  const Result& track(const Frame& frame, std::vector<physics::Neighbour> neighbours);

  [[nodiscard]] const Result& result() const { return result_; }
  [[nodiscard]] std::optional<Eigen::Vector3d> down() const;
  [[nodiscard]] bool is_seen_by(int further_camera) const { return secondaries_.has_joined(further_camera); }
  [[nodiscard]] HandEye hand_eye() const {
    return {gripper_calibration_.delay_s(), gripper_calibration_.offset_m(), sensor_->pose_delay_s()};
  }
  [[nodiscard]] Setup setup() const;
  [[nodiscard]] Simulator forecast() const;

  /// Saves all that has changed since the first frame, or resumes from it in a loop that is new.
  void serialise(const Archive& archive);

 private:
  /// What a model that is not the first was made from.
  struct Renewal {
    vision::Observation frame;
    Mesh rest;   ///< Of the model before it,
    Mesh found;  ///< and that model in this frame.
  };

  /// A model, and all that has one entry for each of its nodes or vertices.
  struct ModelState {
    ModelState(Model made, const Start& start);

    Model model;
    std::unique_ptr<physics::MotionModel> motion_model;
    physics::Motion motion;
    DisturbanceObserver support;
    Registration registration;
    Posterior posterior;
    View view;
  };

  /// What holds through all the fits to one frame.
  struct Step {
    double duration_s;
    const physics::Energy& pins;
    SearchRange range;
  };

  /// A fit, and the vertices that it started from.
  struct Estimate {
    Points predicted;
    Fit fit;
    FitQuality quality;
  };

  void settle();
  [[nodiscard]] Start start_at(const vision::Observation& frame) const;
  [[nodiscard]] physics::Prediction predict(double step_s, const physics::Energy& pins,
                                            std::span<const physics::Neighbour> neighbours);
  void observe(const Points& nodes, const SearchRange& search_range);
  [[nodiscard]] Estimate fit(const physics::Prediction& prediction, const Step& step);
  void calibrate_grippers(const Points& predicted, const Step& step);
  [[nodiscard]] Estimate fit_from(const Points& nodes, const Step& step);
  [[nodiscard]] std::optional<double> follow_rival(const Points& predicted, const Step& step);
  void weigh_rival(std::optional<double> cost, const Estimate& estimate, double step_s);
  [[nodiscard]] Estimate reconsider(Estimate estimate, physics::Prediction prediction, const Step& step);
  [[nodiscard]] physics::Prediction at_rest(const Points& nodes, const Step& step) const;
  void restart_at(const Points& nodes);
  void bind_points();
  [[nodiscard]] FitQuality examine();
  [[nodiscard]] FitQuality judge_at(const Points& vertices);
  [[nodiscard]] FitQuality assess(const Estimate& estimate, double step_s);
  [[nodiscard]] FitQuality accept(const Estimate& estimate, double step_s);
  [[nodiscard]] FitQuality wait_at(const Points& nodes);
  bool renew(const FitQuality& quality);
  bool grow(const FitQuality& quality);
  void serialise_growth(const Archive& archive);
  [[nodiscard]] bool serialise_renewal(const Archive& archive);
  void serialise_material_points(const Archive& archive, const Transfer& transfer);
  void teach_cues();
  void forget_history();
  void conclude(const FitQuality& quality, double step_s);
  void report(const FitQuality& quality);
  void report_points(const FitQuality& quality);
  [[nodiscard]] Points vertex_velocity() const;

  TrackerOptions options_;
  std::unique_ptr<Sensor> sensor_;
  std::unique_ptr<ModelState> state_;
  std::optional<Renewal> renewal_;
  bool has_grown_ = false;
  StatusMachine status_;
  std::unique_ptr<Appraiser> appraiser_;
  Relocaliser relocaliser_;
  std::optional<Rival> rival_;
  SecondaryCameras secondaries_;
  ProcessNoise process_noise_;
  physics::Grasps grasps_;
  std::vector<Gripper> grippers_;            ///< Of the latest frame, as given
  std::vector<Gripper> corrected_grippers_;  ///< and as they were when it was taken.
  GripperCalibration gripper_calibration_;
  Points first_vertices_;
  Points settled_vertices_;  ///< Of the present model, when points were bound to it.
  std::vector<shapes::MaterialPoint> points_;
  Result result_;
};

}  // namespace limber::tracking
