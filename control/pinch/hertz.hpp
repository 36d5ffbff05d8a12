#pragma once

#include <limber/control/pinch.hpp>

namespace limber::control {

/// An elastic ball on an elastic flat, by Hertz and Mindlin (Johnson, Contact Mechanics, chapters 3 and 7).
class Hertz {
 public:
  /// The contact when ball and flat have together given by some depth.
  struct Patch {
    double radius_m = 0;
    double force_n = 0;
    double normal_stiffness = 0;
    double shear_stiffness = 0;
    double twist_stiffness = 0;
    double most_shear_n = 0;     ///< What friction can bear of either alone. Of both it bears what is within
    double most_torque_n_m = 0;  ///< the ellipse through these.
  };

  explicit Hertz(const PinchDesign& design);

  /// A finger can give by no more than its radius.
  [[nodiscard]] Patch at_depth(double depth_m) const;
  [[nodiscard]] double depth_under(double force_n) const;
  [[nodiscard]] double most_force_n() const { return at_depth(radius_m_).force_n; }

  /// How deep the object's dent is, this far from the middle of a contact.
  [[nodiscard]] double dent_m(double depth_m, double distance_m) const;

 private:
  double radius_m_;
  double poisson_ratio_;
  double modulus_pa_;     ///< Of both in series.
  double objects_share_;  ///< Of the depth.
  double friction_;
  bool has_torsional_friction_;
};

/// Whether two contacts can keep an object at rest under `load`, its weight included, which acts at `centre`.
[[nodiscard]] GraspVerdict judge_grasp(const std::array<FingerContact, 2>& contacts, const Hertz& hertz,
                                       const Eigen::Vector3d& centre, const Load& load);

}  // namespace limber::control
