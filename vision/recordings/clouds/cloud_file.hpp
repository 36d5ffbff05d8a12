#pragma once

#include <filesystem>

#include "vision/recordings/clouds/cloud.hpp"

namespace limber::recordings {

/// Reads a PCD or PLY file, as PCL and scanners write them. PCL's own reader would bring in all of VTK.
/// Throws InputError if the file is damaged or too large.
[[nodiscard]] Cloud read_cloud(const std::filesystem::path& file, double units_per_m);

}  // namespace limber::recordings
