#include "physics/contact/contact.hpp"

#include "core/numbers.hpp"

namespace limber::physics {

ContactEnergy::ContactEnergy(std::vector<Contact> contacts, const Points& start, double friction,
                             double creep_m, double damping)
    : contacts_(std::move(contacts)),
      origins_(3, contacts_.size()),
      grips_n_(contacts_.size()),
      creep_m_(creep_m) {
  for (int i = 0; i < origins_.cols(); ++i) {
    auto& [separation, normal, clearance, stiffness, drift, last_overlap] = contacts_[i];
    origins_.col(i) = separation.of(start) + drift;
    const double overlap = std::max(clearance - normal.dot(origins_.col(i)), 0.0);
    const double pressure_n = stiffness * std::max(last_overlap.value_or(overlap), 0.0);
    pressure_n_ += pressure_n;
    grips_n_[i] = friction * pressure_n;
    clearance -= damping / (1 + damping) * overlap;
    stiffness *= 1 + damping;
  }
}

Eigen::Array2d ContactEnergy::pressures(const Points& nodes) const {
  double now_n = 0;
  for (const Contact& contact : contacts_) {
    now_n += contact.stiffness *
             std::max(contact.clearance_m - contact.normal.dot(contact.separation.of(nodes)), 0.0);
  }
  return {pressure_n_, now_n};
}

double ContactEnergy::linearise(const Points& nodes, Linearisation& terms) const {
  double energy = 0;
  for (int i = 0; i < origins_.cols(); ++i) {
    const auto& [separation, normal, clearance, stiffness, drift, last_overlap] = contacts_[i];
    const Eigen::Vector3d now = separation.of(nodes);
    const double overlap = std::max(clearance - normal.dot(now), 0.0);
    const double grip = grips_n_[i];
    if (overlap == 0 && grip == 0) {
      continue;
    }
    const Eigen::Vector3d move = now - origins_.col(i);
    const Eigen::Vector3d slip = move - normal.dot(move) * normal;
    const double distance = std::sqrt(slip.squaredNorm() + square(creep_m_));
    terms.add_touch(separation, {normal, overlap, stiffness, slip, grip, creep_m_});
    energy += grip * (distance - creep_m_) + stiffness * square(overlap) / 2;
  }
  return energy;
}

}  // namespace limber::physics
