#include "vision/recordings/text/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/decode.hpp"
#include "vision/recordings/files.hpp"

namespace limber::recordings {
namespace {

constexpr std::string_view digits = "0123456789";

/// Takes a run of digits, less its leading zeros, off the front of `text`.
std::string_view take_digits(std::string_view& text) {
  std::string_view run = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(run.size());
  run.remove_prefix(std::min(run.find_first_not_of('0'), run.size()));
  return run;
}

bool starts_with_digit(std::string_view text) {
  return !text.empty() && digits.find(text.front()) != std::string_view::npos;
}

/// A row with blanks between its cells, and no comma but decimal ones.
std::string with_plain_cells(std::string_view line) {
  std::string row(line);
  bool is_quoted = false;
  for (char& letter : row) {
    is_quoted = is_quoted != (letter == '"');
    letter = is_quoted && letter == ',' ? '.' : letter;
  }
  const auto parts_cells = [](std::string_view cell) {
    return std::ranges::count(cell, ',') > 1 || cell.ends_with(',') || cell.starts_with(',');
  };
  const std::string_view marks =
      std::ranges::any_of(split(row, " \t;|"), parts_cells) ? ",;|\t\"[]()" : ";|\t\"[]()";
  std::ranges::replace_if(
      row, [&](char letter) { return marks.find(letter) != std::string_view::npos; }, ' ');
  return row;
}

}  // namespace

std::string read_text(const std::filesystem::path& file, std::size_t limit_mib) {
  std::string text = decode_text(read_bytes(file, limit_mib));
  if (text.find('\0') != std::string::npos) {
    reject(file, "this is not a text file. Save it as plain text in UTF-8.");
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> plain_forms{{
      {"\r\r\n", "\n"},
      {"\r\n", "\n"},
      {"\r", "\n"},
      {"\u00A0", " "},  // no-break space
      {"\u2212", "-"},  // typeset minus
  }};
  for (const auto& [form, plain] : plain_forms) {
    text = replaced(text, form, plain);
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  std::string number(text.substr(text.starts_with('+') ? 1 : 0));
  // Of two different marks the first groups thousands: 1,234.5 and 1.234,5.
  const std::size_t point = number.rfind('.');
  const std::size_t comma = number.rfind(',');
  if (std::max(point, comma) != std::string::npos && std::max(point, comma) - std::min(point, comma) == 4) {
    std::erase(number, point < comma ? '.' : ',');
  }
  std::ranges::replace(number, ',', '.');
  double value = 0;
  const char* const end = number.data() + number.size();
  const auto [stop, error] = std::from_chars(number.data(), end, value);
  return error == std::errc() && stop == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool is_missing_value(std::string_view cell) {
  constexpr std::array words{"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "inf", "-inf"};
  return std::ranges::find(words, lower_case(trimmed(cell))) != words.end();
}

std::vector<std::vector<double>> rows_of_numbers(std::string_view text) {
  std::vector<std::vector<double>> rows;
  for (const std::string_view line : split(text, "\n")) {
    const std::string cells = with_plain_cells(trimmed(line.substr(0, line.find('#'))));
    const std::vector<std::string_view> words = split(cells, " ");
    std::vector<double> row;
    for (const std::string_view cell : words) {
      if (const std::optional<double> value = parse_number(cell); value || is_missing_value(cell)) {
        row.push_back(value.value_or(std::nan("")));
      }
    }
    if (!row.empty() && row.size() == words.size()) {
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

std::vector<std::string_view> split(std::string_view text, std::string_view marks) {
  std::vector<std::string_view> parts;
  for (std::size_t start = text.find_first_not_of(marks); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(marks, start);
    parts.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(marks, end);
  }
  return parts;
}

std::optional<std::size_t> number_in(const std::filesystem::path& name) {
  constexpr std::size_t most_digits = 19;
  const std::string stem = name.stem().string();
  const std::size_t end = stem.find_last_of(digits) + 1;
  const std::size_t begin = end == 0 ? 0 : stem.find_last_not_of(digits, end - 1) + 1;
  return end == 0 || end - begin > most_digits ? std::nullopt
                                               : std::optional(std::stoull(stem.substr(begin)));
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string replaced(std::string_view text, std::string_view old_part, std::string_view new_part) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t at = text.find(old_part); at != std::string_view::npos; at = text.find(old_part)) {
    result.append(text.substr(0, at)).append(new_part);
    text.remove_prefix(at + old_part.size());
  }
  result.append(text);
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\n\x1A";  // DOS ends a file with 1A.
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return result;
}

std::string printable(std::string_view bytes) {
  std::string text(bytes);
  std::ranges::replace_if(
      text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text;
}

bool naturally_less(std::string_view left, std::string_view right) {
  const bool less_as_text = left < right;
  while (!left.empty() && !right.empty()) {
    if (starts_with_digit(left) && starts_with_digit(right)) {
      const std::string_view left_run = take_digits(left);
      const std::string_view right_run = take_digits(right);
      if (left_run != right_run) {
        return std::pair(left_run.size(), left_run) < std::pair(right_run.size(), right_run);
      }

    } else if (left.front() != right.front()) {
      return left < right;
    } else {
      left.remove_prefix(1);
      right.remove_prefix(1);
    }
  }
  return left == right ? less_as_text : left.empty();
}

}  // namespace limber::recordings
