#pragma once

#include "trackers/models/model.hpp"
#include "trackers/observation/sensor.hpp"
#include "trackers/relocalisation/detector.hpp"

namespace limber::tracking {

/// Compares a model's fit with those that it has had. Every fit has a cost, from what contradicts it, what it
/// leaves unexplained, its strain and the marks that it puts in the wrong place, each beyond what is usual
/// for this object.
class Appraiser {
 public:
  /// The view shows the model at `nodes`, fitted to its first frame. It must outlive this, like the others.
  Appraiser(const StatusMachine& status, const Model& model, Sensor& sensor, const View& view,
            const Points& nodes);

  /// Goes on with another model of the same object, and keeps what it knows of its appearance.
  void take_over(const Model& model, const View& view, const Points& nodes);

  /// The quality of the fit in the view, with its flaws and what it leaves unexplained.
  [[nodiscard]] FitQuality appraised(FitQuality quality) const;

  [[nodiscard]] double cost(const FitQuality& quality) const;

  /// How unlike the last sure configuration the fit in the view is. As a cost, it keeps ends and corners
  /// apart.
  [[nodiscard]] double surprise() const;

  /// Whether a fit that has long been tracked is worse than usual.
  [[nodiscard]] bool is_lagging(const FitQuality& quality) const;

  /// Whether the frame should be searched.
  [[nodiscard]] bool is_doubtful(const FitQuality& quality) const;
  [[nodiscard]] bool is_unsettled(const FitQuality& quality) const;
  [[nodiscard]] bool is_contradicted(const FitQuality& quality) const;
  [[nodiscard]] bool is_caught(const FitQuality& quality) const;

  /// Whether a lost model has begun to take the shape of whatever else is there.
  [[nodiscard]] bool has_diverged(const FitQuality& quality) const;

  /// Ends a frame.
  void learn(const FitQuality& quality, const Points& nodes, double step_s);

  [[nodiscard]] Detector& detector() const { return *detector_; }
  [[nodiscard]] const Configuration& first() const { return first_; }
  [[nodiscard]] const Configuration& last() const { return last_; }  ///< The latest of which it was sure.

  /// Unless it `is_same_model`, `nodes` stand in for the last sure configuration.
  void serialise(const Archive& archive, bool is_same_model, const Points& nodes);

 private:
  [[nodiscard]] double slide(double size_m) const;
  [[nodiscard]] double share_under_table(const Points& vertices) const;

  /// Whether the user's mask has replaced the model, or may.
  [[nodiscard]] bool is_corrected() const {
    return model_->is_renewed_by_masks() && !view_->frame().given_mask.empty();
  }

  const StatusMachine* status_;
  std::optional<Plane> table_;
  const Model* model_ = nullptr;
  const View* view_ = nullptr;
  std::unique_ptr<Detector> detector_;
  std::vector<Segment> links_;  ///< Those that keep their length.
  Configuration first_;
  Configuration last_;
  bool was_missed_ = false;  ///< Since the last sure configuration.

  // Running means over its fits, in which the sure ones count most.
  double usual_strain_ = 0;
  double usual_misfit_ = 0;
  double usual_agreement_ = -1;  ///< These two are negative until they are known.
  double usual_familiarity_ = -1;

  int contradicted_frames_ = 0;  ///< On end.
};

}  // namespace limber::tracking
