#pragma once

#include <limber/control/soft_robot.hpp>

#include "physics/engine.hpp"

namespace limber::control {

/// An actuator, as an energy of the nodes and of its setting.
class Drive {
 public:
  virtual ~Drive() = default;

  /// See Energy.
  virtual double linearise(const Points& nodes, double setting, physics::Linearisation& terms) const = 0;

  /// How the force on each node grows with the setting.
  [[nodiscard]] virtual Points push(const Points& nodes, double setting) const = 0;

  [[nodiscard]] virtual double answer(const Points& nodes, double setting) const = 0;
};

/// How the nodes of a body hang together beyond its own elements.
struct Framework {
  /// Throws InputError if the region holds too little of the body, or some of another part.
  const std::vector<int>& add_part(const Volume& region, const physics::Discretisation& discretisation);

  std::vector<std::vector<int>> rigid_parts;
  std::vector<Segment> couplings;
};

/// Points in or on a solid, as sums of its nodes. Throws InputError, with `what` they are, for one outside.
[[nodiscard]] std::vector<shapes::Stencil> embedded(const Points& points,
                                                    const physics::Discretisation& discretisation,
                                                    std::string_view what);

/// Throws InputError if the actuator cannot be used.
[[nodiscard]] std::shared_ptr<const Drive> make_drive(const Actuator& actuator, const physics::Engine& engine,
                                                      Framework& framework);

}  // namespace limber::control
