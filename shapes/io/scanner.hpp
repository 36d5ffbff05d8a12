#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "shapes/io/scalars.hpp"

namespace limber::mesh_io {

/// A cursor in a file of words, binary numbers or both. It rejects the file rather than pass its end.
///
/// In text, `#` starts a comment and a backslash at the end of a line joins it to the next.
class Scanner {
 public:
  explicit Scanner(std::string_view bytes) : bytes_(bytes) {}

  /// The next word, or nothing at the end of the file.
  std::string_view word();
  /// The next word, or nothing at the end of the line.
  std::string_view word_on_line();
  /// Moves to the start of the next line.
  void skip_line();
  /// Reads the next word, which must be `keyword`.
  void expect(std::string_view keyword);

  /// The value of a word that was just read.
  double to_number(std::string_view word) const;
  /// Reads, from this line, the number of `what`.
  std::size_t count(std::size_t limit, std::string_view what);

  double scalar(ScalarType type, Encoding encoding);
  std::vector<double> scalars(std::size_t count, ScalarType type, Encoding encoding);
  std::string_view bytes(std::size_t count);

  /// Rejects the file because the word just read, `found`, is not what was `expected`.
  [[noreturn]] void reject_word(std::string_view found, std::string_view expected) const;

 private:
  bool at_end() const { return position_ == bytes_.size(); }
  bool at_continuation() const;
  std::size_t line_number() const;

  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace limber::mesh_io
