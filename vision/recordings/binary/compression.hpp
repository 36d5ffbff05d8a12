#pragma once

#include <cstdint>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>

namespace limber::recordings {

inline constexpr std::string_view zstd_signature = "\x28\xB5\x2F\xFD";

/// Unpacks "bz2", "lz4" or "zstd", and passes "none" and "" through. Of data that is cut off it gives what
/// is there. Throws Malformed for damage, another method, or more than `max_block_bytes`.
[[nodiscard]] std::string unpacked(std::string_view method, std::string packed);

[[nodiscard]] std::string zstd_packed(std::string_view bytes);

[[nodiscard]] std::uint32_t crc32_of(std::string_view bytes);

/// Unpacks a zstd file of any size, as far as it goes, or until `out` fails.
void unpack_zstd_file(const std::filesystem::path& file, std::ostream& out);

}  // namespace limber::recordings
