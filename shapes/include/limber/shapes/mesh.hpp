#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

namespace limber {

/// One point in each column, in metres.
using Points = Eigen::Matrix3Xd;

using Segment = std::array<int, 2>;
using Triangle = std::array<int, 3>;
using Tetrahedron = std::array<int, 4>;

/// A curve, a surface or a volume.
struct Mesh {
  Points vertices;
  /// A curve's pieces, in order along each of its rods or loops; a patch's outline. Else it is empty.
  std::vector<Segment> segments;
  /// A sheet, or the boundary of a volume, anticlockwise as seen from outside.
  std::vector<Triangle> triangles;
  /// The inside of a volume, where that is known.
  std::vector<Tetrahedron> tetrahedra;
  /// The radius of the tube around `segments`.
  double radius_m = 0;
};

}  // namespace limber

#ifdef LIMBER_EIGEN_ALIGN_BYTES
static_assert(EIGEN_DEFAULT_ALIGN_BYTES == LIMBER_EIGEN_ALIGN_BYTES,
              "Eigen aligns its matrices differently here than in the installed limber, so passing one would "
              "crash. Build both with the same -march and -mavx flags.");
#endif
