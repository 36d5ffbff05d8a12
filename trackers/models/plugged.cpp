#include "trackers/models/plugged.hpp"

#include <Eigen/Eigenvalues>

#include "physics/energies/inertia.hpp"
#include "physics/energies/mapped_springs.hpp"
#include "shapes/dense.hpp"
#include "trackers/state/transfer.hpp"

namespace limber::tracking {
namespace {

/// A model's mesh as the user sees it, and the user's springs as the loop does.
class UserSpace {
 public:
  UserSpace(Mesh mesh, const Eigen::Affine3d& to_loop)
      : mesh_(std::move(mesh)), to_loop_(to_loop), to_user_(to_loop.inverse()) {}

  [[nodiscard]] const Eigen::Affine3d& to_loop() const { return to_loop_; }

  [[nodiscard]] Mesh mesh_at(const Points& vertices) const {
    Mesh mesh = mesh_;
    mesh.vertices = shapes::mapped(to_user_, vertices);
    mesh.radius_m *= to_user_.linear().col(0).norm();
    return mesh;
  }

  void append(const std::vector<plugin::Spring>& springs, std::vector<Match>& matches) const {
    for (const plugin::Spring& spring : springs) {
      check(spring);
      Match match{{},
                  to_loop_.linear() * spring.target,
                  to_user_.linear().transpose() * spring.stiffness * to_user_.linear()};
      for (const auto& [vertex, weight] : spring.weights) {
        match.at.add(vertex, weight);
        match.target += weight * to_loop_.translation();
      }
      matches.push_back(match);
    }
  }

 private:
  void check(const plugin::Spring& spring) const {
    constexpr double rounding = 1e-6;
    const auto& [weights, target, stiffness] = spring;
    const auto is_usable = [&](const std::pair<int, double>& term) {
      return term.first >= 0 && term.first < mesh_.vertices.cols() && std::isfinite(term.second);
    };
    if (weights.empty() || weights.size() > 3 || !std::ranges::all_of(weights, is_usable)) {
      throw InputError(
          "a plug-in's spring is not on the mesh: give it one to three vertices, with finite weights");
    }
    if (!target.allFinite() || !stiffness.allFinite() ||
        !stiffness.isApprox(stiffness.transpose(), rounding) ||
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>()
                .computeDirect(stiffness, Eigen::EigenvaluesOnly)
                .eigenvalues()[0] < -rounding * stiffness.trace()) {
      throw InputError(
          "a plug-in's spring is unsound: give it a finite target, and a stiffness that is symmetric and "
          "positive semi-definite");
    }
  }

  Mesh mesh_;
  Eigen::Affine3d to_loop_;
  Eigen::Affine3d to_user_;
};

class PluggedCue final : public Cue {
 public:
  PluggedCue(std::shared_ptr<const plugin::Cue> part, UserSpace space)
      : part_(std::move(part)), space_(std::move(space)) {}

  void match(const View& view, const Round& /*round*/, std::vector<Match>& matches) override {
    space_.append(part_->match(view.frame().source, space_.mesh_at(view.in_loop().vertices)), matches);
  }

 private:
  std::shared_ptr<const plugin::Cue> part_;
  UserSpace space_;
};

class PluggedEnergy final : public physics::Energy {
 public:
  PluggedEnergy(std::shared_ptr<const plugin::Energy> part, UserSpace space, const Model& model)
      : part_(std::move(part)),
        space_(std::move(space)),
        rest_(space_.mesh_at(model.mesh.vertices)),
        mapping_(model.mapping.get()) {}

  double linearise(const Points& nodes, physics::Linearisation& terms) const override {
    std::vector<Match> springs;
    space_.append(part_->linearise(rest_, space_.mesh_at(mapping_->vertices(nodes)).vertices), springs);
    return physics::MappedSprings(*mapping_, springs).linearise(nodes, terms);
  }

 private:
  std::shared_ptr<const plugin::Energy> part_;
  UserSpace space_;
  Mesh rest_;
  const shapes::Mapping* mapping_;
};

class PluggedMotionModel final : public physics::MotionModel {
 public:
  PluggedMotionModel(std::shared_ptr<const plugin::MotionModel> part, UserSpace space, const Model& model)
      : part_(std::move(part)), space_(std::move(space)), model_(&model) {}

  [[nodiscard]] physics::Prediction predict(const physics::Motion& motion, double step_s,
                                            const physics::Attachments& /*grips*/) override {
    const auto mesh_of = [&](const Points& nodes) {
      return space_.mesh_at(model_->mapping->vertices(nodes));
    };
    const Mesh now = mesh_of(motion.position);
    const Points velocity =
        (mesh_of(motion.position + step_s * motion.velocity).vertices - now.vertices) / step_s;
    const Points next = part_->predict(now, velocity, step_s);
    if (next.cols() != now.vertices.cols() || !next.allFinite()) {
      throw InputError("a plug-in's prediction is unsound: give one finite place for each vertex");
    }
    physics::Prediction prediction{
        nodes_towards(shapes::mapped(space_.to_loop(), next), *model_, motion.position), {}};
    prediction.cost.add(physics::Inertia(model_->body.mass_kg, prediction.position, step_s));
    return prediction;
  }

 private:
  std::shared_ptr<const plugin::MotionModel> part_;
  UserSpace space_;
  const Model* model_;
};

}  // namespace

Model with_plugins(Model model, const plugin::Parts& parts, const Eigen::Affine3d& to_loop) {
  for (const auto& cue : parts.cues) {
    model.plugged_cues.push_back(std::make_unique<PluggedCue>(cue, UserSpace(model.mesh, to_loop)));
  }
  for (const auto& energy : parts.energies) {
    model.body.elasticity.add(PluggedEnergy(energy, {model.mesh, to_loop}, model));
  }
  return model;
}

std::unique_ptr<physics::MotionModel> plugged_motion_model(std::shared_ptr<const plugin::MotionModel> part,
                                                           const Model& model,
                                                           const Eigen::Affine3d& to_loop) {
  return std::make_unique<PluggedMotionModel>(std::move(part), UserSpace(model.mesh, to_loop), model);
}

}  // namespace limber::tracking
