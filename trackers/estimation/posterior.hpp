#pragma once

#include "trackers/estimation/registration.hpp"
#include "trackers/relocalisation/rival.hpp"

namespace limber::tracking {

/// Of the vertices' standard deviations: the median, and the ninth decile.
struct Spread {
  double typical_m = 0;
  double large_m = 0;
};

/// The error of a model, carried from frame to frame as samples of it: an ensemble Kalman filter (Evensen
/// 1994) whose gain is that of the registration. The information matrix of all frames so far is dense, and
/// samples keep what a sparse stand-in would lose: errors that many nodes share, such as a rope's slide along
/// itself.
class Posterior {
 public:
  /// For a model as it was built, from an image whose pixels are `pixel_m` wide.
  Posterior(const Model& model, double pixel_m);

  /// Takes over the errors of a model of the same object. Each node has those of the old node given for it.
  void take_over(const Posterior& old, const std::vector<int>& old_nodes);

  /// Takes the errors through a fit.
  void update(const Fit& fit);

  /// Widens them by what a Gaussian does not know of: wrong matches, and an object that moves while it is not
  /// tracked. Once for each frame, with the last fit to it.
  void widen(const Fit& fit, const Evidence& evidence, Status status, bool is_on_probation, double step_s);

  /// Makes the next three hold for the model at `nodes`. The errors span a rival too, as far as that is
  /// probable.
  void place(const shapes::Mapping& mapping, const Points& nodes, const std::optional<Rival>& rival);

  /// Of the errors about this fit alone, and not widened.
  [[nodiscard]] Spread spread() const;

  [[nodiscard]] Eigen::Matrix3d covariance(const shapes::Stencil& on_vertices) const;

  /// The mean of the vertices' uncertainties, as a share of the object's size. Of a solid only the front
  /// counts.
  [[nodiscard]] double relative_error(const std::vector<Visibility>& visibilities) const;

  void serialise(const Archive& archive);

 private:
  [[nodiscard]] double deviation_m(int vertex) const;

  physics::Ensemble errors_;
  physics::Ensemble vertex_errors_;
  Points to_rival_;       ///< For each vertex: the way there, times the root of the probability.
  unsigned updates_ = 0;  ///< Seeds the noise, so that a run can be repeated.
  double size_m_;
  bool is_solid_;
  double error_factor_;
  double inflation_ = 1;  ///< Multiplies the errors.
  double lingering_ = 0;  ///< What earlier frames leave of that.
  double astray_m_;       ///< An error of the whole, in any direction.
};

}  // namespace limber::tracking
