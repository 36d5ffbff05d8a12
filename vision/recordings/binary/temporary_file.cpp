#include "vision/recordings/binary/temporary_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

namespace limber::recordings {

// Once another constructor has finished, the destructor runs also if this one throws.
TemporaryFile::TemporaryFile(const std::filesystem::path& original,
                             const std::function<void(std::ostream&)>& write)
    : TemporaryFile() {
  std::string name = std::filesystem::temp_directory_path() / "limber-XXXXXX";
  std::ofstream copy;
  if (const int descriptor = mkstemp(name.data()); descriptor >= 0) {
    close(descriptor);
    path_ = name;
    copy.open(path_, std::ios::binary);
    write(copy);
  }
  copy.close();
  if (!copy) {
    throw std::system_error(
        errno, std::generic_category(),
        fmt::format("cannot unpack {} to {}; set TMPDIR to a folder with room", original.string(), name));
  }
}

TemporaryFile::~TemporaryFile() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace limber::recordings
