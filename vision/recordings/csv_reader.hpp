#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace limber {

/// Reads a table row by row, as spreadsheets and people save it: with commas, semicolons, tabs, bars or
/// blanks between the cells, columns in any order and letter case, and titles above the header.
/// Every failure is an InputError that names the file and the line.
class CsvReader {
 public:
  using Columns = std::initializer_list<std::string_view>;

  /// The header is the first row that has all columns of any one of `layouts`.
  CsvReader(std::filesystem::path file, std::initializer_list<Columns> layouts);

  [[nodiscard]] bool has(Columns columns) const;

  /// Whether this row has a value in a column that the table need not have.
  [[nodiscard]] bool gives(std::string_view column) const;

  /// The N of a line "# format_version: N" above the header, or 0.
  [[nodiscard]] double stated_version() const;

  /// Moves to the next row that is not blank, a `#` comment, units or the header again. False at the end.
  bool next_row();

  [[nodiscard]] const std::string& text(std::string_view column) const;  ///< Never empty.
  [[nodiscard]] double number(std::string_view column) const;            ///< Always finite.
  [[nodiscard]] std::size_t index(std::string_view column) const;        ///< A whole number from 0.

  [[noreturn]] void reject_row(std::string_view problem) const;

 private:
  bool find_header(char delimiter, std::initializer_list<Columns> layouts);
  void read_cells();
  std::string read_quoted();
  void skip_blanks();
  [[nodiscard]] std::vector<std::string> cells_as_names() const;

  std::filesystem::path file_;
  std::string content_;
  std::size_t position_ = 0;
  std::size_t line_ = 0;
  char delimiter_ = ',';
  std::vector<std::string> header_;
  std::vector<std::string> cells_;
};

}  // namespace limber
