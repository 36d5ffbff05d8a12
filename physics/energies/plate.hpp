#pragma once

#include <vector>

#include "physics/energies/bending.hpp"

namespace limber::physics {

/// A triangle's curvature tensor, as the differences of the normals across its edges (Grinspun et al. 2006).
/// Unlike hinges that act alone, it gives a plate's stiffness whichever way the edges run.
struct Plate {
  std::array<int, 3> hinges{-1, -1, -1};  ///< Places in `hinges_of`; -1 on a border, which bears no moment.
  /// The energy is half the rigidity times the squared norm of this times the three angles.
  Eigen::Matrix3d mix = Eigen::Matrix3d::Zero();
};

/// One for each triangle.
[[nodiscard]] std::vector<Plate> plates_of(const Mesh& rest, double poisson_ratio);

/// The same energy for a sheet that is flat when relaxed and stretches little. It is then quadratic, and the
/// same along each axis, so that one number for each pair of nodes holds all of it.
class FlatPlates final : public Energy {
 public:
  FlatPlates(const Mesh& rest, const std::vector<Plate>& plates, double rigidity);

  double linearise(const Points& nodes, Linearisation& terms) const override;

  [[nodiscard]] const std::vector<Segment>& pairs() const { return pairs_; }

 private:
  std::vector<Segment> pairs_;
  std::vector<double> stiffnesses_;  ///< Of a spring of no length between each. Some are negative.
  Eigen::VectorXd sums_;             ///< Of those at each node.
};

/// Holds a sheet's curvature tensor to a share of that at rest (Terzopoulos et al. 1987).
class Curvature final : public Energy {
 public:
  Curvature(const Mesh& rest, std::vector<Plate> plates, double rigidity, double memory);

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  struct Fold {
    std::array<Slope, 4> slopes;
    double angle_rad = 0;
  };

  std::vector<Fold> folds_;  ///< With the angles at which they are relaxed.
  std::vector<Plate> plates_;
  double rigidity_;
};

}  // namespace limber::physics
