#pragma once

#include <vector>

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// The force that a link needs for each unit of strain.
struct StretchLaw {
  double tension_n = 0;
  double compression_n = 0;  ///< Lower for a sheet, which can wrinkle more finely than its mesh.
  double strain_limit = 0;
  double beyond_limit_n = 0;  ///< Added to `tension_n` past the limit.
  /// The potential of Lennard and Jones with powers 4 and 2: it pushes ever harder, and fades when pulled
  /// far.
  bool lets_go = false;
  double buckling_strain = 0;  ///< Over about this much compression, the one modulus fades into the other.
};

/// A spring between two points of a body.
struct Link {
  shapes::Stencil span;
  double weight = 1;  ///< Multiplies the law.
};

[[nodiscard]] std::vector<Link> links_along(const std::vector<Segment>& segments);

/// Keeps links at their lengths.
class Stretch final : public Energy {
 public:
  Stretch(std::vector<Link> links, const Points& rest, const StretchLaw& law);
  Stretch(std::vector<Link> links, std::vector<double> rest_lengths_m, const StretchLaw& law)
      : links_(std::move(links)), rest_lengths_m_(std::move(rest_lengths_m)), law_(law) {}

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  std::vector<Link> links_;
  std::vector<double> rest_lengths_m_;
  StretchLaw law_;
};

}  // namespace limber::physics
