#pragma once

#include <limber/control/task.hpp>

#include "physics/contact/obstacle.hpp"

namespace limber::control {

/// How far something is from a limit, which it has passed if that is negative.
struct Margin {
  Hindrance cause = Hindrance::none;
  double distance_m = 0;
  Eigen::VectorXd slope{};  ///< Of that, in x, y and z of each gripper in turn.
};

/// A task's limits of place, as margins. They come in the same order for any input.
class Constraints {
 public:
  explicit Constraints(const Task& task);

  /// Those that the grippers' positions alone decide.
  [[nodiscard]] std::vector<Margin> margins_of(const Points& grippers) const;

  /// Positions near these at which each margin is about `caution_m` or more.
  [[nodiscard]] Points kept_within(Points grippers, double caution_m) const;

  /// Velocities near these, or slower, that take no gripper farther past a limit within the interval.
  [[nodiscard]] Points safe_velocities(const Points& grippers, Points velocities, double interval_s,
                                       double fastest_m_per_s) const;

  /// By how much each of a few lines through the object may yet lengthen. Unlike the margins, that also tells
  /// when the object has caught on something.
  [[nodiscard]] Eigen::VectorXd slack_of(const Points& vertices) const;

 private:
  /// The shortest way through the relaxed object between two of its vertices.
  struct GeodesicLimit {
    std::vector<int> vertices;
    double longest_m = 0;
  };

  /// A gripper can go only so far from a fixed point, or from another gripper.
  struct DistanceLimit {
    Hindrance cause;
    int gripper;
    std::variant<Eigen::Vector3d, int> end;
    double length_m;
  };

  void tie_up(const Task& task);

  std::vector<physics::Obstacle> obstacles_;
  double clearance_m_;
  double size_m_;
  Points start_;
  std::vector<DistanceLimit> distance_limits_;
  std::vector<GeodesicLimit> geodesics_;
  std::vector<double> allowances_m_;  ///< By which each margin was passed at the start.
};

}  // namespace limber::control
