#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace limber::recordings {

/// A text file as UTF-8 with "\n" line ends and no byte order mark: see `decode_text`.
/// Throws InputError like `read_bytes`, and if the file is not text.
[[nodiscard]] std::string read_text(const std::filesystem::path& file, std::size_t limit_mib);

/// A finite number with a decimal point or comma, or nothing if `text` is anything else.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// Whether a cell is blank, or has what programs write for a number that they lack.
[[nodiscard]] bool is_missing_value(std::string_view cell);

/// The rows of a matrix or a table without a header, however its cells are parted. Rows with anything but
/// numbers, such as titles and comments, are left out. A missing value is NaN.
[[nodiscard]] std::vector<std::vector<double>> rows_of_numbers(std::string_view text);

/// The parts of `text` between any of `marks`, less the empty ones.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, std::string_view marks);

/// The last number in a file's name, such as 42 in "cell3_042.png".
[[nodiscard]] std::optional<std::size_t> number_in(const std::filesystem::path& name);

[[nodiscard]] bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
[[nodiscard]] std::string replaced(std::string_view text, std::string_view old_part,
                                   std::string_view new_part);
[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);

/// Bytes from a binary file, with "?" for each that a terminal might not show as it is.
[[nodiscard]] std::string printable(std::string_view bytes);

/// The order in which a person sorts names: "frame2" comes before "frame10".
[[nodiscard]] bool naturally_less(std::string_view left, std::string_view right);

}  // namespace limber::recordings
