#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace limber::recordings {

/// Another form of a file, in TMPDIR, for as long as this exists.
class TemporaryFile {
 public:
  /// Throws std::system_error, which names `original`, if there is no room.
  TemporaryFile(const std::filesystem::path& original, const std::function<void(std::ostream&)>& write);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  TemporaryFile() = default;

  std::filesystem::path path_;
};

}  // namespace limber::recordings
