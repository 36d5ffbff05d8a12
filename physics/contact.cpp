#include "physics/contact.hpp"

#include "core/numbers.hpp"

namespace limber {

ContactEnergy::ContactEnergy(std::vector<Contact> contacts, const Points& start, double friction,
                             double creep_m)
    : contacts_(std::move(contacts)),
      origins_(3, contacts_.size()),
      grips_n_(contacts_.size()),
      creep_m_(creep_m) {
  for (int i = 0; i < origins_.cols(); ++i) {
    const auto& [separation, normal, clearance, stiffness, drift, last_overlap] = contacts_[i];
    origins_.col(i) = separation.of(start) + drift;
    grips_n_[i] =
        friction * stiffness * std::max(last_overlap.value_or(clearance - normal.dot(origins_.col(i))), 0.0);
  }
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
    const Eigen::Matrix3d along_normal = normal * normal.transpose();
    const Eigen::Matrix3d along_surface = Eigen::Matrix3d::Identity() - along_normal;
    const Eigen::Vector3d slip = along_surface * (now - origins_.col(i));
    const double distance = std::sqrt(slip.squaredNorm() + square(creep_m_));
    terms.add(separation, grip / distance * slip - stiffness * overlap * normal,
              grip / distance * along_surface + (overlap > 0 ? stiffness : 0) * along_normal);
    energy += grip * (distance - creep_m_) + stiffness * square(overlap) / 2;
  }
  return energy;
}

}  // namespace limber
