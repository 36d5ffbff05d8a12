#pragma once

#include "core/archive.hpp"

namespace limber::tracking {

/// The layout is in docs/files.md.
[[nodiscard]] std::string encode_state(const NamedBlocks& blocks);

/// Throws InputError if the bytes are no state, are cut off or damaged, or are of a newer format.
[[nodiscard]] NamedBlocks decode_state(std::string_view state);

}  // namespace limber::tracking
