#pragma once

#include <limber/physics/simulator.hpp>

#include "physics/contact/grasps.hpp"
#include "physics/energies/twist.hpp"
#include "physics/models/catalogue.hpp"
#include "physics/solvers/skin_fit.hpp"

namespace limber::physics {

/// A Simulator, with what the tracker and calibration need besides. Copies share all that does not change.
class Engine {
 public:
  Engine(const Setup& setup, const Material& material, const SimulatorOptions& options = {});

  /// Implicit steps are added to `tape`, which is of use while the material stays.
  void advance(double duration_s, const Handling& next, std::vector<StepRecord>* tape = nullptr);

  /// Keeps its position and speed.
  void set_material(const Material& material);

  /// The same at no cost, from a copy that has had the material set. Its histories go on.
  void take_material_of(const Engine& copy) { context_ = copy.context_; }

  /// Puts the vertices where they were seen, and adds to their velocities.
  void correct(const Points& vertices, const Points& velocity_change);

  /// Without time passing, new grippers take hold and missing ones let go.
  void take_hold(const Handling& handling);

  /// From now on, unseen things give each vertex this acceleration.
  void set_support(const Points& acceleration);

  /// Its nodes and grasps. Before they are read, `correct` it to the shape, which holds for any nodes.
  void serialise(const Archive& archive);

  [[nodiscard]] const Mesh& shape() const { return shape_; }
  [[nodiscard]] Points velocity() const;
  [[nodiscard]] const Forces& forces() const { return forces_; }
  [[nodiscard]] Strain strain() const;

  [[nodiscard]] const Points& nodes() const { return state_.position; }

  [[nodiscard]] const Discretisation& discretisation() const { return origin_->discretisation; }
  [[nodiscard]] const SimulationContext& context() const { return *context_; }

  /// See `Linearisation::work`.
  [[nodiscard]] double work() const { return work_; }

  /// A copy, as users see it.
  [[nodiscard]] Simulator as_simulator() const { return Simulator(*this); }

 private:
  struct Origin {
    Setup setup;
    SimulatorOptions options;
    Discretisation discretisation;
    std::vector<Segment> edges;
  };

  /// A stretch of time, between two shares of the way to the next handling.
  struct Stride {
    double from;
    double to;
    double span_s;

    [[nodiscard]] Stride part(int place, int count) const {
      return {from + (to - from) * place / count, from + (to - from) * (place + 1) / count, span_s / count};
    }
  };

  [[nodiscard]] Loads::Action action_between(const Handling& next, const Stride& step) const;
  [[nodiscard]] bool try_stride(const Stride& stride, const Handling& next, Workspace& workspace);
  [[nodiscard]] bool take_stride(const Stride& stride, const Handling& next, int halvings_left,
                                 Workspace& workspace);
  [[nodiscard]] const SkinFit& skin_fit();
  void follow_twists();
  void start_histories();

  std::shared_ptr<const Origin> origin_;
  std::shared_ptr<const SimulationContext> context_;
  std::shared_ptr<const SkinFit> skin_fit_;
  const Integrator* integrator_ = nullptr;
  State state_;
  Histories histories_;
  Points acceleration_;  ///< Of each node, by gravity and unseen things.
  Mesh shape_;
  Handling handling_;
  Grasps grasps_;
  std::vector<Twist> twists_;
  Forces forces_;
  double work_ = 0;
};

}  // namespace limber::physics
