#pragma once

#include <filesystem>
#include <functional>

// For a result that is one file.
namespace limber::io {

/// Throws InputError unless `out` may be written. `is_own_kind` says whether a file that is there is one that
/// this command writes.
void check_out(const std::filesystem::path& out, bool overwrite,
               const std::function<bool(const std::filesystem::path&)>& is_own_kind);

/// `write` gets a draft with the same ending. The file appears only when it is whole.
void publish_file(const std::filesystem::path& out,
                  const std::function<void(const std::filesystem::path&)>& write);

}  // namespace limber::io
