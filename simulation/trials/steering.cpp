#include "simulation/trials/steering.hpp"

#include <limber/control/closed_loop.hpp>

#include "control/task.hpp"
#include "control/trajectory.hpp"
#include "shapes/mesh/geometry.hpp"
#include "simulation/trials/workpieces.hpp"

namespace limber::simulation {
namespace {

using Eigen::Vector3d;

/// The real thing, as far as a trial goes.
struct Plant {
  Plant(const Workpiece& piece, double stiffening)
      : simulator(piece.setup, stiffened(piece.material, stiffening)), handling(piece.setup.handling) {
    simulator.advance(1, handling);
  }

  static Material stiffened(Material material, double factor) {
    material.stiffness *= factor;
    material.bending *= factor;
    return material;
  }

  void move_to(const Points& grippers) {
    for (int i = 0; i < grippers.cols(); ++i) {
      handling.grippers[i].position = grippers.col(i);
    }
    simulator.advance(frame_interval_s, handling);
  }

  Simulator simulator;
  Handling handling;
};

/// The vertices after a move that bows out by up to a quarter of its length.
Points random_goal(Plant plant, const Workpiece& piece, cv::RNG random) {
  const auto drawn_from = [&](const Eigen::AlignedBox3d& box) {
    Vector3d point;
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = random.uniform(box.min()[axis], box.max()[axis]);
    }
    return point;
  };
  const Points start = control::positions_of(plant.handling.grippers);
  Points end = start;
  Eigen::VectorXd bow = Eigen::VectorXd::Zero(2 * start.size());
  for (int i = 0; i < start.cols(); ++i) {
    const Vector3d move = drawn_from(piece.moves[i]);
    end.col(i) += move;
    bow.segment<3>(3 * i) = move.norm() * drawn_from({Vector3d(-0.3, -0.3, 0), Vector3d::Constant(0.3)});
  }
  const control::Trajectory route = control::Trajectory(start, end).refined().changed_by(bow);
  const auto frames = static_cast<int>(route.duration_s(Limits().speed_m_per_s) / frame_interval_s);
  for (int frame = 1; frame <= frames; ++frame) {
    plant.move_to(route.at(1.0 * frame / frames));
  }
  plant.simulator.advance(1, plant.handling);
  return plant.simulator.shape().vertices;
}

class Steering {
 public:
  explicit Steering(const SteeringTrial& trial)
      : trial_(trial),
        piece_(make_workpiece(trial.object)),
        plant_(piece_, trial.seed % 2 == 1 ? 2 : 0.5),
        workcell_({0, -0.42, 0.7}, trial.seed) {
    const SimulatedFrame first = look();
    marks_ = Accuracy(first.truth).vertices();
    tracker_.emplace(first.frame, first.truth.mask, TrackerOptions{.object = trial.object});
    first_vertices_ = tracker_->result().mesh.vertices;
    marked_.emplace(true_points(), tracker_->result().mesh);
    goal_ = random_goal(plant_, piece_, seeded(~trial.seed))(Eigen::indexing::all, marks_);
    show(first.frame);
  }

  SteeringOutcome run() {
    if (trial_.method == Method::plan) {
      follow_plan();
    } else {
      close_loop();
    }
    if (outcome_.plans == 0 || trial_.method == Method::plan) {
      outcome_.first_error_m = shapes::mean_distance(true_points(), goal_);
    }
    outcome_.errors_m.push_back(shapes::mean_distance(true_points(), goal_));
    return outcome_;
  }

 private:
  static constexpr double tolerance_m = 0.004;  // Under what is asked, since the tracker errs too.

  [[nodiscard]] Task task_now() {
    Task task{tracker_->setup(), piece_.material, marked_->follow(tracker_->result().mesh), goal_,
              {.stretch = 0.1},  tolerance_m};
    task.setup.world.pinned = piece_.setup.world.pinned;
    task.setup.velocity = {};
    if (trial_.object == "solid") {
      task.relaxed = first_vertices_;
    }
    return task;
  }

  [[nodiscard]] Points true_points() const {
    return plant_.simulator.shape().vertices(Eigen::indexing::all, marks_);
  }

  SimulatedFrame look() {
    const Mesh& shape = plant_.simulator.shape();
    std::vector<SceneObject> props{painted(shape, piece_.setup.shape.vertices, piece_.paint)};
    for (const Gripper& gripper : plant_.handling.grippers) {
      const bool is_left = piece_.setup.handling.grippers[gripper.id].position.x() < 0;
      std::ranges::move(robot_arm(gripper.position, is_left), std::back_inserter(props));
    }
    SimulatedFrame simulated = workcell_.look(shape, props);
    simulated.frame.grippers = plant_.handling.grippers;
    return simulated;
  }

  void show(const Frame& frame) {
    if (trial_.observer) {
      trial_.observer(frame, tracker_->result(), goal_);
    }
  }

  void move_to(const Points& grippers, bool is_watched) {
    outcome_.errors_m.push_back(shapes::mean_distance(true_points(), goal_));
    plant_.move_to(grippers);
    if (is_watched) {
      const Frame frame = look().frame;
      marked_->follow(tracker_->track(frame).mesh);
      show(frame);
    }
  }

  [[nodiscard]] PlanOptions plan_options() const { return {.threads = trial_.threads}; }

  void follow_plan() {
    const Plan found = plan(task_now(), plan_options());
    outcome_.plans = 1;
    for (const Handling& handling : found.path) {
      move_to(control::positions_of(handling.grippers), static_cast<bool>(trial_.observer));
    }
  }

  void close_loop() {
    constexpr int most_frames = 1200;
    constexpr int frames_at_rest = 5;
    const bool uses_model = trial_.method == Method::servo;
    ClosedLoop loop(task_now(), {{.uses_model = uses_model}, plan_options(), uses_model ? 3 : 0});
    for (int frame = 0, rested = 0; frame < most_frames && rested < frames_at_rest; ++frame) {
      const ThreadClock clock;
      const Command command = loop.step(tracker_->result(), plant_.handling.grippers);
      if (const int before = std::exchange(outcome_.plans, loop.plans()); before == loop.plans()) {
        outcome_.steps_ms.push_back(clock.milliseconds());
      } else if (before == 0) {
        outcome_.first_error_m = shapes::mean_distance(true_points(), goal_);
      }
      rested = command.state == ServoState::moving ? 0 : rested + 1;
      Points grippers = control::positions_of(plant_.handling.grippers);
      for (const auto& [id, velocity] : command.velocities) {
        grippers.col(id) += frame_interval_s * velocity;
      }
      move_to(grippers, true);
    }
  }

  const SteeringTrial& trial_;
  Workpiece piece_;
  Plant plant_;
  Workcell workcell_;
  std::vector<int> marks_;
  std::optional<Tracker> tracker_;
  Points first_vertices_;
  std::optional<control::BoundPoints> marked_;
  Points goal_;
  SteeringOutcome outcome_;
};

}  // namespace

SteeringOutcome steer(const SteeringTrial& trial) {
  return Steering(trial).run();
}

}  // namespace limber::simulation
