#pragma once

#include <limber/trackers/tracker.hpp>

#include "vision/image/archived_images.hpp"

namespace limber::tracking {

// How the public types are saved.

/// One that is read is whole.
void serialise_mesh(const Archive& archive, Mesh& mesh);

void serialise_material(const Archive& archive, Material& material);
void serialise_grippers(const Archive& archive, std::vector<Gripper>& grippers);

/// Of its other cameras, only how many there are.
void serialise_frame(const Archive& archive, Frame& frame);

/// What `serialise_frame` keeps of a frame, with images of its own.
[[nodiscard]] Frame kept_part_of(Frame frame);

/// A ParametricShape is read as a null pointer.
void serialise_options(const Archive& archive, TrackerOptions& options);

/// To be read into a result of the same tracker, which has the names of the measures and the frame's size.
/// The timings stay as they are.
void serialise_result(const Archive& archive, Result& result);

}  // namespace limber::tracking
