// Granular flow by the material point method (Hu et al. 2018), in which the nodes carry the stress and a grid
// that is made anew in each step finds the motion. The law is that of Dunatunga and Kamrin (2015): elastic
// until shear exceeds friction times pressure, and free of stress where the grains have parted.

#include <limber/error.hpp>

#include "core/numbers.hpp"
#include "physics/stepping/integrators.hpp"

namespace limber::physics {
namespace {

/// One column of `State::carried`.
struct Grain {
  static constexpr int size = 19;

  explicit Grain(double* column) : stress(column), velocity_gradient(column + 9), swelling(column[18]) {}

  Eigen::Map<Eigen::Matrix3d> stress;
  Eigen::Map<Eigen::Matrix3d> velocity_gradient;
  double& swelling;  ///< The logarithm of its volume over that when packed.
};

Elasticity elasticity_of(const Material& material) {
  return {material.stiffness, material.poisson_ratio};
}

/// With eight nodes in each.
double grid_cell_m(const SimulationContext& context) {
  return 2 * std::cbrt(context.body.mass_kg.mean() / context.material.density);
}

class MomentumGrid {
 public:
  /// It passes through the lowest corner of the first shape, which usually stands on a floor.
  MomentumGrid(const SimulationContext& context, const Points& nodes) : cell_m_(grid_cell_m(context)) {
    const double most_cells =
        1e4 + 100 * static_cast<double>(nodes.cols());  // Some 800 times its first volume.
    const Eigen::Array3d first = context.body.rest.vertices.rowwise().minCoeff();
    corner_ = first + cell_m_ * (((nodes.rowwise().minCoeff().array() - first) / cell_m_).floor() - 1);
    const Eigen::Array3d counts = ((nodes.rowwise().maxCoeff() - corner_) / cell_m_).array().floor() + 3;
    if (!(counts.prod() < most_cells)) {
      throw InputError("the grains have scattered too far: give them a floor, or walls");
    }
    counts_ = counts.cast<int>();
    values.setZero(4, counts_.prod());
  }

  /// Calls `visit` with the place in `values`, the weight and the offset of each grid point near a node.
  template <typename Visit>
  void for_each_near(const Eigen::Vector3d& node, Visit visit) const {
    const Eigen::Array3d place = (node - corner_) / cell_m_;
    const Eigen::Array3d base = (place - 0.5).floor();
    const Eigen::Array3d part = place - base;
    const std::array<Eigen::Array3d, 3> spline{(1.5 - part).square() / 2, 0.75 - (part - 1).square(),
                                               (part - 0.5).square() / 2};
    for (int near = 0; near < 27; ++near) {
      const Eigen::Array3i step(near % 3, near / 3 % 3, near / 9);
      const Eigen::Array3i at = base.cast<int>() + step;
      visit(at.x() + counts_.x() * (at.y() + counts_.y() * at.z()),
            spline[step.x()].x() * spline[step.y()].y() * spline[step.z()].z(),
            Eigen::Vector3d(cell_m_ * (step.cast<double>() - part)));
    }
  }

  [[nodiscard]] Eigen::Vector3d position_of(int index) const {
    const Eigen::Vector3i at(index % counts_.x(), index / counts_.x() % counts_.y(),
                             index / counts_.x() / counts_.y());
    return corner_ + cell_m_ * at.cast<double>();
  }

  [[nodiscard]] double cell_m() const { return cell_m_; }

  Eigen::Matrix4Xd values;  ///< Momentum, and later velocity; and mass.

