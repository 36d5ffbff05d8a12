#pragma once

#include "physics/engine.hpp"
#include "physics/fitting/online.hpp"
#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// Predicts with a material, if grippers lead the object. It counts beside the tracker's plain prediction as
/// far as it has lately done better. Its engine works in the user's frame and in SI units.
class MaterialMotionModel final : public physics::MotionModel {
 public:
  MaterialMotionModel(const Start& start, const Model& model, Material material);

  [[nodiscard]] physics::Prediction predict(const physics::Motion& motion, double step_s,
                                            const physics::Attachments& grips) override;
  void learn(const physics::Motion& motion, const std::vector<Gripper>& grippers,
             const std::vector<int>& seen) override;
  void serialise(const Archive& archive, const physics::Motion& motion,
                 const std::vector<Gripper>& grippers) override;
  [[nodiscard]] const physics::Engine* engine() const override { return live_ ? &*live_ : nullptr; }

 private:
  /// Positions, or with `turned` vectors, of the vertices in the user's frame.
  [[nodiscard]] Points placed(const Points& nodes) const;
  [[nodiscard]] Points turned(const Points& of_nodes) const;

  void set_material(const Material& material);
  [[nodiscard]] std::optional<Points> run_ahead(const physics::Motion& motion, double step_s,
                                                const std::vector<Gripper>& grippers);

  physics::Body body_;
  physics::SkinFit skin_fit_;
  physics::ImplicitEuler plain_;
  Eigen::Affine3d to_user_;
  Setup first_;
  Material material_;
  bool learns_;

  std::optional<physics::Engine> live_;  ///< At the latest frame. None until the model has settled.
  /// The same with a rope or a cloth made no stiffer than the tracker's own, to predict with. Otherwise the
  /// noise of a fit would be a violent strain.
  std::optional<physics::Engine> yielding_;
  std::optional<physics::OnlineFit> online_;

  // Of the latest prediction.
  std::optional<physics::Engine> ahead_;
  double step_s_ = 0;
  Points foreseen_velocity_;  ///< The mean on the way there.
  Points plain_vertices_;

  // The squared misses of the two predictions, with a fading memory.
  double plain_misses_ = 0;
  double own_misses_ = 0;
};

/// Gravity and the table in the user's frame.
[[nodiscard]] World world_of(const physics::Environment& environment, const Eigen::Affine3d& to_user);

/// Adds the material, the strain and their measures.
void report_mechanics(const physics::Engine& engine, const std::vector<int>& seen, Result& result);

}  // namespace limber::tracking
