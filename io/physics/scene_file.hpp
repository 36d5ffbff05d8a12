#pragma once

#include "io/physics/episode.hpp"

namespace limber::io {

struct SceneFile {
  Episode episode;
  Material material{};
  SimulatorOptions options{};
  std::vector<std::filesystem::path> inputs{};  ///< The file, and those that it names.
};

/// Reads the TOML of `limber simulate`. Throws InputError.
[[nodiscard]] SceneFile read_scene_file(const std::filesystem::path& file);

}  // namespace limber::io
