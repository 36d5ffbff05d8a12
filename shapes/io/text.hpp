#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace limber::mesh_io {

constexpr bool is_line_end(char letter) {
  return letter == '\n' || letter == '\r';
}

/// White space, with the Ctrl-Z that some Windows tools put at the end of a file.
constexpr bool is_space(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\x1a' || is_line_end(letter);
}

/// Compares without regard to letter case.
bool same_word(std::string_view a, std::string_view b);

/// The number that all of `word` spells, with a decimal point or a decimal comma.
std::optional<double> parse_number(std::string_view word);

/// A piece of a file in quotes, made short and printable for a message.
std::string quote(std::string_view word);

}  // namespace limber::mesh_io
