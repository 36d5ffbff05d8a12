#include "control/robot/drives.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "shapes/mapping/mapping.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::control {
namespace {

using Eigen::Vector3d;

/// Stiff springs take its part round the axis.
class MotorDrive final : public Drive {
 public:
  MotorDrive(const Motor& motor, const physics::Engine& engine, Framework& framework)
      : part_(framework.add_part(motor.part, engine.discretisation())),
        pivot_(motor.pivot),
        axis_(motor.axis.normalized()),
        arms_(engine.nodes()(Eigen::indexing::all, part_).colwise() - pivot_),
        stiffness_(engine.context().pin_stiffness) {
    if (!std::isnormal(motor.axis.norm()) || !pivot_.allFinite()) {
      throw InputError("a motor has no axis or no pivot: give a direction, and a place in metres");
    }
  }

  double linearise(const Points& nodes, double angle_rad, physics::Linearisation& terms) const override {
    const Points lag = (nodes(Eigen::indexing::all, part_) - arms_at(angle_rad)).colwise() - pivot_;
    for (int i = 0; i < lag.cols(); ++i) {
      terms.add({{part_[i], 1}}, stiffness_ * lag.col(i), stiffness_);
    }
    return stiffness_ * lag.squaredNorm() / 2;
  }

  [[nodiscard]] Points push(const Points& nodes, double angle_rad) const override {
    Points forces = Points::Zero(3, nodes.cols());
    forces(Eigen::indexing::all, part_) = -stiffness_ * arms_at(angle_rad).colwise().cross(axis_);
    return forces;
  }

  [[nodiscard]] double answer(const Points& nodes, double angle_rad) const override {
    return -push(nodes, angle_rad).cwiseProduct(nodes.colwise() - pivot_).sum();
  }

 private:
  [[nodiscard]] Points arms_at(double angle_rad) const {
    return Eigen::AngleAxisd(angle_rad, axis_).toRotationMatrix().lazyProduct(arms_);
  }

  std::vector<int> part_;
  Vector3d pivot_;
  Vector3d axis_;
  Points arms_;
  double stiffness_;
};

/// One that is set to a force, whose energy is that times its answer, negated.
class ForceDrive : public Drive {
 public:
  [[nodiscard]] Points push(const Points& nodes, double /*setting*/) const final {
    physics::Linearisation slopes(nodes.cols());
    linearise(nodes, 1, slopes);
    return -slopes.gradient();
  }

  [[nodiscard]] double answer(const Points& nodes, double /*setting*/) const final {
    physics::Linearisation slopes(nodes.cols());
    return -linearise(nodes, 1, slopes);
  }
};

class CableDrive final : public ForceDrive {
 public:
  CableDrive(const Cable& cable, const physics::Engine& engine, Framework& framework) {
    if (cable.guides.cols() == 0 || !cable.winch.allFinite()) {
      throw InputError("a cable has no way: give its winch, and at least the point that it is tied to");
    }
    const std::vector<shapes::Stencil> guides =
        embedded(cable.guides, engine.discretisation(), "a cable's guide");
    for (std::size_t i = 0; i < guides.size(); ++i) {
      Piece piece{guides[i], i == 0 ? cable.winch : Vector3d::Zero()};
      if (i > 0) {
        piece.span.add(guides[i - 1], -1);
      }
      piece.first_length_m = (piece.span.of(engine.nodes()) - piece.origin).norm();
      if (!(piece.first_length_m > 1e-6 * engine.discretisation().spacing_m)) {
        throw InputError("two points of a cable are in one place: remove one, or move the winch back");
      }
      physics::couple(piece.span, framework.couplings);
      pieces_.push_back(piece);
    }
  }

  double linearise(const Points& nodes, double tension_n, physics::Linearisation& terms) const override {
    double energy = 0;
    for (const auto& [span, origin, first_length_m] : pieces_) {
      const Vector3d line = span.of(nodes) - origin;
      const double length_m = std::max(line.norm(), 1e-6 * first_length_m);
      const Vector3d along = line / length_m;
      terms.add(span, tension_n * along,
                Eigen::Matrix3d(physics::in_all_directions(tension_n / length_m) -
                                physics::only_along(along, tension_n / length_m)));
      energy += tension_n * (length_m - first_length_m);
    }
    return energy;
  }

