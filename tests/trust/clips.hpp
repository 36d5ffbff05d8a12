#pragma once

#include "simulation/faults.hpp"

namespace limber::test {

struct KnownClip {
  std::vector<simulation::LabelledFrame> labelled_frames;  ///< At 320x240, with grippers.
  Eigen::Vector3d down;
};

/// The first part of the simulated scene that suits a kind of object, or of "knot" or "shirt". For a kind of
/// video it has no depth, and for an outline no points.
KnownClip known_clip(std::string_view object);

}  // namespace limber::test
