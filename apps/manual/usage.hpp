#pragma once

#include <string>
#include <vector>

namespace limber::apps {

/// One option or positional argument.
struct OptionUsage {
  enum class Value { none, text, file, folder };

  std::vector<std::string> flags;  ///< Empty if it is positional.
  std::string value_name;
  Value value = Value::none;
  std::vector<std::string> choices;
  std::string group;
  std::string help;
  bool is_required = false;
  bool repeats = false;
};

/// What `--help` knows of the program or of one command.
struct Usage {
  std::string name;
  std::string description;
  std::string footer;
  std::vector<OptionUsage> options;
  std::vector<Usage> commands;
};

/// Read from the definitions that parse the command line.
[[nodiscard]] Usage program_usage();

[[nodiscard]] std::string man_page(const Usage& program);
[[nodiscard]] std::string bash_completion(const Usage& program);
[[nodiscard]] std::string zsh_completion(const Usage& program);
[[nodiscard]] std::string fish_completion(const Usage& program);

}  // namespace limber::apps
