#include "control/pinch/hertz.hpp"
#include "core/numbers.hpp"

namespace limber::control {
namespace {

using Eigen::Vector3d;

/// Two forces and two torques are eight unknowns, and equilibrium gives six equations. What is left open is
/// the squeeze, and how the contacts share the torque about the line between them.
class PinchStatics {
 public:
  PinchStatics(const std::array<FingerContact, 2>& contacts, const Hertz& hertz, const Vector3d& centre,
               const Load& load)
      : contacts_(contacts),
        hertz_(hertz),
        span_(contacts[1].point - contacts[0].point),
        force_n_(-load.force_n),
        torque_n_m_(-load.torque_n_m -
                    (centre - (contacts[0].point + contacts[1].point) / 2).cross(load.force_n)) {}

  [[nodiscard]] bool bears(double grip_n) const {
    constexpr int rounds = 30;
    double low = 0;
    double high = 1;
    for (int round = 0; round < rounds; ++round) {
      const double third = (high - low) / 3;
      if (strain(grip_n, low + third) < strain(grip_n, high - third)) {
        high -= third;
      } else {
        low += third;
      }
    }
    return strain(grip_n, low) <= 1;
  }

 private:
  /// The load on the worse contact, over what its friction can bear. The first takes a `share` of the torque.
  [[nodiscard]] double strain(double grip_n, double share) const {
    const Vector3d line = span_.normalized();
    const double negligible_n_m = 1e-6 * span_.norm() * (grip_n + force_n_.norm());
    std::array<double, 2> torques_n_m{share, 1 - share};
    Vector3d left_n_m = torque_n_m_;
    for (int i = 0; i < 2; ++i) {
      torques_n_m[i] *= torque_n_m_.dot(line) / contacts_[i].normal.dot(line);
      left_n_m -= torques_n_m[i] * contacts_[i].normal;
    }
    const Vector3d couple_n = left_n_m.cross(span_) / span_.squaredNorm() - grip_n * line;
    double worst = 0;
    for (int i = 0; i < 2; ++i) {
      const Vector3d force_n = force_n_ / 2 + (i == 0 ? -couple_n : couple_n);
      const double pressing_n = -force_n.dot(contacts_[i].normal);
      if (!(pressing_n > 0) || !std::isfinite(torques_n_m[i])) {
        return HUGE_VAL;
      }
      const Hertz::Patch patch = hertz_.at_depth(hertz_.depth_under(pressing_n));
      worst =
          std::max(worst, std::hypot(force_n.cross(contacts_[i].normal).norm() / (patch.most_shear_n + 1e-12),
                                     torques_n_m[i] / (patch.most_torque_n_m + negligible_n_m)));
    }
    return worst;
  }

  const std::array<FingerContact, 2>& contacts_;
  const Hertz& hertz_;
  Vector3d span_;
  Vector3d force_n_;     ///< What the fingers must give,
  Vector3d torque_n_m_;  ///< about the point midway between them.
};

}  // namespace

GraspVerdict judge_grasp(const std::array<FingerContact, 2>& contacts, const Hertz& hertz,
                         const Vector3d& centre, const Load& load) {
  constexpr int rungs = 100;
  constexpr double rung = 1.25;
  constexpr int halvings = 30;
  if (!(contacts[0].depth_m > 0 && contacts[1].depth_m > 0)) {
    return {};
  }
  const PinchStatics statics(contacts, hertz, centre, load);
  GraspVerdict verdict;
  verdict.grip_n =
      (contacts[0].force_n - contacts[1].force_n).dot((contacts[1].point - contacts[0].point).normalized()) /
      2;
  verdict.holds = statics.bears(verdict.grip_n);

  // On a wedge too much grip fails as well as too little, so it is sought from below.
  double high_n = hertz.most_force_n() * std::pow(rung, -rungs);
  int climbed = 0;
  for (; climbed <= rungs && !statics.bears(high_n); ++climbed) {
    high_n *= rung;
  }
  if (verdict.holds) {
    high_n = std::min(high_n, verdict.grip_n);
  } else if (climbed > rungs) {
    return verdict;
  }
  double low_n = high_n / rung;
  for (int halving = 0; halving < halvings; ++halving) {
    const double middle_n = (low_n + high_n) / 2;
    (statics.bears(middle_n) ? high_n : low_n) = middle_n;
  }
  verdict.least_grip_n = climbed == 0 ? 0 : high_n;
  return verdict;
}

}  // namespace limber::control
