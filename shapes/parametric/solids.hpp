#pragma once

#include "shapes/parametric/basics.hpp"

namespace limber::shapes {

// Each describes a closed surface, in metres, in its own terms.

/// An ellipsoid: the one quadric that is closed.
[[nodiscard]] ShapeInstance quadric_solid(const Mesh& surface);

/// A superellipsoid that tapers and bends along its length (Barr 1984), with local displacements along its
/// normals (Terzopoulos and Metaxas 1991).
[[nodiscard]] ShapeInstance superquadric_solid(const Mesh& surface);

/// The same with a hyperquadric (Hanson 1988), which rounds off the meeting of any slabs.
[[nodiscard]] ShapeInstance hyperquadric_solid(const Mesh& surface);

/// x, y and z as sums of spherical harmonics (Brechbuehler, Gerig and Kuebler 1995).
[[nodiscard]] ShapeInstance harmonic_solid(const Mesh& surface);

/// The surface itself, within a lattice of Bernstein polynomials (Sederberg and Parry 1986).
[[nodiscard]] ShapeInstance free_form_solid(const Mesh& surface);

/// The surface itself, blended linearly over a chain of bones along its length.
[[nodiscard]] ShapeInstance skinned_solid(const Mesh& surface);

}  // namespace limber::shapes
