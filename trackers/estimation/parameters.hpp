#pragma once

// What the loop could be tuned by, stage by stage. The noises of the cues and the stiffness of a body are a
// model's own. Lengths and speeds are those of a scene at `Environment::scale` 1, which is a table top, or
// are in sizes of the object.

namespace limber::tracking::parameters {

inline constexpr struct Prediction {
  double usual_error_m_per_s = 0.1;  ///< A prediction that is off by this is trusted half.
  double sudden_move_m_per_s = 0.5;  ///< A hand may start at this speed at any time.
  double fastest_m_per_s = 3;        ///< Beyond this, the object is for the relocaliser to find.
  double contradicted_m_per_s = 2;   ///< What the camera sees past is off by an unknown, large amount.
  double rise_s = 0.028;             ///< The process noise follows a larger innovation at once,
  double fall_s = 0.15;              ///< and a smaller one slowly, since a hand that has moved will again.
  double reach_deviations = 3;
  double grip_slack_m = 1e-3;  ///< Of a grasped point.
} prediction;

inline constexpr struct Registration {
  double last_reach_px = 3;  ///< The model is this close by the last round.
  double still_px = 0.6;     ///< A round that moves it less has converged.
  double most_steps = 4;     ///< After a longer time, more rounds and more slack do not help.
  int most_refits = 3;       ///< Of a frame, for as long as each gains.
} registration;

/// Neighbouring matches share their errors, and a wrong one may fit well. So the errors are scaled by the
/// signs that the model does not hold, much as by a Birge ratio. The weights are a regression on ground
/// truth: see docs/trust.md.
inline constexpr struct Calibration {
  double usual_chi_squared = 0.18;  ///< Of a match in a sound fit, which is scaled by about 1.
  double per_unexplained = 25;      ///< Of the share of the object's pixels that the model leaves out.
  double per_contradicted = 12;     ///< Of the share of the model that the camera sees past.
  double memory_s = 0.8;            ///< An error outlasts its signs.
  double unseen_sizes_per_s = 0.3;  ///< At which a hand may move what is not tracked.
  double lost_sizes = 0.1;          ///< The least by which a fit that is contradicted is off.
} calibration;

inline constexpr struct Assessment {
  double tolerated_sizes =
      0.034;                   ///< Of expected error: about 20 mm on a rope or a cloth that fills a table.
  double least_size_px = 150;  ///< Of a smaller object, the image cannot show a few percent.
  double least_reliability = 0.6;  ///< Of a result that is reported as `tracked`.
  double least_visible_share = 0.1;
  double most_of_it = 0.7;  ///< The visible share that tells where the rest is.
  double least_agreement = 0.6;
  int probation_frames = 12;  ///< After a miss. It counts images, each of which is evidence, and not time.
} assessment;

/// A flaw is a model's `tolerated_strain`, a third of it contradicted, or two fifths of its marks out of
/// place.
inline constexpr struct Appraisal {
  double sure_flaws = 0.45;    ///< Below this a fit is one to come back to,
  double worst_flaws = 1.2;    ///< and above this it is not believed.
  double doubtful_cost = 1.3;  ///< Below this, tracking mends itself better than a search would.
  double disagreement =
      0.04;  ///< The least share that has caught on something, if it is contradicted frame after frame.
} appraisal;

inline constexpr struct Relocalisation {
  double least_amount = 0.1;  ///< Of the object, that a sweep must show to be worth fitting.
  int longest_pause = 16;     ///< In frames, between searches that find nothing. Each takes as long as many.
  double margin = 0.15;       ///< The difference in cost that tells two fits apart.
  double settled_margin = 0.5;     ///< That by which a fit must beat one that has long been tracked.
  double same_place_sizes = 0.05;  ///< Fits that are this near are one.
  double verdict_s = 0.2;          ///< Frames that are closer in time share their errors, and count as one.
} relocalisation;

}  // namespace limber::tracking::parameters
