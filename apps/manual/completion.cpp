#include <fmt/ranges.h>

#include "apps/manual/usage.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

using Value = OptionUsage::Value;

/// As one word for any of the three shells. Backslashes are left to them.
std::string shell_word(std::string_view text) {
  return "'" + recordings::replaced(text, "'", R"('"'"')") + "'";
}

std::string choices_of(const OptionUsage& option) {
  return fmt::format("{}", fmt::join(option.choices, " "));
}

/// The cases for the word before the cursor, and then for the word under it.
std::string bash_cases(const Usage& command) {
  std::string text = "      case $previous in\n";
  std::vector<std::string> flags;
  std::string otherwise = "words=$flags";
  for (const OptionUsage& option : command.options) {
    flags.insert(flags.end(), option.flags.begin(), option.flags.end());
    if (option.flags.empty()) {
      otherwise = "paths=-f";
    } else if (option.value != Value::none) {
      text += fmt::format("        {}) {} ;;\n", fmt::join(option.flags, " | "),
                          option.value == Value::file     ? "paths=-f"
                          : option.value == Value::folder ? "paths=-d"
                                                          : "words=" + shell_word(choices_of(option)));
    }
  }
  for (const Usage& each : command.commands) {
    flags.push_back(each.name);
  }
  return fmt::format(
      "      flags='{}'\n{}        *) if [[ $current == -* ]]; then words=$flags; else {}; fi ;;\n      esac "
      ";;\n",
      fmt::join(flags, " "), text, otherwise);
}

std::string zsh_specifications(const Usage& command) {
  std::string text;
  for (const OptionUsage& option : command.options) {
    const std::string action = option.value == Value::file     ? "_files"
                               : option.value == Value::folder ? "_files -/"
                               : option.choices.empty()        ? " "
                                                               : "(" + choices_of(option) + ")";
    const std::string value = option.value == Value::none ? "" : ":" + option.value_name + ":" + action;
    const std::string repeats = option.repeats ? "*" : "";
    if (option.flags.empty()) {
      text += " \\\n      " + shell_word(repeats + value);
    }
    const std::string help = recordings::replaced(recordings::replaced(option.help, "[", "\\["), "]", "\\]");
    for (const std::string& flag : option.flags) {
      text += " \\\n      " + shell_word(fmt::format("{}{}[{}]{}", repeats, flag, help, value));
    }
  }
  return text;
}

std::string fish_lines(const Usage& command, const std::string& condition) {
  std::string text;
  for (const OptionUsage& option : command.options) {
    text += "complete -c limber -n " + shell_word(condition);
    if (option.flags.empty()) {
      text += " -F\n";
      continue;
    }
    for (const std::string& flag : option.flags) {
      text += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
    }
    text += option.value == Value::none     ? ""
            : option.value == Value::file   ? " -r -F"
            : option.value == Value::folder ? " -x -a '(__fish_complete_directories)'"
                                            : " -x -a " + shell_word(choices_of(option));
    text += " -d " + shell_word(option.help) + "\n";
  }
  return text;
}

}  // namespace

std::string bash_completion(const Usage& program) {
  std::string cases;
  for (const Usage& command : program.commands) {
    cases += fmt::format("    {}/*)\n{}", command.name, bash_cases(command));
  }
  return fmt::format(R"(# shellcheck shell=bash
_limber() {{
  local current=$2 previous=$3 flags words='' paths=''
  # The shell parts --flag=value at the sign.
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  case ${{COMP_WORDS[1]}}/$COMP_CWORD in
    */1)
{}{}  esac
  if [[ -n $paths ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$paths" -- "$current")
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  fi
}}
complete -F _limber limber
)",
                     bash_cases(program), cases);
}

std::string zsh_completion(const Usage& program) {
  std::string commands;
  std::string cases;
  for (const Usage& command : program.commands) {
    commands += "  " + shell_word(command.name + ":" + command.description) + "\n";
    cases += fmt::format("  {})\n    _arguments{} ;;\n", command.name, zsh_specifications(command));
  }
  return fmt::format(R"(#compdef limber
local -a commands=(
{})
if ((CURRENT == 2)); then
  _describe command commands || _arguments{}
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     commands, zsh_specifications(program), cases);
}

std::string fish_completion(const Usage& program) {
  std::string text = "complete -c limber -f\n" + fish_lines(program, "__fish_use_subcommand");
  for (const Usage& command : program.commands) {
    text += fmt::format("complete -c limber -n __fish_use_subcommand -a {} -d {}\n", command.name,
                        shell_word(command.description));
    text += fish_lines(command, fmt::format("contains -- {} (commandline -opc)[2]", command.name));
  }
  return text;
}

}  // namespace limber::apps
