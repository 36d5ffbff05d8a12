#pragma once

#include "physics/engine.hpp"
#include "physics/fitting/online.hpp"
#include "trackers/recipes.hpp"

namespace limber {

/// Predicts with a material. Its engine works in the user's frame and in SI units, beside the tracker's own
/// body, which still says how a correction to one part carries the others along.
class Mechanics final : public Dynamics {
 public:
  Mechanics(const Start& start, const Model& model, Material material);

  [[nodiscard]] Prediction predict(const Motion& motion, double step_s, const Grips& grips) override;
  void learn(const Motion& motion, const std::vector<Gripper>& grippers,
             const std::vector<int>& seen) override;
  [[nodiscard]] const Engine* engine() const override { return live_ ? &*live_ : nullptr; }

 private:
  /// Positions, or with `turned` vectors, of the vertices in the user's frame.
  [[nodiscard]] Points placed(const Points& nodes) const;
  [[nodiscard]] Points turned(const Points& of_nodes) const;

  Body body_;
  SkinFit skin_fit_;
  ImplicitEuler plain_;  ///< Gives the cost, and the prediction if there is no better.
  Eigen::Affine3d to_user_;
  Setup first_;
  Material material_;
  bool learns_;

  std::optional<Engine> live_;   ///< At the latest frame. None until the model has settled.
  std::optional<Engine> ahead_;  ///< At the latest prediction.
  Points foreseen_velocity_;     ///< The mean on the way there.
  double step_s_ = 0;
  std::optional<OnlineFit> online_;
};

/// Gravity and the table in the user's frame.
[[nodiscard]] World world_of(const Surroundings& surroundings, const Eigen::Affine3d& to_user);

/// Adds the material, the strain and their measures.
void report_mechanics(const Engine& engine, Result& result);

}  // namespace limber
