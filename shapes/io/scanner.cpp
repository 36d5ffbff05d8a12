#include "shapes/io/scanner.hpp"

#include <fmt/core.h>

#include "shapes/io/checks.hpp"
#include "shapes/io/text.hpp"

namespace limber::mesh_io {

std::string_view Scanner::word() {
  std::string_view found = word_on_line();
  while (found.empty() && !at_end()) {
    skip_line();
    found = word_on_line();
  }
  return found;
}

std::string_view Scanner::word_on_line() {
  while (!at_end() && !is_line_end(bytes_[position_])) {
    if (at_continuation()) {
      skip_line();
    } else if (is_space(bytes_[position_])) {
      ++position_;
    } else {
      break;
    }
  }
  const std::size_t start = position_;
  while (!at_end() && !is_space(bytes_[position_]) && bytes_[position_] != '#' && !at_continuation()) {
    ++position_;
  }
  return bytes_.substr(start, position_ - start);
}

void Scanner::skip_line() {
  while (!at_end() && !is_line_end(bytes_[position_])) {
    ++position_;
  }
  if (!at_end()) {
    position_ += bytes_.substr(position_).starts_with("\r\n") ? 2 : 1;
  }
}

void Scanner::expect(std::string_view keyword) {
  if (const std::string_view found = word(); !same_word(found, keyword)) {
    reject_word(found, quote(keyword));
  }
}

double Scanner::to_number(std::string_view word) const {
  const std::optional<double> value = parse_number(word);
  if (!value) {
    reject_word(word, "a number");
  }
  return *value;
}

std::size_t Scanner::count(std::size_t limit, std::string_view what) {
  return checked_count(to_number(word_on_line()), limit, what);
}

double Scanner::scalar(ScalarType type, Encoding encoding) {
  return encoding == Encoding::text ? to_number(word()) : decode_scalar(bytes(type.size), type, encoding);
}

std::vector<double> Scanner::scalars(std::size_t count, ScalarType type, Encoding encoding) {
  // Nothing is reserved: memory follows what the file holds, not what it claims.
  std::vector<double> values;
  while (values.size() < count) {
    values.push_back(scalar(type, encoding));
  }
  return values;
}

std::string_view Scanner::bytes(std::size_t count) {
  if (count > bytes_.size() - position_) {
    reject("the binary data end too soon");
  }
  position_ += count;
  return bytes_.substr(position_ - count, count);
}

void Scanner::reject_word(std::string_view found, std::string_view expected) const {
  if (found.empty() && at_end()) {
    reject(fmt::format("the data end where {} should follow", expected));
  }
  reject(fmt::format("line {} has {} where {} should be", line_number(),
                     found.empty() ? "nothing" : quote(found), expected),
         "Correct that line, or export the file again");
}

bool Scanner::at_continuation() const {
  return bytes_[position_] == '\\' && position_ + 1 < bytes_.size() && is_line_end(bytes_[position_ + 1]);
}

std::size_t Scanner::line_number() const {
  std::size_t line = 0;
  for (Scanner lines(bytes_); lines.position_ < position_; lines.skip_line()) {
    ++line;
  }
  return line;
}

}  // namespace limber::mesh_io
