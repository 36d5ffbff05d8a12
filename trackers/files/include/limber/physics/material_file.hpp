#pragma once

#include <filesystem>
#include <limber/physics/calibration.hpp>

namespace limber {

/// Reads a material from TOML. What it leaves out is as in a typical one of its density. If it names no kind
/// of object, it is taken to be of `object`. Throws InputError, also for another kind than that, if given.
[[nodiscard]] Material read_material(const std::filesystem::path& file, std::string_view object = {});

/// The estimates, if any, tell readers how well each value is known. Throws std::system_error on failure.
void write_material(const std::filesystem::path& file, const Material& material,
                    const std::vector<Estimate>& estimates = {});

}  // namespace limber
