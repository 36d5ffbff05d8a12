#include "vision/recordings/csv_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "vision/recordings/files.hpp"
#include "vision/recordings/text.hpp"

namespace limber {
namespace {

constexpr std::size_t max_table_mib = 32;
constexpr std::size_t max_title_lines = 50;
constexpr std::size_t max_columns = 1000;

/// "# X (m)" is "x". Any other unit stays in the name, so that millimetres never pass for metres.
std::string column_name(std::string_view cell) {
  std::string name = lower_case(cell);
  std::erase_if(name, [](char letter) { return letter == ' ' || letter == '#'; });
  for (const std::string_view unit : {"(m)", "[m]", "_m", "(px)", "[px]", "_px", "(s)", "[s]", "_s"}) {
    if (name.ends_with(unit)) {
      name.resize(name.size() - unit.size());
    }
  }
  return name;
}

/// A row under the header may give the units. Only limber's own pass unremarked.
bool is_unit(const std::string& cell) {
  constexpr std::array units{"", "-", "m", "(m)", "[m]", "px", "(px)", "[px]", "s", "(s)", "[s]"};
  return std::ranges::find(units, cell) != units.end();
}

}  // namespace

CsvReader::CsvReader(std::filesystem::path file, std::initializer_list<Columns> layouts)
    : file_(std::move(file)), content_(read_text(file_, max_table_mib)) {
  if (std::ranges::any_of(std::string_view(",;\t| "),
                          [&](char mark) { return find_header(mark, layouts); })) {
    return;
  }
  std::vector<std::string> headers;
  for (const Columns& columns : layouts) {
    headers.push_back(fmt::format("\"{}\"", fmt::join(columns, ",")));
  }
  reject(file_, fmt::format("has no header with the columns {}. Add one above the rows; positions are in "
                            "metres.",
                            fmt::join(headers, " or ")));
}

bool CsvReader::has(Columns columns) const {
  return std::ranges::all_of(columns,
                             [&](std::string_view name) { return std::ranges::count(header_, name); });
}

bool CsvReader::gives(std::string_view column) const {
  return has({column}) && !cells_.at(std::ranges::find(header_, column) - header_.begin()).empty();
}

double CsvReader::stated_version() const {
  const std::vector<std::string_view> words =
      split(std::string_view(content_).substr(0, content_.find('\n')), "#\" :,;\t");
  return words.size() == 2 && words[0] == "format_version" ? parse_number(words[1]).value_or(0) : 0;
}

bool CsvReader::next_row() {
  while (position_ < content_.size()) {
    skip_blanks();
    const bool is_comment = content_[position_] == '#';
    read_cells();
    if (is_comment || std::ranges::all_of(cells_, is_unit) || cells_as_names() == header_) {
      continue;
    }
    if (cells_.size() > header_.size()) {
      reject_row(
          fmt::format("{} cells stand under {} column names. If the numbers have decimal commas, put "
                      "semicolons between the cells.",
                      cells_.size(), header_.size()));
    }
    cells_.resize(header_.size());
    return true;
  }
  return false;
}

const std::string& CsvReader::text(std::string_view column) const {
  if (std::ranges::count(header_, column) > 1) {
    reject(file_, fmt::format("has two columns named {}. Remove or rename one.", column));
  }
  const std::string& cell = cells_.at(std::ranges::find(header_, column) - header_.begin());
  if (cell.empty()) {
    reject_row(fmt::format("there is no value for {}. Fill it in, or remove the row.", column));
  }
  return cell;
}

double CsvReader::number(std::string_view column) const {
  const std::optional<double> value = parse_number(text(column));
  if (!value) {
    reject_row(fmt::format("{} is \"{:.40}\". Write a plain number such as 0.25, or remove the row.", column,
                           text(column)));
  }
  return *value;
}

std::size_t CsvReader::index(std::string_view column) const {
  const std::string& cell = text(column);
  const double value = number(column);
  const bool may_be_thousands = value > 0 && cell.size() > 4 && cell.find_last_of(".,") == cell.size() - 4;
  if (value < 0 || value > 1e15 || value != std::floor(value) || may_be_thousands) {
    reject_row(
        fmt::format("{} is \"{:.40}\". Write a whole number from 0, with digits alone.", column, cell));
  }
  return static_cast<std::size_t>(value);
}

void CsvReader::reject_row(std::string_view problem) const {
  reject(file_, fmt::format("line {}: {}", line_, problem));
}

bool CsvReader::find_header(char delimiter, std::initializer_list<Columns> layouts) {
  delimiter_ = delimiter;
  position_ = 0;
  line_ = 0;
  while (position_ < content_.size() && line_ < max_title_lines) {
    read_cells();
    header_ = cells_as_names();
    if (std::ranges::any_of(layouts, [&](Columns columns) { return has(columns); })) {
      return true;
    }
  }
  return false;
}

/// Reads one row, less the empty cells at its end.
void CsvReader::read_cells() {
  const std::string cell_ends{delimiter_, '\n'};
  cells_.clear();
  ++line_;
  for (bool more = true; more;) {
    if (cells_.size() == max_columns) {
      reject_row(
          fmt::format("the limit is {} columns. Remove those that limber does not read.", max_columns));
    }
    skip_blanks();
    std::string cell = read_quoted();
    const std::size_t end = std::min(content_.find_first_of(cell_ends, position_), content_.size());
    cell.append(content_, position_, end - position_);
    cells_.emplace_back(trimmed(cell));
    more = content_[end] == delimiter_;
    position_ = std::min(end + 1, content_.size());
  }
  while (!cells_.empty() && cells_.back().empty()) {
    cells_.pop_back();
  }
}

/// The quoted text that starts here, if any does. A quote that is never closed is an ordinary character.
std::string CsvReader::read_quoted() {
  std::string text;
  for (bool first = true; content_[position_] == '"'; first = false) {
    const std::size_t close = content_.find('"', position_ + 1);
    if (close == std::string::npos) {
      break;
    }
    const std::size_t start = first ? position_ + 1 : position_;  // Of two quotes in a row, one is text.
    text.append(content_, start, close - start);
    position_ = close + 1;
  }
  line_ += std::ranges::count(text, '\n');
  return text;
}

void CsvReader::skip_blanks() {
  position_ = std::min(content_.find_first_not_of(' ', position_), content_.size());
}

std::vector<std::string> CsvReader::cells_as_names() const {
  std::vector<std::string> names(cells_.size());
  std::ranges::transform(cells_, names.begin(), column_name);
  if (delimiter_ == ' ') {
    std::erase(names, "");  // The lone "#" with which NumPy starts a header is no column.
  }
  return names;
}

}  // namespace limber
