#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace limber::apps {

/// An option whose value reads as `value_name` in the help. An empty value, which is what an unset shell
/// variable gives, would otherwise pass for an option left out.
template <typename Value>
CLI::Option* add(CLI::App& command, const std::string& name, const std::string& value_name, Value& value,
                 const std::string& help) {
  return command.add_option(name, value, help)->type_name(value_name)->check([](const std::string& text) {
    return text.empty() ? "the value is empty" : "";
  });
}

}  // namespace limber::apps
