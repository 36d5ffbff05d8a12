#pragma once

#include <functional>
#include <limber/physics/simulator.hpp>
#include <optional>

namespace limber {

/// What was done and seen at one instant.
struct Measurement {
  double time_s = 0;  ///< Since the start.
  Handling handling{};
  std::vector<int> seen{};                        ///< Vertices of the shape,
  Points positions{};                             ///< and where each was.
  std::map<int, Eigen::Vector3d> probe_forces{};  ///< On the object, by id, where they were measured.
};

/// One unbroken stretch of watching an object.
struct Experiment {
  Setup setup;
  std::vector<Measurement> measurements;  ///< After the start, by rising time.
};

struct CalibrationOptions {
  /// The values to fit, named as in a material file. Empty for those that suit the model.
  std::vector<std::string> fit{};
  bool knows_density = false;  ///< Whether that of the first guess is true, and so to be kept.
  int regions = 0;             ///< If more than one, as many regions each get a stiffness of their own.
  /// Tries every model on the first two thirds of each experiment, and takes the one that best predicts the
  /// last third. Twice the cost counts as 7% more error.
  bool chooses_physics = false;
  int threads = 1;                   ///< The result does not depend on it.
  std::function<void()> on_trial{};  ///< Called after each run of the model. It may throw to stop the work.
};

enum class Knowledge {
  determined,    ///< The data fix it.
  over_mass,     ///< With no force or weight known, they fix only its ratio to the density.
  undetermined,  ///< They say little: the value is hardly better than a guess.
};

[[nodiscard]] std::string_view to_string(Knowledge knowledge);

struct Estimate {
  std::string name;
  double value = 0;
  double uncertainty = 0;  ///< One standard deviation, given that the model is right.
  Knowledge knowledge = Knowledge::undetermined;
};

/// How far a model strays from what was measured.
struct Misfit {
  double position_m = 0;            ///< The mean distance; 0 if no position was measured.
  std::optional<double> force_n{};  ///< The root of the mean square, if forces were measured.
};

struct Candidate {
  std::string_view physics;
  Misfit held_out;
  double cost = 0;  ///< Its arithmetic, over that of the cheapest.
};

/// What a model gives for one measurement.
struct Replayed {
  Points positions;  ///< Of the vertices that were seen.
  std::map<int, Eigen::Vector3d> probe_forces;
};

struct MaterialFit {
  Material material;
  std::vector<Estimate> estimates;
  Misfit misfit;
  Misfit if_still;                             ///< That of an object that neither moves nor resists.
  std::vector<std::vector<Replayed>> replays;  ///< By experiment and measurement.
  std::vector<Candidate> ranking;              ///< If the physics was to be chosen; the chosen one first.
};

/// Fits a material to experiments on one object, by a global search and then least squares on the whole
/// trajectories. What is not fitted stays as in `guess`. Throws InputError if the input cannot be used.
[[nodiscard]] MaterialFit calibrate(const std::vector<Experiment>& experiments, const Material& guess,
                                    const CalibrationOptions& options = {});

}  // namespace limber
