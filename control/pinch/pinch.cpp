#include "control/checks.hpp"
#include "control/pinch/hertz.hpp"
#include "control/pinch/sphere_tree.hpp"
#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber {
namespace {

using Eigen::Matrix3d;
using Eigen::Quaterniond;
using Eigen::Vector3d;

constexpr double damping_ratio = 0.5;

const PinchDesign& checked_design(const PinchDesign& design) {
  if (!shapes::is_whole(design.shape) || !shapes::is_closed(design.shape)) {
    throw InputError("the object is no solid: give a closed surface that faces outwards");
  }
  control::require_between("mass in kg", design.mass_kg, 1e-6, 1e4);
  control::require_between("object's modulus in Pa", design.young_modulus_pa, 1e2, 1e13);
  control::require_between("fingers' modulus in Pa", design.finger_modulus_pa, 1e2, 1e13);
  control::require_between("fingers' radius in metres", design.finger_radius_m, 1e-5, 1);
  control::require_between("Poisson's ratio", design.poisson_ratio, 0, 0.5);
  control::require_between("friction", design.friction, 0, 10);
  control::require_between("gravity in m/s^2", design.gravity.norm(), 0, 1e4);
  return design;
}

Quaterniond orientation_of(const Gripper& finger) {
  return finger.orientation ? finger.orientation->normalized() : Quaterniond::Identity();
}

Vector3d across(const Vector3d& vector, const Vector3d& normal) {
  return vector - vector.dot(normal) * normal;
}

}  // namespace

struct Pinch::Object {
  explicit Object(const PinchDesign& given)
      : design(checked_design(given)), tree(design.shape), hertz(design) {
    // By the tetrahedra between each triangle and one point.
    const Vector3d origin = design.shape.vertices.rowwise().mean();
    const double volume_m3 = shapes::volume_of(design.shape);
    Vector3d mean = Vector3d::Zero();
    Matrix3d moments = Matrix3d::Zero();
    for (const Triangle& triangle : design.shape.triangles) {
      const Matrix3d corners = design.shape.vertices(Eigen::indexing::all, triangle).colwise() - origin;
      const Vector3d sum = corners.rowwise().sum();
      const double share = corners.determinant() / 6 / volume_m3;
      mean += share * sum / 4;
      moments += share * (corners * corners.transpose() + sum * sum.transpose()) / 20;
    }
    moments -= mean * mean.transpose();
    centre = origin + mean;
    inertia = design.mass_kg * (moments.trace() * Matrix3d::Identity() - moments);
    mobility = inertia.inverse();
  }

  /// The least mass that a force on this arm meets, in any direction.
  [[nodiscard]] double lightest_kg(const Vector3d& own_arm) const {
    const Matrix3d swing = Matrix3d::Identity().colwise().cross(own_arm);
    return 1 / (1 / design.mass_kg + (swing.transpose() * mobility * swing).trace());
  }

  PinchDesign design;
  control::SphereTree tree;
  control::Hertz hertz;
  Vector3d centre;
  Matrix3d inertia;
  Matrix3d mobility;
};

Pinch::Pinch(const PinchDesign& design)
    : object_(std::make_shared<const Object>(design)), motion_{object_->centre} {}

Eigen::Isometry3d Pinch::pose() const {
  return Eigen::Translation3d(motion_.position) * motion_.orientation *
         Eigen::Translation3d(-object_->centre);
}

Fingers Pinch::fingers_at(const Vector3d& first, const Vector3d& second, double grip_n) const {
  control::require_between("grip in N", grip_n, 0, object_->hertz.most_force_n());
  control::require_between("distance of a finger in metres", first.norm() + second.norm(), 0, 1e6);
  const auto finger_at = [&](int id, const Vector3d& point) {
    const control::SphereTree::Nearest nearest = object_->tree.nearest_to(pose().inverse() * point);
    const double height_m = object_->design.finger_radius_m - object_->hertz.depth_under(grip_n);
    return Gripper{id, pose() * (nearest.point + height_m * nearest.normal)};
  };
  return {finger_at(0, first), finger_at(1, second)};
}

/// The skin is a spring in shear and in twist, whose end is dragged along when friction can hold it no longer
/// (the proxy of Zilles, with the torsion of Barbagli and others).
FingerContact Pinch::touch(const Motion& finger, double step_s, Skin& skin) const {
  const Eigen::Isometry3d to_world = pose();
  const control::SphereTree::Nearest nearest = object_->tree.nearest_to(to_world.inverse() * finger.position);
  FingerContact contact{to_world * nearest.point, motion_.orientation * nearest.normal};
  contact.depth_m = std::max(object_->design.finger_radius_m - nearest.distance_m, 0.0);
  if (contact.depth_m == 0) {
    skin = {};
    return contact;
  }
  const Vector3d& normal = contact.normal;
  const Vector3d speed = finger.velocity + finger.spin.cross(contact.point - finger.position) -
                         motion_.velocity - motion_.spin.cross(contact.point - motion_.position);
  const double spin = (finger.spin - motion_.spin).dot(normal);
  skin.shear_m = across(skin.shear_m + step_s * speed, normal);
  skin.twist_rad += step_s * spin;

  const control::Hertz::Patch patch = object_->hertz.at_depth(contact.depth_m);
  const double mass_kg = object_->lightest_kg(nearest.point - object_->centre);
  const auto damping = [](double stiffness, double inertia) {
    return damping_ratio * std::sqrt(2 * stiffness * inertia);
  };
  const double pressing_n =
      std::max(patch.force_n - damping(patch.normal_stiffness, mass_kg) * speed.dot(normal), 0.0);
  Vector3d shear_n =
      patch.shear_stiffness * skin.shear_m + damping(patch.shear_stiffness, mass_kg) * across(speed, normal);
  double torque_n_m =
      patch.twist_stiffness * skin.twist_rad +
      damping(patch.twist_stiffness, 1 / nearest.normal.dot(object_->mobility * nearest.normal)) * spin;
  if (patch.most_torque_n_m == 0) {
    torque_n_m = skin.twist_rad = 0;
  }
  const auto strain_of = [&](const Vector3d& force_n, double twisting_n_m) {
    return std::hypot(force_n.norm() / (patch.most_shear_n + 1e-300),
                      twisting_n_m / (patch.most_torque_n_m + 1e-300));
  };
  const double overload = std::max(strain_of(shear_n, torque_n_m), 1.0);
  const double overstrain =
      std::max(strain_of(patch.shear_stiffness * skin.shear_m, patch.twist_stiffness * skin.twist_rad), 1.0);
  skin = {skin.shear_m / overstrain, skin.twist_rad / overstrain};
  contact.slips = overstrain > 1;
  contact.force_n = shear_n / overload - pressing_n * normal;
  contact.torque_n_m = torque_n_m / overload;
  return contact;
}

