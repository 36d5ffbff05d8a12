#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "physics/energies/springs.hpp"
#include "trackers/observation/view.hpp"

namespace limber::tracking {

/// A measurement of a point of the mesh. Its stiffness is the inverse of its covariance, so matches from
/// different cues need no weights against each other.
using Match = physics::Spring;

/// One pass of matching within a frame.
struct Round {
  double progress = 0;  ///< From 0 in the first to 1 in the last.
  double reach_m = 0;   ///< How far off the model may still be.

  [[nodiscard]] bool is_first() const { return progress == 0; }

  /// The stiffness of a measurement: next to nothing if its residual is beyond both its noise and the reach.
  [[nodiscard]] double stiffness(double residual_m, double noise_m) const {
    return square(robust_weight(residual_m, std::max(4 * noise_m, 1.5 * reach_m))) / square(noise_m);
  }
};

/// Where a frame shows the object, by its appearance.
struct Recognition {
  cv::Mat1b shown;     ///< 255 on the parts of the fit that were found.
  double support = 1;  ///< How much was found, where 1 is the most that chance would explain.
};

/// One kind of evidence about where the object is.
class Cue {
 public:
  virtual ~Cue() = default;

  /// Appends matches for the model as the view shows it now. The first round brings a new frame.
  virtual void match(const View& view, const Round& round, std::vector<Match>& matches) = 0;

  /// A cue that knows the object's appearance says where the frame shows it. The view shows the fit.
  [[nodiscard]] virtual std::optional<Recognition> recognise(const View& /*view*/) const {
    return std::nullopt;
  }

  /// If it knows marks on the object: from 0 to 1, how many of those in view lie where the latest fit has
  /// them.
  [[nodiscard]] virtual std::optional<double> familiarity(const View& /*view*/) const { return std::nullopt; }

  /// Remembers what it needs of a finished frame, the first included. The view shows the result.
  virtual void learn(const View& /*view*/) {}

  /// Takes what its counterpart has learned of a model that has grown since.
  virtual void take_over(Cue& /*counterpart*/) {}

  /// One like it that has seen nothing yet, if it can serve a further RGB-D camera.
  [[nodiscard]] virtual std::unique_ptr<Cue> for_another_camera() const { return nullptr; }
};

using Cues = std::vector<std::unique_ptr<Cue>>;

/// Appends the matches of cues that work in the frame of the view's camera, taken to the space of the loop.
void match_in_view(const Cues& cues, const View& view, const Round& round, std::vector<Match>& matches);

/// A match that moves the image of a point by `shift_px` along `direction`, and leaves it free otherwise.
[[nodiscard]] Match image_match(const View& view, const shapes::Stencil& at, const Eigen::Vector2d& direction,
                                double shift_px, double noise_px, const Round& round, double weight = 1);

/// In video, a match that moves a point by `step_m`, with a stiffness in the plane.
[[nodiscard]] Match flat_match(const View& view, const shapes::Stencil& at, const Eigen::Vector2d& step_m,
                               const Eigen::Matrix2d& stiffness);

}  // namespace limber::tracking
