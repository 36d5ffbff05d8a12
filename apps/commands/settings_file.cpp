#include <fmt/ranges.h>

#include <limber/vision/cameras.hpp>
#include <set>

#include "apps/commands/options.hpp"
#include "trackers/files/toml_table.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

namespace fs = std::filesystem;

constexpr int settings_format_version = 1;

/// As it would be typed. A list of numbers is one value, such as a box.
std::string as_typed(const toml::node& value) {
  if (const toml::array* const list = value.as_array()) {
    std::vector<std::string> parts(list->size());
    std::transform(list->begin(), list->end(), parts.begin(), as_typed);
    return fmt::format("{}", fmt::join(parts, ","));
  }
  return value.is_boolean()  ? fmt::format("{}", value.value_or(false))
         : value.is_number() ? fmt::format("{}", value.value_or(0.0))
                             : value.value_or(std::string());
}

std::vector<std::string> values_for(const CLI::Option& option, const toml::node& value,
                                    const fs::path& file) {
  const std::string type = option.get_type_name();
  const toml::array* const list = value.as_array();
  const bool is_one_tuple =
      type.find(',') != std::string::npos && list != nullptr && !list->empty() && list->front().is_number();
  std::vector<std::string> values{as_typed(value)};
  if (list != nullptr && !is_one_tuple) {
    values.resize(list->size());
    std::transform(list->begin(), list->end(), values.begin(), as_typed);
  }
  const bool is_path =
      option.get_positional() || std::set<std::string>{"FILE", "DIR", "PNG", "CSV", "PATH"}.contains(type);
  for (std::string& text : values) {
    if (is_path && !text.empty() && !names_camera(text)) {
      text = file.parent_path() / recordings::replaced(text, "\\", "/");
    } else if (type == "N") {
      std::ranges::replace(text, ',', '.');
    }
  }
  return values;
}

void apply_table(CLI::App& command, const toml::table& table, const fs::path& file) {
  for (const auto& [key, value] : table) {
    const std::string name = recordings::replaced(recordings::lower_case(key.str()), "_", "-");
    const auto reject_line = [&file, line = key.source().begin.line](std::string_view problem) {
      recordings::reject(file, fmt::format("line {}: {}", line, problem));
    };
    CLI::Option* const option = command.get_option_no_throw(name == "source" ? "SOURCE" : "--" + name);
    if (name == "format-version") {
      recordings::require_known_version(file, recordings::parse_number(as_typed(value)).value_or(0),
                                        settings_format_version);
    } else if (value.is_table() && name == command.get_name()) {
      apply_table(command, *value.as_table(), file);
    } else if (option == nullptr || name == "settings" || name == "help") {
      reject_line(fmt::format("\"{:.40}\" is no setting. Use the names in `limber {} --help`.", key.str(),
                              command.get_name()));
    } else if (option->count() == 0) {
      try {
        option->add_result(values_for(*option, value, file))->run_callback();
      } catch (const CLI::ParseError& error) {
        reject_line(fmt::format("{}. See `limber {} --help`.", error.what(), command.get_name()));
      }
    }
  }
}

}  // namespace

void apply_settings_file(CLI::App& command, const fs::path& file) {
  apply_table(command, tracking::read_toml(file), file);
}

}  // namespace limber::apps
