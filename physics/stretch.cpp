#include "physics/stretch.hpp"

#include "core/numbers.hpp"
#include "shapes/geometry.hpp"

namespace limber {
namespace {
constexpr double shortest_m = 1e-9;
}  // namespace

Stretch::Stretch(std::vector<Segment> links, const Points& rest, const StretchLaw& law)
    : links_(std::move(links)), law_(law) {
  for (const Segment& link : links_) {
    rest_lengths_m_.push_back(std::max(span_of(link, rest).norm(), shortest_m));
  }
}

double Stretch::linearise(const Points& nodes, NewtonSystem& system) const {
  double energy = 0;
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const Eigen::Vector3d span = span_of(links_[i], nodes);
    const double rest = rest_lengths_m_[i];
    const double length = std::max(span.norm(), shortest_m);
    const double strain = length / rest - 1;
    const double modulus = strain < 0 ? law_.compression_n : law_.tension_n;
    const double excess = std::max(strain - law_.strain_limit, 0.0);
    const double force = modulus * strain + law_.beyond_limit_n * excess;
    const double along = (modulus + (excess > 0 ? law_.beyond_limit_n : 0)) / rest;
    const double across = std::max(force, 0.0) / length;  // Under compression it would be negative.
    const Eigen::Vector3d direction = span / length;
    system.add({{links_[i][0], -1}, {links_[i][1], 1}}, force * direction,
               (along - across) * direction * direction.transpose() + across * Eigen::Matrix3d::Identity());
    energy += rest * (modulus * square(strain) + law_.beyond_limit_n * square(excess)) / 2;
  }
  return energy;
}

}  // namespace limber
