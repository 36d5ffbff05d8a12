#include "vision/recordings/text/csv_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <regex>
#include <utility>

#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"
#include "vision/recordings/text/units.hpp"

namespace limber::recordings {
namespace {

constexpr std::size_t max_table_mib = 32;
constexpr std::size_t max_title_lines = 50;
constexpr std::size_t max_columns = 1000;

bool is_unit(std::string_view word) {
  return metres_per(word) || seconds_per(word) || word == "px" || word == "pixel" || word == "pixels" ||
         word == "n";
}

/// In lower case, with nothing that only sets it off.
std::string bare(std::string_view cell) {
  std::string text = lower_case(cell);
  std::erase_if(text,
                [](char letter) { return std::string_view(" #%)]").find(letter) != std::string_view::npos; });
  return text;
}

/// "# X (mm)" is "x" in "mm". What is no unit stays in the name.
std::pair<std::string, std::string> name_and_unit(std::string_view cell) {
  const std::string text = bare(cell);
  const std::size_t mark = text.find_last_of("([_/");
  if (mark == std::string::npos || !is_unit(text.substr(mark + 1))) {
    return {text, ""};
  }
  return {text.substr(0, mark), text.substr(mark + 1)};
}

/// limber's name for a column as loggers, ROS and EuRoC name it.
std::string usual_name(const std::string& name) {
  constexpr std::size_t longest = 60;
  static const std::array<std::pair<std::regex, const char*>, 4> forms{{
      {std::regex(R"((?:.*[._/])?(?:q|q_rs|quat|quaternion|orientation|rotation)[._/]?([xyzw])\[?)"), "q$1"},
      {std::regex(R"((?:p|t|p_rs_r|(?:.*[._/])?(?:pos|position|translation))[._/]?([xyz]))"), "$1"},
      {std::regex("timestamp|stamp|t"), "time"},
      {std::regex("(?:is_)?(?:valid|tracked)"), "visible"},
  }};
  for (const auto& [form, usual] : forms) {
    if (std::smatch parts; name.size() <= longest && std::regex_match(name, parts, form)) {
      return parts.format(usual);
    }
  }
  return name;
}

/// For a row of units: empty for a cell that states none, and nothing for one that holds something else.
std::optional<std::string> unit_in(const std::string& cell) {
  const std::string text = bare(cell.substr(cell.find_first_of("([") == 0 ? 1 : 0));
  return text.empty() || text == "-" ? std::optional<std::string>("")
         : is_unit(text)             ? std::optional(text)
                                     : std::optional<std::string>();
}

/// Such as "#REF!", "#NAME?" or "#N/A", which start as comments do.
bool is_spreadsheet_error(const std::string& cell) {
  constexpr std::size_t longest = 16;
  static const std::regex form("#[A-Z][A-Z/0]*[!?]|#N/?[ADV]");
  return cell.size() <= longest && std::regex_match(cell, form);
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
  reject(file_, fmt::format("has no header with the columns {}. Add one above the rows.",
                            fmt::join(headers, " or ")));
}

bool CsvReader::has(Columns columns) const {
  return std::ranges::all_of(columns,
                             [&](std::string_view name) { return std::ranges::count(header_, name); });
}

bool CsvReader::gives(std::string_view column) const {
  return has({column}) && !is_missing_value(cells_.at(place_of(column)));
}

bool CsvReader::gives(Columns columns) const {
  return std::ranges::all_of(columns, [&](std::string_view column) { return gives(column); });
}

std::vector<std::string> CsvReader::columns_other_than(Columns known) const {
  std::vector<std::string> others = header_;
  std::erase_if(others, [&](const std::string& name) {
    return name == unnamed || std::ranges::count(known, name) > 0;
  });
  return others;
}

std::string_view CsvReader::remark(std::string_view key) const {
  const std::vector<std::string_view> words =
      split(std::string_view(content_).substr(0, content_.find('\n')), "#\" :,;\t");
  const auto found = std::ranges::find(words, key);
  return words.end() - found >= 2 ? found[1] : std::string_view();
}

/// "#1" is an id, unless the other ids show it to be row 1, commented out.
bool CsvReader::is_at_comment() const {
  const bool is_id = header_.front() == "id" && !has_bare_numbers_ && position_ + 1 < content_.size() &&
                     std::isdigit(static_cast<unsigned char>(content_[position_ + 1])) != 0;
  return content_[position_] == '#' && !is_id;
}

bool CsvReader::next_row() {
  while (position_ < content_.size()) {
    skip_blanks();
    const bool is_comment = is_at_comment();
    read_cells();
    if (is_comment && cells_.size() > 1 && is_spreadsheet_error(cells_.front())) {
      reject_row(
          fmt::format("{} is a spreadsheet's error. Mend the cell, or remove the row.", cells_.front()));
    }
    // Only a row without numbers can repeat the header, and naming cells is slow.
    if (is_comment || (std::ranges::none_of(
                           cells_, [](const std::string& cell) { return parse_number(cell).has_value(); }) &&
                       cells_as_names() == header_)) {
      continue;
    }
    if (std::ranges::all_of(cells_, [](const std::string& cell) { return unit_in(cell).has_value(); })) {
      for (std::size_t place = 0; place < std::min(cells_.size(), units_.size()); ++place) {
        units_[place] = units_[place].empty() ? unit_in(cells_[place]).value() : units_[place];
      }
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

std::size_t CsvReader::place_of(std::string_view column) const {
  if (std::ranges::count(header_, column) > 1) {
    reject(file_, fmt::format("has two columns named {}. Remove or rename one.", column));
  }
  return std::ranges::find(header_, column) - header_.begin();
}

const std::string& CsvReader::text(std::string_view column) const {
  const std::string& cell = cells_.at(place_of(column));
  if (cell.empty()) {
    reject_row(fmt::format("there is no value for {}. Fill it in, or remove the row.", column));
  }
  return cell;
}

double CsvReader::as_written(std::string_view column) const {
  const std::optional<double> value = parse_number(text(column));
  if (!value) {
    reject_row(fmt::format("{} is \"{:.40}\". Write a plain number such as 0.25, or remove the row.", column,
                           text(column)));
  }
  return *value;
}

void CsvReader::reject_unit(std::string_view column, std::string_view wanted) const {
  reject(file_, fmt::format("has {} in {}. Give it in {}.", column, units_.at(place_of(column)), wanted));
}

double CsvReader::number(std::string_view column) const {
  const std::string& unit = units_.at(place_of(column));
  if (metres_per(unit).value_or(1) != 1 || seconds_per(unit).value_or(1) != 1) {
    reject_unit(column, "pixels or SI units, whichever it counts");
  }
  return as_written(column);
}

double CsvReader::metres(std::string_view column) const {
  const std::string& unit = units_.at(place_of(column));
  if (!unit.empty() && !metres_per(unit)) {
    reject_unit(column, "m, cm or mm");
  }
  return as_written(column) * metres_per(unit).value_or(1);
}

double CsvReader::time_s() const {
  const std::string& unit = units_.at(place_of("time"));
  if (!unit.empty() && !seconds_per(unit)) {
    reject_unit("time", "s, ms, min or h");
  }
  return unit.empty() ? stamp_in_seconds(as_written("time")) : as_written("time") * seconds_per(unit).value();
}

bool CsvReader::is_true(std::string_view column) const {
  const std::string word = lower_case(text(column));
  const bool is_yes = word == "true" || word == "yes" || parse_number(word) == 1;
  if (!is_yes && word != "false" && word != "no" && parse_number(word) != 0) {
    reject_row(fmt::format("{} is \"{:.40}\". Write 1 or 0, or true or false.", column, word));
  }
  return is_yes;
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
      units_.resize(header_.size());
      std::transform(cells_.end() - std::ssize(header_), cells_.end(), units_.begin(),
                     [](const std::string& cell) { return name_and_unit(cell).second; });
      const auto starts_number = [](char before, char first) {
        return before == '\n' && first >= '0' && first <= '9';
      };
      has_bare_numbers_ = std::ranges::adjacent_find(content_, starts_number) != content_.end();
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
  std::ranges::transform(cells_, names.begin(),
                         [](const std::string& cell) { return name_and_unit(cell).first; });
  if (delimiter_ == ' ') {
    std::erase(names, "");  // The lone "#" with which NumPy starts a header is no column.
  }
  std::ranges::replace(names, "", unnamed);
  for (std::string& name : names) {
    const std::string usual = usual_name(name);
    name = std::ranges::count(names, usual) == 0 ? usual : name;
  }
  return names;
}

}  // namespace limber::recordings
