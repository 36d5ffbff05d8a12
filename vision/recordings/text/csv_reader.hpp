#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace limber::recordings {

/// Reads a table row by row, as spreadsheets and people save it: with commas, semicolons, tabs, bars or
/// blanks between the cells, columns in any order and letter case, and titles above the header.
/// A column's unit follows its name, as in "x (mm)" or "time_ms", or stands in a row below the header.
/// `t`, `stamp` and `timestamp` stand in for `time`. A column without a name is `unnamed`.
/// Every failure is an InputError that names the file and the line.
class CsvReader {
 public:
  using Columns = std::initializer_list<std::string_view>;
  static constexpr std::string_view unnamed = "(unnamed)";

  /// The header is the first row that has all columns of any one of `layouts`.
  CsvReader(std::filesystem::path file, std::initializer_list<Columns> layouts);

  [[nodiscard]] bool has(Columns columns) const;

  /// Whether this row has a value in a column that the table need not have.
  [[nodiscard]] bool gives(std::string_view column) const;
  /// The same for all of these.
  [[nodiscard]] bool gives(Columns columns) const;
  /// The names in the header, less these.
  [[nodiscard]] std::vector<std::string> columns_other_than(Columns known) const;
  /// The value of "# KEY: VALUE" in the first line, where several are parted by commas. Empty if there is
  /// none.
  [[nodiscard]] std::string_view remark(std::string_view key) const;

  /// Moves to the next row that is not blank, a `#` comment, units or the header again. False at the end.
  bool next_row();

  [[nodiscard]] const std::string& text(std::string_view column) const;  ///< Never empty.
  /// Finite, and as it stands: the column must have no unit that would scale it.
  [[nodiscard]] double number(std::string_view column) const;
  [[nodiscard]] double metres(std::string_view column) const;      ///< From the column's unit, if it has one.
  [[nodiscard]] double time_s() const;                             ///< Likewise, of the column `time`.
  [[nodiscard]] std::size_t index(std::string_view column) const;  ///< A whole number from 0.
  [[nodiscard]] bool is_true(std::string_view column) const;       ///< 1, true or yes; or 0, false or no.

  [[noreturn]] void reject_row(std::string_view problem) const;

 private:
  bool find_header(char delimiter, std::initializer_list<Columns> layouts);
  [[nodiscard]] std::size_t place_of(std::string_view column) const;
  [[nodiscard]] double as_written(std::string_view column) const;
  [[noreturn]] void reject_unit(std::string_view column, std::string_view wanted) const;
  [[nodiscard]] bool is_at_comment() const;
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
  std::vector<std::string> units_;  ///< One for each column, empty where none is stated.
  std::vector<std::string> cells_;
  bool has_bare_numbers_ = false;  ///< Whether any row starts with a digit.
};

}  // namespace limber::recordings
