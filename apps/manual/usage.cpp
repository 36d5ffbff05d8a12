#include "apps/manual/usage.hpp"

#include <CLI/CLI.hpp>
#include <limber/trackers/tracker.hpp>
#include <set>

#include "apps/commands/commands.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

OptionUsage::Value value_named(const std::string& name) {
  const std::set<std::string> files{"CSV", "MESH", "MODEL", "PATH", "PNG"};
  return name == "DIR"                                      ? OptionUsage::Value::folder
         : name.starts_with("FILE") || files.contains(name) ? OptionUsage::Value::file
                                                            : OptionUsage::Value::text;
}

/// These are checked by the trackers, so CLI11 does not know them.
std::vector<std::string> tracker_choices(const std::string& command, const std::string& flag) {
  const bool is_track = command == "track";
  std::set<std::string_view> names;
  for (const ObjectKind& kind : object_kinds()) {
    if (flag == "--object" && (is_track || kind.needs_depth)) {
      names.insert(kind.name);
    }
    for (const ModelKind& model : kind.models) {
      if (is_track && flag == "--model") {
        names.insert(model.name);
      } else if (is_track && flag == "--physics") {
        names.insert(model.physics.begin(), model.physics.end());
      }
    }
  }
  return {names.begin(), names.end()};
}

OptionUsage usage_of(const CLI::Option& option, const std::string& command) {
  OptionUsage usage;
  usage.group = option.get_group();
  usage.help = option.get_description();
  usage.is_required = option.get_required();
  usage.repeats = option.get_expected_max() > 1;
  if (!option.nonpositional()) {
    usage.value_name = option.get_name();
    usage.value = OptionUsage::Value::file;
    return usage;
  }
  for (const std::string& name : option.get_snames()) {
    usage.flags.push_back("-" + name);
  }
  for (const std::string& name : option.get_lnames()) {
    usage.flags.push_back("--" + name);
  }
  if (option.get_items_expected_max() == 0) {
    return usage;
  }
  // Such as "NAME:{region,edge,flow}".
  const std::string type = option.get_type_name();
  usage.value_name = type.substr(0, type.find(':'));
  usage.value = value_named(usage.value_name);
  usage.choices = tracker_choices(command, usage.flags.back());
  if (const std::size_t brace = type.find('{'); brace != std::string::npos) {
    const std::vector<std::string_view> choices =
        recordings::split(std::string_view(type).substr(brace), "{,}");
    usage.choices.assign(choices.begin(), choices.end());
  }
  return usage;
}

Usage usage_of(const CLI::App& command) {
  Usage usage{command.get_name(), command.get_description(), command.get_footer(), {}, {}};
  for (const CLI::Option* option : command.get_options()) {
    usage.options.push_back(usage_of(*option, usage.name));
  }
  for (const CLI::App* each : command.get_subcommands({})) {
    usage.commands.push_back(usage_of(*each));
  }
  return usage;
}

}  // namespace

Usage program_usage() {
  CLI::App program;
  define_program(program);
  return usage_of(program);
}

}  // namespace limber::apps
