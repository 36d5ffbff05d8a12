#pragma once

#include <filesystem>
#include <limber/trackers/segment.hpp>

namespace limber::io {

/// A mask for each slice, and the outlines of one image or the surface of a stack, scaled by `pixel_size`.
void write_segmentation(const std::filesystem::path& folder, const Segmentation& found, double pixel_size);

}  // namespace limber::io
