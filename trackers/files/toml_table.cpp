#include "trackers/files/toml_table.hpp"

#include <fmt/ranges.h>

#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::tracking {
namespace {

constexpr std::size_t max_toml_mib = 1;

std::string plain_key(std::string_view key) {
  return recordings::replaced(recordings::lower_case(key), "-", "_");
}

std::optional<double> number_in_node(const toml::node& node) {
  const std::optional<double> number = node.is_string()   ? recordings::parse_number(node.as_string()->get())
                                       : node.is_number() ? node.value<double>()
                                                          : std::nullopt;
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace

toml::table read_toml(const std::filesystem::path& file) {
  try {
    return toml::parse(recordings::read_text(file, max_toml_mib));
  } catch (const toml::parse_error& error) {
    recordings::reject(
        file, fmt::format(
                  "line {} is not valid TOML ({}). Write each value as in object = \"rope\" or fps = 29.97.",
                  error.source().begin.line, error.description()));
  }
}

const toml::node* TomlTable::find(std::string_view key) {
  asked_.emplace(key);
  for (const auto& [name, value] : *table_) {
    if (plain_key(name.str()) == key) {
      return &value;
    }
  }
  return nullptr;
}

void TomlTable::refuse(std::string_view key, std::string_view problem) const {
  auto line = table_->source().begin.line;
  for (const auto& [name, value] : *table_) {
    line = plain_key(name.str()) == key ? name.source().begin.line : line;
  }
  recordings::reject(file_, fmt::format("line {}: {:.40} {}", line, key, problem));
}

const toml::node& TomlTable::needed(std::string_view key) {
  const toml::node* const node = find(key);
  if (node == nullptr) {
    refuse(key, "is missing from the table that starts here. Add it.");
  }
  return *node;
}

bool TomlTable::has_table(std::string_view key) {
  return has(key) && needed(key).is_table();
}

double TomlTable::number(std::string_view key, std::optional<double> fallback) {
  const std::optional<double> number = fallback && !has(key) ? fallback : number_in_node(needed(key));
  if (!number) {
    refuse(key, "is not a finite number. Write one, in SI units and with no unit after it.");
  }
  return *number;
}

int TomlTable::whole_number(std::string_view key, int least, int most, std::optional<int> fallback) {
  const double value = number(key, fallback);
  if (value != std::floor(value) || value < least || value > most) {
    refuse(key, fmt::format("is {:g}. Give a whole number from {} to {}.", value, least, most));
  }
  return static_cast<int>(value);
}

bool TomlTable::flag(std::string_view key, bool fallback) {
  if (has(key) && !needed(key).is_boolean()) {
    refuse(key, "is neither true nor false. Write one of those, without quotes.");
  }
  return has(key) ? needed(key).value_or(fallback) : fallback;
}

std::string TomlTable::word(std::string_view key) {
  if (has(key) && !needed(key).is_string()) {
    refuse(key, "is not a name. Put one in quotes.");
  }
  return has(key) ? recordings::lower_case(recordings::trimmed(needed(key).as_string()->get())) : "";
}

std::filesystem::path TomlTable::path(std::string_view key) {
  if (word(key).empty()) {
    refuse(key, "names no file. Put its path in quotes.");
  }
  return file_.parent_path() / recordings::replaced(needed(key).as_string()->get(), "\\", "/");
}

Eigen::VectorXd TomlTable::numbers_in(const toml::node& list, std::string_view key, int count) const {
  Eigen::VectorXd values = Eigen::VectorXd::Constant(count, NAN);
  for (int i = 0; list.is_array() && std::ssize(*list.as_array()) == count && i < count; ++i) {
    values[i] = number_in_node((*list.as_array())[i]).value_or(NAN);
  }
  if (!values.allFinite()) {
    refuse(key,
           fmt::format(
               "needs {} finite numbers in square brackets. Part them by commas, and use decimal points.",
               count));
  }
  return values;
}

Eigen::VectorXd TomlTable::numbers(std::string_view key, int count) {
  return numbers_in(needed(key), key, count);
}

Eigen::MatrixXd TomlTable::lists(std::string_view key, int count) {
  const toml::array* const list = needed(key).as_array();
  if (list == nullptr || list->empty() || !list->front().is_array()) {
    refuse(key, fmt::format("is not a list of lists. Write it as [[...], [...]], with {} numbers in each.",
                            count));
  }
  Eigen::MatrixXd columns(count, list->size());
  for (int i = 0; i < columns.cols(); ++i) {
    columns.col(i) = numbers_in((*list)[i], key, count);
  }
  return columns;
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) {
  std::vector<TomlTable> tables;
  const auto add = [&](const toml::node& node) {
    if (!node.is_table()) {
      refuse(key, fmt::format("is not a table. Start it with [[{}]] on a line of its own.", key));
    }
    tables.emplace_back(*node.as_table(), file_);
  };
  if (has(key) && needed(key).is_array()) {
    std::for_each(needed(key).as_array()->begin(), needed(key).as_array()->end(), add);
  } else if (has(key)) {
    add(needed(key));
  }
  return tables;
}

void TomlTable::finish() const {
  for (const auto& [name, value] : *table_) {
    if (const std::string key = plain_key(name.str()); !asked_.contains(key)) {
      refuse(key, fmt::format("means nothing here. Choose from: {}.", fmt::join(asked_, ", ")));
    }
  }
}

}  // namespace limber::tracking
