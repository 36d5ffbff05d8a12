#pragma once

#include "io/folders/file_list.hpp"

namespace limber::io {

/// The files that the summary of a result implies, for one that has no list of them: that of limber 0.1.0, or
/// a copy without its hidden files. Not all of them need be there.
[[nodiscard]] FileNames files_of_unlisted_result(const std::filesystem::path& folder);

}  // namespace limber::io
