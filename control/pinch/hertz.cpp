#include "control/pinch/hertz.hpp"

#include <numbers>

#include "core/numbers.hpp"

namespace limber::control {

Hertz::Hertz(const PinchDesign& design)
    : radius_m_(design.finger_radius_m),
      poisson_ratio_(design.poisson_ratio),
      modulus_pa_(1 / (1 / design.young_modulus_pa + 1 / design.finger_modulus_pa) /
                  (1 - square(poisson_ratio_))),
      objects_share_(design.finger_modulus_pa / (design.finger_modulus_pa + design.young_modulus_pa)),
      friction_(design.friction),
      has_torsional_friction_(design.has_torsional_friction) {}

Hertz::Patch Hertz::at_depth(double depth_m) const {
  depth_m = std::clamp(depth_m, 0.0, radius_m_);
  const double radius_m = std::sqrt(radius_m_ * depth_m);
  const double force_n = 4.0 / 3 * modulus_pa_ * radius_m * depth_m;
  const double shear_modulus_pa = modulus_pa_ * (1 - poisson_ratio_) / 2;
  const double lever_m = 3 * std::numbers::pi / 16 * radius_m;  // The mean radius, by Hertz's pressure.
  return {radius_m,
          force_n,
          2 * modulus_pa_ * radius_m,
          8 * shear_modulus_pa * radius_m / (2 - poisson_ratio_),
          16.0 / 3 * shear_modulus_pa * std::pow(radius_m, 3),
          friction_ * force_n,
          has_torsional_friction_ ? friction_ * force_n * lever_m : 0};
}

double Hertz::depth_under(double force_n) const {
  return std::cbrt(square(0.75 * force_n / modulus_pa_) / radius_m_);
}

double Hertz::dent_m(double depth_m, double distance_m) const {
  if (!(depth_m > 0)) {
    return 0;
  }
  const double out = distance_m / at_depth(depth_m).radius_m;
  return objects_share_ * depth_m *
         (out < 1 ? 1 - square(out) / 2
                  : ((2 - square(out)) * std::asin(1 / out) + std::sqrt(square(out) - 1)) / std::numbers::pi);
}

}  // namespace limber::control
