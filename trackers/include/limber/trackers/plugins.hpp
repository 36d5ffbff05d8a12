#pragma once

#include <limber/shapes/mesh.hpp>
#include <limber/vision/frame.hpp>
#include <memory>
#include <utility>
#include <vector>

/// Parts of your own for a tracker. Places are as in a Result: metres in the world's frame, or in video (u,
/// v, 0) in pixels. A part is called several times in a frame and for every object, so it keeps nothing of
/// the run.
namespace limber::plugin {

/// The cost `r' stiffness r / 2`, where `r` is a weighted sum of vertices less `target`. Costs are negative
/// log probabilities, so the stiffness is the inverse of the covariance of `r`.
struct Spring {
  /// One to three vertices, each with its weight. Weights that add up to 1 name a point, and to 0 a
  /// difference.
  std::vector<std::pair<int, double>> weights;
  Eigen::Vector3d target;
  Eigen::Matrix3d stiffness;  ///< Symmetric and positive semi-definite: zero in the directions that are free.
};

/// Evidence about where the object is.
class Cue {
 public:
  virtual ~Cue() = default;

  /// What the frame says, if the object is near `estimate`. The frame has 8-bit colour, in the first one's
  /// light.
  [[nodiscard]] virtual std::vector<Spring> match(const Frame& frame, const Mesh& estimate) const = 0;
};

/// What is known of the shapes that the object takes. It acts in both prediction and registration.
class Energy {
 public:
  virtual ~Energy() = default;

  /// Springs that have the energy's value and gradient at `vertices`. `rest` is the shape as it was first
  /// built.
  [[nodiscard]] virtual std::vector<Spring> linearise(const Mesh& rest, const Points& vertices) const = 0;
};

/// Says where the object will be. In video the usual time from frame to frame counts as a thirtieth of a
/// second.
class MotionModel {
 public:
  virtual ~MotionModel() = default;

  /// The vertices after `step_s`, given their velocity per second.
  [[nodiscard]] virtual Points predict(const Mesh& shape, const Points& velocity, double step_s) const = 0;
};

/// Cues and energies act beside the model's own, and a motion model in place of its physics. If one returns
/// what these types do not allow, the tracker throws InputError and cannot go on.
struct Parts {
  std::vector<std::shared_ptr<const Cue>> cues{};
  std::vector<std::shared_ptr<const Energy>> energies{};
  std::shared_ptr<const MotionModel> motion_model{};

  [[nodiscard]] bool empty() const { return cues.empty() && energies.empty() && !motion_model; }
};

}  // namespace limber::plugin
