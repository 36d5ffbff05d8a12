#pragma once

#include <filesystem>
#include <limber/shapes/learned.hpp>
#include <limber/shapes/template.hpp>

namespace limber::tracking {

/// Whether its ending is one that `read_mesh` knows.
[[nodiscard]] bool is_mesh_name(const std::filesystem::path& file);

// Each throws InputError, without a file's name.
[[nodiscard]] LearnedShape parse_learned(const std::string& json);
[[nodiscard]] Template parse_template(const std::string& yaml);
void check_format_version(double version, int newest);

}  // namespace limber::tracking
