#pragma once

#include "trackers/cues/cue.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// The model as it was in some frame, in the space of the loop.
struct Configuration {
  Points nodes;
  Points vertices;
  std::vector<int> seen;  ///< Of the vertices.
};

/// Where the object may be: in a configuration that it has had, moved, and then bent to meet the anchors.
struct Hypothesis {
  const Configuration* configuration = nullptr;
  Eigen::Affine3d move = Eigen::Affine3d::Identity();
  std::vector<Match> anchors{};
};

/// Looks for an object in all of a frame. In each call the view shows a fit to that frame.
class Detector {
 public:
  virtual ~Detector() = default;

  /// The view's frame, less what it knows to be something else.
  [[nodiscard]] virtual vision::Observation screened(const View& expected) const { return expected.frame(); }

  /// From 0 to 1: how much that looks like the object the fit leaves out, or how unlike the object it looks.
  /// Once it has swept the frame, all of that counts.
  [[nodiscard]] virtual double misfit(const View& view) const = 0;

  /// Whether it is the latter, which unlike the former is the fit's own fault.
  [[nodiscard]] virtual bool judges_appearance() const = 0;

  /// How much more of the object there seems to be than the model has, as a share of that.
  [[nodiscard]] virtual double excess() const { return 0; }

  /// Returns how much of the object may be there, where 1 is the whole.
  virtual double sweep(const View& view) = 0;

  /// For the frame that it has swept.
  [[nodiscard]] virtual std::vector<Hypothesis> hypotheses(const Configuration& first,
                                                           const Configuration& last) const = 0;

  /// Ends each frame, the first included. The fit `is_sure` if it shows most of the object, beyond doubt.
  virtual void learn(const View& view, bool is_sure) = 0;

  virtual void serialise(const Archive& archive) = 0;
};

}  // namespace limber::tracking
