#pragma once

#include <array>
#include <limber/gripper.hpp>
#include <limber/shapes/mesh.hpp>
#include <memory>

namespace limber {

/// An object between two fingertips, which are soft balls. It dents where they press, and is otherwise rigid.
struct PinchDesign {
  Mesh shape;  ///< A closed surface that faces outwards. The mass is spread evenly within it.
  double mass_kg = 0;
  double young_modulus_pa = 1e6;
  double finger_radius_m = 0.01;
  double finger_modulus_pa = 3e5;
  double poisson_ratio = 0.45;  ///< Of both.
  double friction = 0.8;
  bool has_torsional_friction = true;
  Eigen::Vector3d gravity = Eigen::Vector3d::Zero();  ///< In m/s^2.
};

/// The centres of the two fingertips. Their ids do not count.
using Fingers = std::array<Gripper, 2>;

/// What acts on the object beside gravity and the fingers.
struct Load {
  Eigen::Vector3d force_n = Eigen::Vector3d::Zero();  ///< At its centre of mass.
  Eigen::Vector3d torque_n_m = Eigen::Vector3d::Zero();
};

/// Where a fingertip presses, and what it does to the object. A haptic device shows the opposite.
struct FingerContact {
  Eigen::Vector3d point = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();  ///< Out of the object.
  Eigen::Vector3d force_n = Eigen::Vector3d::Zero();
  double torque_n_m = 0;  ///< About the normal.
  double depth_m = 0;     ///< By which finger and object give together. 0 if they do not touch.
  bool slips = false;     ///< By sliding or twisting.
};

struct GraspVerdict {
  bool holds = false;  ///< Whether the present grip bears the object at rest.
  double grip_n = 0;   ///< The squeeze along the line between the contacts.
  /// The least that would. Nothing if a finger is off, or if no grip that the fingers can give is enough.
  std::optional<double> least_grip_n{};
};

/// Steps fast enough for a haptic device. A copy goes its own way.
class Pinch {
 public:
  /// Throws InputError if the design cannot be used.
  explicit Pinch(const PinchDesign& design);

  /// Fingers that press with `grip_n` on the parts of the object that are now nearest to two points.
  [[nodiscard]] Fingers fingers_at(const Eigen::Vector3d& first, const Eigen::Vector3d& second,
                                   double grip_n) const;

  /// Lets time pass, in which the fingers move evenly to these; in the first step they are there already.
  /// Throws InputError, and stays as it was, for a value that is not finite or a step of over 0.1 s.
  void step(double duration_s, const Fingers& fingers, const Load& load = {});

  [[nodiscard]] Eigen::Isometry3d pose() const;  ///< From the design's shape to the object now.
  [[nodiscard]] const std::array<FingerContact, 2>& contacts() const { return contacts_; }
  [[nodiscard]] GraspVerdict verdict(const Load& load = {}) const;
  [[nodiscard]] Mesh shape() const;  ///< With its dents.

 private:
  struct Object;

  /// How far the skin of a finger is dragged and wound from where it would lie if it were free.
  struct Skin {
    Eigen::Vector3d shear_m = Eigen::Vector3d::Zero();
    double twist_rad = 0;
  };

  struct Motion {
    Eigen::Vector3d position = Eigen::Vector3d::Zero();
    Eigen::Quaterniond orientation = Eigen::Quaterniond::Identity();
    Eigen::Vector3d velocity = Eigen::Vector3d::Zero();
    Eigen::Vector3d spin = Eigen::Vector3d::Zero();
  };

  [[nodiscard]] FingerContact touch(const Motion& finger, double step_s, Skin& skin) const;
  [[nodiscard]] double stable_step_s(const Fingers& fingers, double approach_m) const;
  void move(double step_s, const Load& load);

  std::shared_ptr<const Object> object_;
  Motion motion_;  ///< Of the centre of mass.
  std::optional<Fingers> fingers_;
  std::array<Skin, 2> skins_{};
  std::array<FingerContact, 2> contacts_{};
};

}  // namespace limber
