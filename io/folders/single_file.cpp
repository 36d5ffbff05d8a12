#include "io/folders/single_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "vision/recordings/files.hpp"

namespace limber::io {

void check_out(const std::filesystem::path& out, bool overwrite,
               const std::function<bool(const std::filesystem::path&)>& is_own_kind) {
  const std::filesystem::path folder = std::filesystem::absolute(out).parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK) != 0 || std::filesystem::is_directory(out)) {
    recordings::reject(out, "cannot be written. Give --out a file in a folder that you can write to.");
  }
  if (std::filesystem::exists(out) && !is_own_kind(out)) {
    recordings::reject(
        out,
        "is not a file that this command writes, so not even --overwrite replaces it. Give --out another "
        "name.");
  }
  if (std::filesystem::exists(out) && !overwrite) {
    recordings::reject(out, "is there already. Add --overwrite to replace it, or give --out another name.");
  }
}

void publish_file(const std::filesystem::path& out,
                  const std::function<void(const std::filesystem::path&)>& write) {
  const std::filesystem::path draft =
      out.parent_path() / fmt::format(".limber-draft-{}{}", getpid(), out.extension().string());
  try {
    write(draft);
    std::filesystem::rename(draft, out);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw;
  }
}

}  // namespace limber::io
