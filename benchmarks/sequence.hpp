#pragma once

#include <filesystem>

#include "simulation/faults.hpp"

namespace limber::benchmarks {

/// A recording of the benchmark's data, in memory: see docs/benchmarks.md for its folder.
struct Sequence {
  std::string name;
  TrackerOptions options;
  double fps = 30;
  Eigen::Vector3d down = Eigen::Vector3d::UnitY();
  /// The truth that a frame lacks is left empty. Points that are known in the image only have z = 0.
  std::vector<simulation::LabelledFrame> labelled_frames;
};

[[nodiscard]] Sequence read_sequence(const std::filesystem::path& folder);

/// Without depth, a rope is a curve and the rest are patches.
[[nodiscard]] Sequence without_depth(Sequence sequence);

}  // namespace limber::benchmarks
