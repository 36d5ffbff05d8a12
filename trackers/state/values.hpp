#pragma once

#include <limber/trackers/tracker.hpp>

#include "vision/archived_images.hpp"

namespace limber {

// How the public types are saved.

/// One that is read is whole.
void keep_mesh(const Archive& archive, Mesh& mesh);

void keep_material(const Archive& archive, Material& material);
void keep_grippers(const Archive& archive, std::vector<Gripper>& grippers);

/// Of its other cameras, only how many there are.
void keep_frame(const Archive& archive, Frame& frame);

/// What `keep_frame` keeps of a frame, with images of its own.
[[nodiscard]] Frame kept_part_of(Frame frame);

/// A ParametricShape is read as a null pointer.
void keep_options(const Archive& archive, TrackerOptions& options);

/// To be read into a result of the same tracker, which has the names of the measures and the frame's size.
/// The timings stay as they are.
void keep_result(const Archive& archive, Result& result);

}  // namespace limber
