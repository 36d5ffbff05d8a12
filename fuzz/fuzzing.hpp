#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <limber/error.hpp>
#include <limber/vision/recording.hpp>
#include <string>
#include <string_view>

#include "vision/recordings/files.hpp"

namespace limber::fuzz {

/// Feeds one input to a parser. Each program defines it.
void feed(std::string_view bytes);

/// Refusing input is right. Any other exception ends the program, and is a finding.
template <typename Action>
void allowing_refusal(Action action) {
  try {
    action();
  } catch (const InputError&) {
  } catch (const recordings::Malformed&) {
  }
}

/// Writes the bytes under a name in a folder of this process's own.
inline std::filesystem::path as_file(std::string_view bytes, const std::filesystem::path& name) {
  static const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / std::to_string(getpid());
  std::filesystem::create_directories((folder / name).parent_path());
  recordings::write_bytes(folder / name, bytes);
  return folder / name;
}

inline void play(const std::filesystem::path& path, const RecordingOptions& options = {}) {
  constexpr int most_frames = 8;
  allowing_refusal([&] {
    const auto source = open_recording(path, options);
    for (int frame = 0; frame < most_frames && source->next(); ++frame) {
    }
  });
}

}  // namespace limber::fuzz