 private:
  struct Piece {
    shapes::Stencil span;
    Vector3d origin;
    double first_length_m = 0;
  };

  std::vector<Piece> pieces_;
};

/// The Hessian of a volume is indefinite, so none stands in for it.
class ChamberDrive final : public ForceDrive {
 public:
  ChamberDrive(const Chamber& chamber, const physics::Engine& engine) : wall_(chamber.wall) {
    if (!shapes::is_whole(wall_) || !shapes::is_closed(wall_)) {
      throw InputError(
          "a chamber's wall is not closed: give triangles all round, which face away from the fluid");
    }
    corners_ = embedded(wall_.vertices, engine.discretisation(), "a chamber's wall");
  }

  double linearise(const Points& nodes, double pressure_pa, physics::Linearisation& terms) const override {
    const Mesh now{shapes::skin_at(corners_, nodes), {}, wall_.triangles, {}};
    for (const Triangle& triangle : now.triangles) {
      for (const auto& [node, weight] : shapes::through(corners_, shapes::centre_of(triangle))) {
        terms.add_gradient(node, -pressure_pa * weight * shapes::area_vector(triangle, now.vertices));
      }
    }
    return -pressure_pa * (shapes::volume_of(now) - shapes::volume_of(wall_));
  }

 private:
  Mesh wall_;
  std::vector<shapes::Stencil> corners_;
};

}  // namespace

const std::vector<int>& Framework::add_part(const Volume& region,
                                            const physics::Discretisation& discretisation) {
  const Points& nodes = discretisation.nodes.vertices;
  const physics::Obstacle obstacle(region);
  std::vector<int> part;
  for (int node = 0; node < nodes.cols(); ++node) {
    if (obstacle.holds(nodes.col(node), 1e-6 * discretisation.spacing_m)) {
      part.push_back(node);
    }
  }
  if (part.size() < 3 ||
      shapes::width_of(nodes(Eigen::indexing::all, part)) < 1e-3 * discretisation.spacing_m) {
    throw InputError("a rigid part holds too few nodes of the body: make it larger, or the mesh finer");
  }
  for (const std::vector<int>& other : rigid_parts) {
    if (std::ranges::find_first_of(part, other) != part.end()) {
      throw InputError("two rigid parts overlap: join them, or part them. A motor's part is rigid already");
    }
  }
  return rigid_parts.emplace_back(std::move(part));
}

std::vector<shapes::Stencil> embedded(const Points& points, const physics::Discretisation& discretisation,
                                      std::string_view what) {
  constexpr double farthest_out = 0.5;  // Of an element.
  std::vector<shapes::Stencil> sums;
  for (const auto& point : points.colwise()) {
    const shapes::Stencil& sum = sums.emplace_back(
        shapes::embed(point, discretisation.nodes.tetrahedra, discretisation.nodes.vertices));
    if (!point.allFinite() ||
        std::ranges::min(sum, {}, &shapes::Stencil::Term::weight).weight < -farthest_out) {
      throw InputError(
          fmt::format("{} at {:g}, {:g}, {:g} is not in the robot: give it as it lies in the relaxed shape",
                      what, point.x(), point.y(), point.z()));
    }
  }
  return sums;
}

std::shared_ptr<const Drive> make_drive(const Actuator& actuator, const physics::Engine& engine,
                                        Framework& framework) {
  const auto& [kind, setting, answer] = actuator;
  if (!(setting.least < setting.most) || !std::isfinite(setting.most - setting.least) ||
      !(answer.least < answer.most)) {
    throw InputError(
        "an actuator's range cannot be: give the least below the most, and both finite for its setting");
  }
  if (const auto* const motor = std::get_if<Motor>(&kind)) {
    return std::make_shared<MotorDrive>(*motor, engine, framework);
  }
  if (const auto* const chamber = std::get_if<Chamber>(&kind)) {
    return std::make_shared<ChamberDrive>(*chamber, engine);
  }
  if (setting.least < 0) {
    throw InputError("a cable cannot push: let its tension start at 0 or above");
  }
  return std::make_shared<CableDrive>(std::get<Cable>(kind), engine, framework);
}

}  // namespace limber::control
