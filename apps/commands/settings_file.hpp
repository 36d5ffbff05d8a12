#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>

namespace limber::apps {

/// Gives each option of a parsed command that the user left out its value from a TOML file, whose keys are
/// the options' names. Paths count from the file's folder. Throws InputError for a key or a value that cannot
/// be.
void apply_settings_file(CLI::App& command, const std::filesystem::path& file);

}  // namespace limber::apps
