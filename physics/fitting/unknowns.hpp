#pragma once

#include "physics/properties.hpp"

namespace limber::physics {

/// The numbers of a material that are sought. Each is counted from a guess, in units of how far that may be
/// off, so that beforehand all are normally distributed about 0 with deviation 1.
class Unknowns {
 public:
  /// With `has_regions`, the factors of the guess's regions follow the properties. Their mean stays as it is.
  Unknowns(Material guess, std::vector<const Property*> sought, bool has_regions = false);

  [[nodiscard]] Eigen::Index size() const { return least_.size(); }
  [[nodiscard]] Material material_at(const Eigen::VectorXd& point) const;
  [[nodiscard]] Eigen::VectorXd clamped(const Eigen::VectorXd& point) const;

  /// The point a small way along one axis, within the bounds.
  [[nodiscard]] Eigen::VectorXd nudged(Eigen::VectorXd point, Eigen::Index axis) const;

  /// How fast the value changes along an axis.
  [[nodiscard]] double rate(const Eigen::VectorXd& point, Eigen::Index axis) const;

 private:
  Material guess_;
  std::vector<const Property*> sought_;
  Eigen::VectorXd least_;
  Eigen::VectorXd most_;
};

[[nodiscard]] const Property& property_of(double Material::*value);

/// The stiffness that most shapes the motion: against bending, where the model has that.
[[nodiscard]] const Property& main_stiffness(const Material& material);

}  // namespace limber::physics
