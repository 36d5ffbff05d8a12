#pragma once

#include <functional>

#include "trackers/models/model.hpp"
#include "trackers/observation/sensor.hpp"
#include "trackers/relocalisation/detector.hpp"

namespace limber::tracking {

/// Tells when a fit is in doubt, and finds the object again.
///
/// Every fit has a cost, from what contradicts it, what it leaves unexplained, its strain and the marks that
/// it puts in the wrong place. When that rises, guesses from all over the frame compete with the fit. Of
/// those that are about as good, the one most like the last sure configuration wins, which keeps ends and
/// corners apart.
class Relocaliser {
 public:
  /// Fits the model to the frame from the given nodes, which it changes. The view then shows that fit.
  using Trial = std::function<FitQuality(Points& nodes, const SearchRange& search_range)>;

  /// The view shows the model at `nodes`, fitted to its first frame. It must outlive this, like the others.
  Relocaliser(const StatusMachine& status, const Model& model, Sensor& sensor, const View& view,
              const Points& nodes);

  /// Goes on with another model of the same object, and keeps what it knows of its looks.
  void take_over(const Model& model, const View& view, const Points& nodes);

  /// The view's frame without distractors.
  [[nodiscard]] vision::Observation screened() const { return detector_->screened(*view_); }

  /// Whether the fit in the view is doubtful enough for the frame to be swept.
  [[nodiscard]] bool is_doubtful(const FitQuality& quality);

  /// Nodes that suit the frame better than that fit, if there are any. It spoils the view.
  [[nodiscard]] std::optional<Points> search(const FitQuality& quality, const Trial& trial);

  /// The evidence of the fit in the view, with how it compares with those before.
  [[nodiscard]] Evidence compared(const FitQuality& quality);

  /// Where a lost model should wait, if it has begun to take the shape of whatever else is there.
  [[nodiscard]] std::optional<Points> refuge(const FitQuality& quality) const;

  /// Ends a frame.
  void learn(const FitQuality& quality, const Points& nodes);

  /// Unless it `is_same_model`, `nodes` stand in for the last sure configuration.
  void serialise(const Archive& archive, bool is_same_model, const Points& nodes);

 private:
  struct Appraisal {
    double strain = 0;
    double misfit = 0;
    std::optional<double> familiarity;
  };

  [[nodiscard]] Appraisal appraisal() const;

  /// The same, made once for the fit that a frame ends with.
  [[nodiscard]] const Appraisal& latest();
  /// By how much a fit is worse than usual in itself, and with what it leaves unexplained.
  [[nodiscard]] double flaws(const Appraisal& appraisal, const FitQuality& quality) const;
  [[nodiscard]] double cost(const Appraisal& appraisal, const FitQuality& quality) const;

  /// How unlike the last sure configuration the fit is.
  [[nodiscard]] double surprise() const;
  [[nodiscard]] double slide(double size_m) const;

  /// Whether the user's mask has replaced the model, or may.
  [[nodiscard]] bool is_corrected() const { return model_->renew && !view_->frame().given_mask.empty(); }
  [[nodiscard]] bool is_unsettled(const FitQuality& quality) const;
  [[nodiscard]] bool is_nagged(const FitQuality& quality) const;
  [[nodiscard]] bool is_caught(const FitQuality& quality) const;
  [[nodiscard]] bool is_due(double amount);
  [[nodiscard]] Hypothesis with_hidden_parts_of(const Points& present, const Configuration& found) const;
  [[nodiscard]] Points nodes_for(const Hypothesis& hypothesis) const;

  const StatusMachine* status_;
  const Model* model_ = nullptr;
  const View* view_ = nullptr;
  std::unique_ptr<Detector> detector_;
  std::vector<Segment> links_;  ///< Those that keep their length.
  Configuration first_;
  Configuration last_;  ///< The latest of which it was sure.

  bool was_missed_ = false;  ///< Since the last sure configuration.

  std::optional<Appraisal> latest_;

  // Running means over the fits that it was sure of.
  double usual_strain_ = 0;
  double usual_misfit_ = 0;
  double usual_agreement_ = -1;  ///< These two are negative until they are known.
  double usual_familiarity_ = -1;

  int nagged_ = 0;  ///< For how many frames on end more of the fit than usual has been contradicted.
  int pause_ = 0;   ///< In frames, from the last search to the next. It grows while they find nothing.
  int waited_ = 0;
  double amount_ = 0;  ///< Of the object that showed in the last search.
};

}  // namespace limber::tracking
