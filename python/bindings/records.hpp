#pragma once

#include <limber/physics/calibration.hpp>
#include <limber/trackers/tracker.hpp>

#include "python/bindings/record.hpp"

// The structs that several parts of the module take or give.

namespace limber::python {

// clang-format off
template <> inline constexpr auto record<Camera> = described("Camera",
    member("fx", &Camera::fx), member("fy", &Camera::fy), member("cx", &Camera::cx), member("cy", &Camera::cy));
template <> inline constexpr auto record<Gripper> = described("Gripper",
    member("id", &Gripper::id), member("position", &Gripper::position),
    member("orientation", &Gripper::orientation));

template <> inline constexpr auto record<Mesh> = described("Mesh",
    member("vertices", &Mesh::vertices), member("segments", &Mesh::segments),
    member("triangles", &Mesh::triangles), member("tetrahedra", &Mesh::tetrahedra),
    member("radius_m", &Mesh::radius_m));
template <> inline constexpr auto record<LearnedShape> = described("LearnedShape",
    member("dimensions", &LearnedShape::dimensions), member("mean", &LearnedShape::mean),
    member("modes", &LearnedShape::modes), member("residual", &LearnedShape::residual),
    member("outlines", &LearnedShape::outlines), member("looks", &LearnedShape::looks));
template <> inline constexpr auto record<Parameter> = described("Parameter",
    member("name", &Parameter::name), member("value", &Parameter::value), member("spread", &Parameter::spread));
template <> inline constexpr auto record<TemplatePart> = described("TemplatePart",
    member("form", &TemplatePart::form), member("numbers", &TemplatePart::numbers),
    member("seeks", &TemplatePart::seeks), member("is_outline", &TemplatePart::is_outline),
    member("is_behind", &TemplatePart::is_behind));
template <> inline constexpr auto record<Template> = described("Template",
    member("parameters", &Template::parameters), member("parts", &Template::parts));

template <> inline constexpr auto record<StiffRegion> = described("StiffRegion",
    member("place", &StiffRegion::place), member("factor", &StiffRegion::factor));
template <> inline constexpr auto record<Material> = described("Material",
    member("object", &Material::object), member("physics", &Material::physics),
    member("density", &Material::density), member("stiffness", &Material::stiffness),
    member("poisson_ratio", &Material::poisson_ratio), member("bending", &Material::bending),
    member("twisting", &Material::twisting), member("stiffening", &Material::stiffening),
    member("strain_limit", &Material::strain_limit), member("regions", &Material::regions),
    member("damping_s", &Material::damping_s), member("drag_per_s", &Material::drag_per_s),
    member("friction", &Material::friction), member("thickness_m", &Material::thickness_m),
    member("rest_scale", &Material::rest_scale), member("shape_memory", &Material::shape_memory),
    member("rest_curvature_per_m", &Material::rest_curvature_per_m), member("sag", &Material::sag),
    member("friction_curvature_per_m", &Material::friction_curvature_per_m),
    member("friction_onset_per_m", &Material::friction_onset_per_m), member("adhesion", &Material::adhesion));

template <> inline constexpr auto record<Plane> = described("Plane",
    member("normal", &Plane::normal), member("offset_m", &Plane::offset_m));
template <> inline constexpr auto record<Sphere> = described("Sphere",
    member("centre", &Sphere::centre), member("radius_m", &Sphere::radius_m));
template <> inline constexpr auto record<Capsule> = described("Capsule",
    member("start", &Capsule::from), member("end", &Capsule::to), member("radius_m", &Capsule::radius_m));
template <> inline constexpr auto record<Tether> = described("Tether",
    member("point", &Tether::point), member("anchor", &Tether::anchor),
    member("stiffness_n_per_m", &Tether::stiffness_n_per_m));
template <> inline constexpr auto record<World> = described("World",
    member("gravity", &World::gravity), member("wind", &World::wind), member("obstacles", &World::obstacles),
    member("pinned", &World::pinned), member("tethers", &World::tethers));
template <> inline constexpr auto record<Handling> = described("Handling",
    member("grippers", &Handling::grippers), member("probes", &Handling::probes));
template <> inline constexpr auto record<Setup> = described("Setup",
    member("shape", &Setup::shape), member("world", &Setup::world), member("handling", &Setup::handling),
    member("velocity", &Setup::velocity));
template <> inline constexpr auto record<Strain> = described("Strain",
    member("strain", &Strain::strain), member("stress", &Strain::stress));

// These are converted by hand.
template <> inline constexpr auto record<Frame> = described("Frame");
template <> inline constexpr auto record<Result> = described("Result");
// clang-format on

/// The words that stand for the values of an enum, in their order.
template <typename Enum>
inline constexpr int words = 0;

template <>
inline constexpr std::array words<TemplatePart::Form>{"circle", "disc", "parabola", "spline"};
template <>
inline constexpr std::array words<TemplatePart::Feature>{"edge", "valley", "peak"};

}  // namespace limber::python