/// Symplectic Euler. The angular momentum is what is carried on, so a free body tumbles without gaining any.
void Pinch::move(double step_s, const Load& load) {
  const Object& object = *object_;
  Load sum = load;
  for (const FingerContact& contact : contacts_) {
    sum.force_n += contact.force_n;
    sum.torque_n_m +=
        (contact.point - motion_.position).cross(contact.force_n) + contact.torque_n_m * contact.normal;
  }
  const auto in_world = [&](const Matrix3d& own, const Vector3d& vector) -> Vector3d {
    return motion_.orientation * (own * (motion_.orientation.inverse() * vector));
  };
  const Vector3d momentum = in_world(object.inertia, motion_.spin) + step_s * sum.torque_n_m;
  const Vector3d turn = step_s * in_world(object.mobility, momentum);
  motion_.velocity += step_s * (object.design.gravity + sum.force_n / object.design.mass_kg);
  motion_.position += step_s * motion_.velocity;
  motion_.orientation =
      (Eigen::AngleAxisd(turn.norm(), turn.normalized()) * motion_.orientation).normalized();
  motion_.spin = in_world(object.mobility, momentum);
}

/// The longest step in which the contacts stay stable, if the fingers come this much nearer.
double Pinch::stable_step_s(const Fingers& fingers, double approach_m) const {
  double rate_squared = 0;
  for (const Gripper& finger : fingers) {
    const control::SphereTree::Nearest nearest = object_->tree.nearest_to(pose().inverse() * finger.position);
    const control::Hertz::Patch patch =
        object_->hertz.at_depth(object_->design.finger_radius_m - nearest.distance_m + approach_m);
    rate_squared += patch.normal_stiffness / object_->lightest_kg(nearest.point - object_->centre) +
                    patch.twist_stiffness * object_->mobility.trace();
  }
  return std::min(0.7 / std::sqrt(rate_squared), 1e-3);
}

void Pinch::step(double duration_s, const Fingers& fingers, const Load& load) {
  constexpr double most_steps = 1e5;
  control::require_between("time step in s", duration_s, 1e-9, 0.1);
  control::require_between("load in N and N m", load.force_n.norm() + load.torque_n_m.norm(), 0, 1e9);
  const Fingers last = fingers_.value_or(fingers);
  std::array<Motion, 2> tips;
  double approach_m = duration_s * motion_.velocity.norm();
  for (int i = 0; i < 2; ++i) {
    control::require_between("distance of a finger in metres", fingers[i].position.norm(), 0, 1e6);
    control::require_between("length of a finger's quaternion", orientation_of(fingers[i]).norm(), 0.5, 2);
    const Eigen::AngleAxisd turn(orientation_of(fingers[i]) * orientation_of(last[i]).inverse());
    tips[i] = {last[i].position, orientation_of(last[i]),
               (fingers[i].position - last[i].position) / duration_s,
               turn.angle() / duration_s * turn.axis()};
    approach_m += duration_s * tips[i].velocity.norm();
  }
  const double steps = std::ceil(duration_s / stable_step_s(last, approach_m) - 1e-9);
  if (steps > most_steps) {
    throw InputError(
        "the object is too light for so stiff a contact: give softer fingers, or a shorter step");
  }
  const double step_s = duration_s / std::max(steps, 1.0);
  for (int step = 0; step < std::max(steps, 1.0); ++step) {
    for (int i = 0; i < 2; ++i) {
      tips[i].position += step_s * tips[i].velocity;
      contacts_[i] = touch(tips[i], step_s, skins_[i]);
    }
    move(step_s, load);
  }
  fingers_ = fingers;
}

GraspVerdict Pinch::verdict(const Load& load) const {
  const PinchDesign& design = object_->design;
  return control::judge_grasp(contacts_, object_->hertz, motion_.position,
                              {load.force_n + design.mass_kg * design.gravity, load.torque_n_m});
}

Mesh Pinch::shape() const {
  Mesh shape = object_->design.shape;
  const Eigen::Isometry3d to_world = pose();
  for (auto vertex : shape.vertices.colwise()) {
    const Vector3d rigid = to_world * Vector3d(vertex);
    vertex = rigid;
    for (const FingerContact& contact : contacts_) {
      vertex -= object_->hertz.dent_m(contact.depth_m, (rigid - contact.point).norm()) * contact.normal;
    }
  }
  return shape;
}

}  // namespace limber