 private:
  double cell_m_;
  Eigen::Vector3d corner_;
  Eigen::Array3i counts_;
};

/// The change by which an obstacle stops what runs into it, and brakes what slides.
Eigen::Vector3d stopping(const Eigen::Vector3d& velocity, const Eigen::Vector3d& normal, double friction) {
  const double inwards = std::max(-velocity.dot(normal), 0.0);
  const Eigen::Vector3d sliding = velocity - velocity.dot(normal) * normal;
  return inwards * normal - std::min(friction * inwards, sliding.norm()) * sliding.normalized();
}

/// Turns the momenta into the velocities at the end of the step.
Forces move_grid(MomentumGrid& grid, const Loads& loads) {
  const SimulationContext& context = loads.context();
  const double step_s = loads.step_s();
  Forces forces;
  forces.obstacles.assign(context.obstacles.size(), Eigen::Vector3d::Zero());
  std::map<int, Obstacle> probes;
  for (const auto& [id, probe] : loads.action().probes) {
    probes.try_emplace(id, probe.ball);
    forces.probes[id].setZero();
  }
  for (int index = 0; index < grid.values.cols(); ++index) {
    const double mass_kg = grid.values(3, index);
    if (mass_kg <= 0) {
      continue;
    }
    auto velocity = grid.values.col(index).head<3>();
    const double drag = step_s * context.material.drag_per_s;
    velocity = (velocity / mass_kg + step_s * context.gravity + drag * context.wind) / (1 + drag);
    const auto meet = [&](const Obstacle& obstacle, const Eigen::Vector3d& own_velocity,
                          Eigen::Vector3d& force) {
      if (const auto gap = obstacle.gap(grid.position_of(index), grid.cell_m() / 2)) {
        const Eigen::Vector3d change =
            stopping(velocity - own_velocity, gap->normal, context.material.friction);
        velocity += change;
        force += mass_kg * change / step_s;
      }
    };
    for (const auto& [id, probe] : probes) {
      meet(probe, loads.action().probes.at(id).shift / step_s, forces.probes[id]);
    }
    for (std::size_t place = 0; place < context.obstacles.size(); ++place) {
      meet(context.obstacles[place], Eigen::Vector3d::Zero(), forces.obstacles[place]);
    }
  }
  return forces;
}

double shear_of(const Eigen::Matrix3d& stress) {
  return (stress - stress.trace() / 3 * Eigen::Matrix3d::Identity()).norm() / std::sqrt(2.0);
}

void strain_grain(Grain& grain, const Material& material, double step_s) {
  const Eigen::Matrix3d unit = Eigen::Matrix3d::Identity();
  const Eigen::Matrix3d change = step_s * grain.velocity_gradient;
  const Eigen::Matrix3d strain = (change + change.transpose()) / 2;
  const Eigen::Matrix3d spin = change - strain;
  const Elasticity elasticity = elasticity_of(material);
  const Eigen::Matrix3d trial =
      grain.stress + spin * grain.stress - grain.stress * spin + 2 * elasticity.mu(3) * strain;
  grain.swelling += strain.trace();
  const double pressure = (elasticity.lambda(3) + 2 * elasticity.mu(3) / 3) * std::max(-grain.swelling, 0.0);
  const double borne = std::min(material.friction * pressure / (shear_of(trial) + 1e-300), 1.0);
  grain.stress = borne * (trial - trial.trace() / 3 * unit) - pressure * unit;
}

}  // namespace

bool step_grains(State& state, Loads& loads, Workspace& workspace) {
  const SimulationContext& context = loads.context();
  if (!loads.action().grips.empty() || !context.fixings.empty() || !loads.action().histories.empty()) {
    throw InputError("grains cannot be gripped, pinned, tethered or made to adhere: push them with a probe");
  }
  const double step_s = loads.step_s();
  const Eigen::Index count = state.position.cols();
  if (state.carried.size() == 0) {
    state.carried.setZero(Grain::size, count);
  }
  MomentumGrid grid(context, state.position);
  const double inverse_inertia = 4 / square(grid.cell_m());  // Of the quadratic B-spline.
  for (int node = 0; node < count; ++node) {
    const Grain grain(state.carried.col(node).data());
    const double mass_kg = context.body.mass_kg[node];
    const Eigen::Matrix3d affine =
        grain.velocity_gradient - step_s * inverse_inertia / context.material.density * grain.stress;
    grid.for_each_near(
        state.position.col(node), [&](int index, double weight, const Eigen::Vector3d& offset) {
          grid.values.col(index).head<3>() += weight * mass_kg * (state.velocity.col(node) + affine * offset);
          grid.values(3, index) += weight * mass_kg;
        });
  }
  loads.set_forces(move_grid(grid, loads));
  for (int node = 0; node < count; ++node) {
    Eigen::Vector3d velocity = Eigen::Vector3d::Zero();
    Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
    grid.for_each_near(state.position.col(node),
                       [&](int index, double weight, const Eigen::Vector3d& offset) {
                         velocity += weight * grid.values.col(index).head<3>();
                         moments += weight * grid.values.col(index).head<3>() * offset.transpose();
                       });
    Grain grain(state.carried.col(node).data());
    grain.velocity_gradient = inverse_inertia * moments;
    strain_grain(grain, context.material, step_s);
    state.velocity.col(node) = velocity;
    state.position.col(node) += step_s * velocity;
    for (const Obstacle& obstacle : context.obstacles) {
      if (const auto gap = obstacle.gap(state.position.col(node), 0)) {
        state.position.col(node) -= gap->distance_m * gap->normal;
      }
    }
  }
  constexpr double work_per_node = 600;  // See Linearisation::work.
  workspace.other_work += work_per_node * static_cast<double>(count);
  return true;
}

double grains_step_s(const State& state, Loads& loads) {
  constexpr double courant = 0.3;
  const Material& material = loads.context().material;
  const Elasticity elasticity = elasticity_of(material);
  const double sound_m_per_s = std::sqrt((elasticity.lambda(3) + 2 * elasticity.mu(3)) / material.density);
  return courant * grid_cell_m(loads.context()) /
         (sound_m_per_s + state.velocity.colwise().norm().maxCoeff());
}

/// Grains flow, so only the change of their packing counts as strain.
Strain strain_of_grains(const State& state) {
  Strain found{Eigen::VectorXd::Zero(state.position.cols()), Eigen::VectorXd::Zero(state.position.cols())};
  Eigen::MatrixXd carried = state.carried;
  for (int node = 0; node < carried.cols(); ++node) {
    const Grain grain(carried.col(node).data());
    found.strain[node] = std::expm1(grain.swelling / 3);
    found.stress[node] = std::sqrt(3.0) * shear_of(grain.stress);
  }
  return found;
}

}  // namespace limber::physics
