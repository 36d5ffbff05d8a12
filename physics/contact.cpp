#include "physics/contact.hpp"

#include "core/numbers.hpp"

namespace limber {

ContactEnergy::ContactEnergy(std::vector<Contact> contacts, const Points& start, double friction,
                             double creep_m)
    : contacts_(std::move(contacts)), start_(start), friction_(friction), creep_m_(creep_m) {}

double ContactEnergy::linearise(const Points& nodes, NewtonSystem& system) const {
  double energy = 0;
  for (const auto& [separation, normal, clearance, stiffness] : contacts_) {
    const Eigen::Vector3d now = separation.of(nodes);
    const Eigen::Vector3d before = separation.of(start_);
    const double overlap = std::max(clearance - normal.dot(now), 0.0);
    const double grip = friction_ * stiffness * std::max(clearance - normal.dot(before), 0.0);
    if (overlap == 0 && grip == 0) {
      continue;
    }
    const Eigen::Matrix3d along_normal = normal * normal.transpose();
    const Eigen::Matrix3d along_surface = Eigen::Matrix3d::Identity() - along_normal;
    const Eigen::Vector3d slip = along_surface * (now - before);
    const double distance = std::sqrt(slip.squaredNorm() + square(creep_m_));
    system.add(separation, grip / distance * slip - stiffness * overlap * normal,
               grip / distance * along_surface + (overlap > 0 ? stiffness : 0) * along_normal);
    energy += grip * (distance - creep_m_) + stiffness * square(overlap) / 2;
  }
  return energy;
}

}  // namespace limber
