#include "physics/stepping/loads.hpp"

#include "shapes/mapping/mapping.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {

Loads::Loads(const SimulationContext& context, Action action, const Points& nodes)
    : context_(&context), action_(std::move(action)) {
  if (may_touch()) {
    pressed_ = shapes::skin_at(body().skin, nodes);
  }
}

bool Loads::may_touch() const {
  return !context_->obstacles.empty() || !action_.probes.empty();
}

void Loads::press(const Points& nodes) {
  pressed_ = shapes::skin_at(body().skin, nodes);
  is_pressed_at_end_ = true;
}

/// A cloth feels the air along its normal (Terzopoulos et al. 1987), and a little along itself.
Springs Loads::drag(const Points& start, double span_s) const {
  constexpr double along_cloth = 0.1;
  Points normals;
  if (context_->dimension == 2) {
    normals = shapes::vertex_normals({start, {}, body().rest.triangles, {}});
  }
  std::vector<Spring> springs;
  springs.reserve(start.cols());
  for (int node = 0; node < start.cols(); ++node) {
    const double stiffness = body().mass_kg[node] * context_->material.drag_per_s / span_s;
    springs.push_back({{{node, 1}},
                       start.col(node) + span_s * context_->wind,
                       normals.size() == 0
                           ? in_all_directions(stiffness)
                           : in_all_directions(along_cloth * stiffness) +
                                 only_along(normals.col(node), (1 - along_cloth) * stiffness)});
  }
  return Springs(std::move(springs));
}

void Loads::prepare(const Points& start, const Points& guess, double span_s) {
  const SimulationContext& all = *context_;
  const bool is_moving = std::isfinite(span_s);
  const double creep_m = 2e-3 * all.size_m * std::min(span_s, 0.1);
  const double friction = action_.has_friction ? all.material.friction : 0;
  unnamed_ = action_.twists;
  if (all.material.drag_per_s > 0 && (is_moving || !all.wind.isZero())) {
    // At rest only the wind is left, as from a spring that is very soft and very long.
    unnamed_.add(drag(start, is_moving ? span_s : 1e5 * all.size_m / all.wind.norm()));
  }
  if (!action_.self_contacts.empty()) {
    unnamed_.add(ContactEnergy(action_.self_contacts, start, friction, creep_m));
  }
  obstacles_.clear();
  probes_.clear();
  if (!may_touch()) {
    return;
  }
  const Points vertices = shapes::skin_at(body().skin, guess);
  const double fall_m = action_.acceleration.colwise().norm().maxCoeff() * span_s * span_s;
  const double reach_m =
      is_moving ? all.spacing_m / 8 + 2 * (vertices - pressed_).colwise().norm().maxCoeff() + fall_m
                : 1e3 * all.size_m;
  for (std::size_t i = 0; i < all.obstacles.size(); ++i) {
    obstacles_.emplace_back(all.contacts_with(all.obstacles[i], all.sunk[i],
                                              {pressed_, vertices, Eigen::Vector3d::Zero(), reach_m}),
                            start, friction, creep_m, all.contact_damping_s(all.obstacles[i]) / span_s);
  }
  for (const auto& [id, probe] : action_.probes) {
    std::vector<Contact> contacts =
        all.contacts_with(Obstacle(probe.ball), {},
                          {pressed_, vertices, is_pressed_at_end_ ? Eigen::Vector3d::Zero() : probe.shift,
                           std::min(reach_m, probe.ball.radius_m) + probe.shift.norm()});
    for (Contact& contact : contacts) {
      contact.drift = probe.shift * std::min(span_s / action_.step_s, 1.0);
    }
    probes_.try_emplace(id, std::move(contacts), start, friction, creep_m);
  }
}

bool Loads::is_jolted(const Points& nodes) const {
  Eigen::Array2d pressures = Eigen::Array2d::Zero();
  for (const ContactEnergy& contacts : obstacles_) {
    pressures += contacts.pressures(nodes);
  }
  for (const auto& [id, contacts] : probes_) {
    pressures += contacts.pressures(nodes);
  }
  const double weight_n = context_->gravity.norm() * body().mass_kg.sum();
  return action_.has_friction && pressures.maxCoeff() > 1.5 * pressures.minCoeff() + 0.1 * weight_n;
}

double Loads::linearise(const Points& nodes, Linearisation& terms) const {
  double energy = unnamed_.linearise(nodes, terms) + context_->fixings.linearise(nodes, terms);
  for (const ContactEnergy& contacts : obstacles_) {
    energy += contacts.linearise(nodes, terms);
  }
  for (const auto& [id, contacts] : probes_) {
    energy += contacts.linearise(nodes, terms);
  }
  for (const auto& [id, springs] : action_.grips) {
    energy += springs.linearise(nodes, terms);
  }
  for (const auto& history : action_.histories) {
    energy += history->linearise(nodes, terms);
  }
  return energy;
}

void Loads::exert(const Points& nodes, Linearisation& terms) {
  unnamed_.linearise(nodes, terms);
  Eigen::Vector3d sum = terms.gradient().rowwise().sum();
  const auto force_of = [&](const Energy& source) -> Eigen::Vector3d {
    source.linearise(nodes, terms);
    const Eigen::Vector3d before = std::exchange(sum, terms.gradient().rowwise().sum());
    return before - sum;
  };
  forces_.obstacles.resize(obstacles_.size());
  std::ranges::transform(obstacles_, forces_.obstacles.begin(), force_of);
  for (const auto& history : action_.histories) {
    const Eigen::Vector3d force = force_of(*history);
    if (const auto obstacle = history->obstacle()) {
      forces_.obstacles.at(*obstacle) += force;
    }
  }
  for (const auto& [id, contacts] : probes_) {
    forces_.probes[id] = force_of(contacts);
  }
  forces_.pinned = force_of(context_->fixings);
  for (const auto& [id, springs] : action_.grips) {
    forces_.grippers[id] = force_of(springs);
  }
}

}  // namespace limber::physics
