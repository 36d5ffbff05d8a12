#pragma once

#include <functional>
#include <limber/shapes/mesh.hpp>

namespace limber {

struct CloudFitOptions {
  /// Whether the shape may lie anywhere, turned any way. Otherwise it starts near the cloud, and of the fits
  /// that a symmetry or a missing part leaves open, it takes the nearest.
  bool finds_pose = false;
  /// Multiplies the resistance to stretching and bending: try 0.01 for rubber, and 100 for a nearly rigid
  /// thing.
  double stiffness = 1;
};

struct CloudFit {
  Mesh mesh;  ///< The shape with its own elements, and its vertices warped.
  /// Carries points along with the shape, from its frame into the cloud's. Points beside the shape move and
  /// turn with its nearest parts. It may be copied, and called from several threads.
  std::function<Points(const Points&)> warp;
  /// How far each point of the cloud is from the fitted shape. NaN for a point that is not finite.
  Eigen::VectorXd gaps_m;
};

/// Deforms a curve, a sheet or a solid until it lies on an unorganised cloud in the same unit. The cloud may
/// be noisy, have stray points and show only a part of the shape, but should show no other object.
///
/// A surface with no border counts as a solid, and a curve with a radius as a tube. Throws InputError if the
/// shape, the cloud or the options cannot be used.
[[nodiscard]] CloudFit fit_to_cloud(const Mesh& shape, const Points& cloud,
                                    const CloudFitOptions& options = {});

}  // namespace limber
