#pragma once

#include <limber/physics/calibration.hpp>

#include "physics/engine.hpp"

namespace limber::physics {

/// What a model gives for each measurement of each experiment.
using Replays = std::vector<std::vector<Replayed>>;

[[nodiscard]] Replayed replayed(const Engine& engine, const Measurement& measurement);

/// The misses of seen vertices. Beyond `soft_m` they are shrunk, so that their squares grow like distances.
[[nodiscard]] Points softened(Points misses, double soft_m);

/// How unlikely a material makes some experiments. The noise of positions and of forces is not known, so each
/// counts by the logarithm of its sum of squares.
class Objective {
 public:
  struct Trial {
    Replays replays;
    Eigen::VectorXd residuals;  ///< Of positions, and then of forces.
    Eigen::VectorXd weights;    ///< For each: the inverse of its noise, less what it repeats of the others.
    double cost = HUGE_VAL;     ///< Twice a negative log probability. Infinite if the model failed.
    double work = 0;            ///< See `Linearisation::work`.
    std::string failure{};
  };

  /// Only the first `share` of each experiment counts. It does not keep them alive.
  Objective(const std::vector<Experiment>& experiments, double share, const CalibrationOptions& options);

  /// Runs them side by side.
  [[nodiscard]] std::vector<Trial> trials(const std::vector<Material>& materials) const;

  /// Tells the caller that a run has ended.
  void report_trial() const;

  /// The residuals are cut into blocks in time, between which they are taken to be independent.
  [[nodiscard]] const std::vector<int>& blocks() const { return blocks_; }

  [[nodiscard]] const std::vector<Experiment>& experiments() const { return *experiments_; }
  [[nodiscard]] std::size_t length_of(const Experiment& experiment) const;
  [[nodiscard]] double soft_m() const { return 0.02 * size_m_; }
  [[nodiscard]] bool has_forces() const { return position_rows_ < std::ssize(blocks_); }

  /// By how much the weights of a trial overstate what it tells. A wrong model errs alike in many frames, and
  /// the fit takes up a part of that error.
  [[nodiscard]] double overcounting(const Trial& trial) const;

 private:
  [[nodiscard]] Trial trial(const Material& material) const;

  const std::vector<Experiment>* experiments_;
  double share_;
  const CalibrationOptions* options_;
  std::vector<int> blocks_;
  Eigen::Index position_rows_ = 0;
  double size_m_ = 0;
  double force_n_ = 0;  ///< The largest.
};

/// Over the measurements from the share `from` of each experiment on.
[[nodiscard]] Misfit misfit_of(const std::vector<Experiment>& experiments, const Replays& replays,
                               double from = 0);

}  // namespace limber::physics
