#pragma once

#include <vector>

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// Draws each cluster of nodes to its rest shape, moved to where that fits best (Müller et al. 2005).
class ShapeMatching final : public Energy {
 public:
  /// `give` blends the fit from a rigid motion (0) to any linear map (1).
  explicit ShapeMatching(double give) : give_(give) {}

  /// Springs in proportion to mass make it about as stiff as a material whose shear modulus times measure is
  /// `firmness`.
  void add(const std::vector<int>& nodes, const Points& rest, const Eigen::VectorXd& mass_kg,
           double firmness);

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  struct Cluster {
    std::vector<int> nodes;
    Eigen::VectorXd shares;  ///< Of its mass.
    Points offsets;          ///< From its centre, at rest.
    Eigen::Matrix3d inverse_spread;
    double stiffness;
  };

  std::vector<Cluster> clusters_;
  double give_;
};

}  // namespace limber::physics
