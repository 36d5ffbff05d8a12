#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <limber/error.hpp>
#include <map>

#include "shapes/parametric/template_shape.hpp"
#include "trackers/files/formats.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::tracking {
namespace {

using Words = std::initializer_list<std::string_view>;

[[noreturn]] void refuse_node(const YAML::Node& node, std::string_view problem) {
  throw InputError(fmt::format("line {}: {}", node.Mark().line + 1, problem));
}

/// The place of a node's text among `words`, in any letter case.
std::size_t one_of(const YAML::Node& node, Words words) {
  const auto* const found = std::ranges::find(words, recordings::lower_case(node.Scalar()));
  if (found == words.end()) {
    refuse_node(node, fmt::format("\"{:.30}\" is not known here. Write one of: {}.", node.Scalar(),
                                  fmt::join(words, ", ")));
  }
  return found - words.begin();
}

/// A misspelt key would otherwise pass for one left out.
std::map<std::string_view, YAML::Node> entries_of(const YAML::Node& node, Words keys) {
  if (!node.IsMap()) {
    refuse_node(node,
                fmt::format("there are no keys with values. Write some of: {}.", fmt::join(keys, ", ")));
  }
  std::map<std::string_view, YAML::Node> entries;
  for (const auto& entry : node) {
    if (!entries.emplace(keys.begin()[one_of(entry.first, keys)], entry.second).second) {
      refuse_node(entry.first, "this key is given twice. Remove one.");
    }
  }
  return entries;
}

double number_in(const YAML::Node& node) {
  const std::optional<double> number = recordings::parse_number(node.Scalar());
  if (!number) {
    refuse_node(node, fmt::format("\"{:.30}\" is no number. Write one such as 0.25.", node.Scalar()));
  }
  return *number;
}

Parameter parameter_in(const std::string& name, const YAML::Node& node) {
  Parameter parameter{name};
  for (const auto& [key, value] : entries_of(node, {"value", "spread"})) {
    (key == "value" ? parameter.value : parameter.spread) = number_in(value);
  }
  return parameter;
}

TemplatePart part_in(const YAML::Node& node) {
  const Words forms{"circle", "disc", "parabola", "spline"};
  TemplatePart part;
  for (const auto& [key, value] :
       entries_of(node, {"circle", "disc", "parabola", "spline", "seeks", "outline", "behind"})) {
    if (key == "seeks") {
      part.seeks = static_cast<TemplatePart::Feature>(one_of(value, {"edge", "valley", "peak"}));
    } else if (key == "outline" || key == "behind") {
      (key == "outline" ? part.is_outline : part.is_behind) =
          one_of(value, {"true", "yes", "false", "no"}) < 2;
    } else if (!value.IsSequence() || !part.numbers.empty()) {
      refuse_node(node, "a part is one form with a list of numbers, such as circle: [0, 0, radius].");
    } else {
      part.form = static_cast<TemplatePart::Form>(std::ranges::find(forms, key) - forms.begin());
      for (const YAML::Node& number : value) {
        part.numbers.push_back(number.Scalar());
      }
    }
  }
  return part;
}

}  // namespace

Template parse_template(const std::string& yaml) {
  constexpr int template_format_version = 1;
  constexpr std::size_t most_bytes = 1 << 20;
  if (yaml.size() > most_bytes || recordings::lower_case(yaml).find("parts") == std::string::npos) {
    throw InputError(
        "is no shape that limber knows. Give a model from `limber learn`, a template in YAML of up to 1 MiB, "
        "or a mesh: OBJ, PLY, STL, VTK or VTU.");
  }
  Template described;
  try {
    auto entries = entries_of(YAML::Load(yaml), {"format_version", "parameters", "parts"});
    check_format_version(entries.contains("format_version") ? number_in(entries["format_version"]) : 0,
                         template_format_version);
    for (const auto& entry : entries["parameters"]) {
      described.parameters.push_back(parameter_in(entry.first.Scalar(), entry.second));
    }
    for (const YAML::Node& part : entries["parts"]) {
      described.parts.push_back(part_in(part));
    }
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format(
        "is not a template in YAML ({}). Give parameters as names with values, and parts as a list.",
        error.what()));
  }
  const shapes::TemplateShape checked(described);
  return described;
}

}  // namespace limber::tracking
