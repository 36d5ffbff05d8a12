#pragma once

#include "shapes/parametric/basics.hpp"

namespace limber::shapes {

// Each describes `line` in its own terms. That is a closed loop or an open chain in the plane z = 0, with its
// vertices in order. The figure has as many vertices, which stand for the same places.

/// Cubic Bezier pieces, end to end.
[[nodiscard]] ShapeInstance bezier_curve(const Mesh& line);

/// A control polygon, refined by Catmull and Clark's rule for curves.
[[nodiscard]] ShapeInstance subdivision_curve(const Mesh& line);

/// A quadratic rational B-spline, which can be any conic exactly. Its weights are parameters too.
[[nodiscard]] ShapeInstance nurbs_curve(const Mesh& line);

/// Elliptic Fourier descriptors (Kuhl and Giardina 1982), for a loop.
[[nodiscard]] ShapeInstance fourier_curve(const Mesh& line);

/// The oval of a quartic polynomial, for a loop that each ray from its middle meets once. Its vertices lie on
/// such rays.
[[nodiscard]] ShapeInstance algebraic_curve(const Mesh& line);

}  // namespace limber::shapes
