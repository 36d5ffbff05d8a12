#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace limber::apps {

struct SourceSettings;

/// An option whose value reads as `value_name` in the help. An empty value, which is what an unset shell
/// variable gives, would otherwise pass for an option left out. A list is given by repeating its option.
template <typename Value>
CLI::Option* add(CLI::App& command, const std::string& name, const std::string& value_name, Value& value,
                 const std::string& help) {
  CLI::Option* const option = command.add_option(name, value, help)->type_name(value_name);
  if (option->nonpositional()) {
    option->allow_extra_args(false);
  }
  return option->check([](const std::string& text) { return text.empty() ? "the value is empty" : ""; });
}

inline CLI::Option* add_threads_option(CLI::App& command, int& threads) {
  return add(command, "--threads", "N", threads, "The most threads to use (default: one for each core)")
      ->check(CLI::Range(1, 4096).description(""));
}

/// Those that tell how to read a source, and those that pick its frames and place its camera.
void add_source_options(CLI::App& command, SourceSettings& settings);
void add_stretch_options(CLI::App& command, SourceSettings& settings);

/// Gives each option of a parsed command that the user left out its value from a TOML file, whose keys are
/// the options' names. Paths count from the file's folder. Throws InputError for a key or a value that cannot
/// be.
void apply_settings_file(CLI::App& command, const std::filesystem::path& file);

}  // namespace limber::apps
