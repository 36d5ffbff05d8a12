#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace limber {

/// A text file as UTF-8 with "\n" line ends and no byte order mark, whether it was saved as UTF-8, UTF-16 or
/// Latin-1. Throws InputError like `read_bytes`, and if the file is not text.
[[nodiscard]] std::string read_text(const std::filesystem::path& file, std::size_t limit_mib);

/// A finite number with a decimal point or comma, or nothing if `text` is anything else.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

[[nodiscard]] std::string replaced(std::string_view text, std::string_view old_part,
                                   std::string_view new_part);
[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);

/// The order in which a person sorts names: "frame2" comes before "frame10".
[[nodiscard]] bool naturally_less(std::string_view left, std::string_view right);

}  // namespace limber
