#include "physics/energies/stretch.hpp"

#include "core/numbers.hpp"

namespace limber::physics {
namespace {
constexpr double shortest_m = 1e-9;
}  // namespace

std::vector<Link> links_along(const std::vector<Segment>& segments) {
  std::vector<Link> links;
  links.reserve(segments.size());
  for (const auto& [from, to] : segments) {
    links.push_back({{{from, -1}, {to, 1}}});
  }
  return links;
}

Stretch::Stretch(std::vector<Link> links, const Points& rest, const StretchLaw& law)
    : links_(std::move(links)), law_(law) {
  for (const Link& link : links_) {
    rest_lengths_m_.push_back(std::max(link.span.of(rest).norm(), shortest_m));
  }
}

double Stretch::linearise(const Points& nodes, Linearisation& terms) const {
  double energy = 0;
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const auto& [at, weight] = links_[i];
    const Eigen::Vector3d span = at.of(nodes);
    const double rest = rest_lengths_m_[i];
    const double length = std::max(span.norm(), shortest_m);
    const double slope = law_.lets_go ? std::pow(rest / length, 3) : 1;  // Of the strain in the stretch.
    const double strain = law_.lets_go ? (1 - square(rest / length)) / 2 : length / rest - 1;
    const double modulus = weight * (strain < 0 ? law_.compression_n : law_.tension_n);
    const double beyond = weight * law_.beyond_limit_n;
    const double excess = std::max(strain - law_.strain_limit, 0.0);
    const bool is_buckling = strain < 0 && law_.buckling_strain > 0;
    const double fading = is_buckling ? weight * (law_.tension_n - law_.compression_n) : 0;
    const double firmness = is_buckling ? 1 / (1 - strain / law_.buckling_strain) : 1;
    const double force = slope * ((modulus + fading * firmness) * strain + beyond * excess);
    const double along =
        square(slope) * (modulus + fading * square(firmness) + (excess > 0 ? beyond : 0)) / rest;
    const double across = std::max(force, 0.0) / length;  // Under compression it would be negative.
    const Eigen::Vector3d direction = span / length;
    terms.add(at, force * direction,
              (along - across) * direction * direction.transpose() + across * Eigen::Matrix3d::Identity());
    energy += rest * (modulus * square(strain) + beyond * square(excess)) / 2;
    if (is_buckling) {
      energy += rest * fading * law_.buckling_strain * (law_.buckling_strain * std::log(firmness) - strain);
    }
  }
  return energy;
}

}  // namespace limber::physics
