#pragma once

#include <vector>

#include "physics/energies/energy.hpp"
#include "physics/energies/simplex.hpp"

namespace limber::physics {

/// See Material. For triangles and segments the modulus is per unit of width, and a force.
struct Elasticity {
  double young_modulus_pa = 0;
  double poisson_ratio = 0;
  double stiffening = 0;

  // Lamé's parameters, for an element that is free to thin in the directions that it lacks.
  [[nodiscard]] double mu(int dimension) const;
  [[nodiscard]] double lambda(int dimension) const;

  /// The stiffness over that at rest, where Hooke's law would store this much energy in a unit of measure.
  [[nodiscard]] double secant(double energy_density) const;
};

/// All agree for small displacements. Only the last is for segments and triangles too.
enum class Law {
  linear,         ///< Takes a turn for a strain.
  corotational,   ///< Linear in each element's own rotating frame (Müller and Gross 2004).
  neo_hookean,    ///< In a form that holds when inside out (Smith, de Goes and Kim 2018).
  finite_volume,  ///< The same, with forces from Cauchy's stress on the deformed faces (Teran et al. 2003).
  metric,         ///< The change of the metric tensor, by differences along edges (Terzopoulos et al. 1987).
};

/// A continuum cut into simplices of even strain. Each one's stiffness is in proportion to its measure.
class Continuum final : public Energy {
 public:
  Continuum(std::vector<Simplex> simplices, Law law, const Elasticity& material)
      : simplices_(std::move(simplices)), law_(law), material_(material) {}

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  std::vector<Simplex> simplices_;
  Law law_;
  Elasticity material_;
};

/// Keeps the singular values of each deformation between 1 / (1 + `limit`) and 1 + `limit`, and so also
/// keeps tetrahedra from turning inside out (Perez et al. 2013).
class StrainLimit final : public Energy {
 public:
  StrainLimit(std::vector<Simplex> simplices, double limit, double modulus)
      : simplices_(std::move(simplices)), most_(1 + limit), modulus_(modulus) {}

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  std::vector<Simplex> simplices_;
  double most_;
  double modulus_;
};

}  // namespace limber::physics
