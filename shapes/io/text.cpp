#include "shapes/io/text.hpp"

#include <algorithm>
#include <charconv>

namespace limber::mesh_io {
namespace {

char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_case, lower_case);
}

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) {
    word.remove_prefix(1);
  }
  // Exporters that print in the user's locale write decimal commas. None groups thousands.
  std::string with_point;
  if (const std::size_t comma = word.find(','); comma != std::string_view::npos) {
    with_point = word;
    with_point[comma] = '.';
    word = with_point;
  }
  double value = 0;
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

std::string quote(std::string_view word) {
  constexpr std::size_t longest = 32;
  std::string text = "\"";
  for (const char letter : word.substr(0, longest)) {
    text.push_back(letter >= ' ' && letter <= '~' ? letter : '?');
  }
  return text + (word.size() > longest ? "...\"" : "\"");
}

}  // namespace limber::mesh_io
