#include "vision/recordings/calibration/camera_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include <map>
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

constexpr std::size_t deepest_section = 5;

YAML::Node from_yaml(const std::filesystem::path& file, const std::string& text) {
  if (text.find("\n\t") != std::string::npos &&
      !trimmed(text).starts_with('{')) {  // The parser would lose the nesting.
    reject(file, "is indented with tabs, which YAML forbids. Use blanks.");
  }
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    reject(file, fmt::format("line {} is not valid YAML ({}). Mend it; the least that limber needs is "
                             "\"camera_matrix: [fx, 0, cx, 0, fy, cy, 0, 0, 1]\".",
                             error.mark.line + 1, error.msg));
  }
}

/// OpenCV's XML has the structure of its YAML, with blanks between the items of a list.
YAML::Node from_element(const pugi::xml_node& element, std::size_t depth) {
  YAML::Node node;
  for (const pugi::xml_node child : element.children()) {
    if (child.type() == pugi::node_element && depth < deepest_section) {
      node.force_insert(child.name(), from_element(child, depth + 1));
    }
  }
  const std::vector<std::string_view> words = split(element.child_value(), " \t\n\"");
  if (node.IsMap()) {
    node.SetTag(element.attribute("type_id").value());
    return node;
  }
  return words.size() == 1 ? YAML::Node(std::string(words.front()))
                           : YAML::Node(std::vector<std::string>(words.begin(), words.end()));
}

YAML::Node from_xml(const std::filesystem::path& file, const std::string& text) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_string(text.c_str()); !parsed) {
    reject(file, fmt::format("is not valid XML ({}). Save the calibration again.", parsed.description()));
  }
  return from_element(document.document_element(), 0);
}

std::string plain_name(std::string_view written) {
  std::string name = lower_case(written);
  std::erase_if(name, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return name;
}

YAML::Node data_of(const YAML::Node& map) {
  for (const auto& entry : map) {
    if (plain_name(entry.first.Scalar()) == "data") {
      return entry.second;
    }
  }
  return {};
}

}  // namespace

CameraKeys::CameraKeys(std::filesystem::path file, const std::string& text) : file_(std::move(file)) {
  add(trimmed(text).starts_with('<') ? from_xml(file_, text) : from_yaml(file_, text), {});
}

void CameraKeys::add(const YAML::Node& map, const Section& section) {
  constexpr std::size_t most_keys = 2000;
  if (!map.IsMap() || section.size() > deepest_section) {
    return;
  }
  for (const auto& entry : map) {
    if (keys_.size() == most_keys) {
      reject(file_,
             fmt::format("has more than the limit of {} keys. Keep only those of this camera.", most_keys));
    }
    Section path = section;
    const std::string name = plain_name(entry.first.Scalar());
    std::ranges::transform(split(name, "."), std::back_inserter(path),
                           [](std::string_view part) { return std::string(part); });
    if (path.size() == section.size()) {
      continue;
    }
    keys_.push_back(
        {{path.begin(), path.end() - 1}, path.back(), printable(entry.first.Scalar()), entry.second});
    if (entry.second.IsMap() && !data_of(entry.second).IsSequence()) {
      keys_.back().is_used = true;
      add(entry.second, path);
    }
  }
}

void CameraKeys::keep_camera(const Section& own, const std::vector<Section>& cameras) {
  const auto shared = [](const Section& one, const Section& other) {
    return std::ranges::mismatch(one, other).in1 - one.begin();
  };
  // Assigning to a node writes through to its document, so the keys are only ever copied.
  std::multimap<std::ptrdiff_t, Key> nearest_first;
  for (const Key& key : keys_) {
    if (std::ranges::none_of(cameras, [&](const Section& other) {
          return shared(key.section, other) > shared(key.section, own);
        })) {
      nearest_first.emplace(std::ssize(key.section) - 100 * shared(key.section, own), key);
    }
  }
  keys_.clear();
  for (const auto& [distance, key] : nearest_first) {
    keys_.push_back(key);
  }
}

YAML::Node CameraKeys::find(Names names) {
  for (const std::string_view name : names) {
    const auto is_wanted = [&](const Key& key) { return key.name == name && !key.is_used; };
    if (const auto key = std::ranges::find_if(keys_, is_wanted); key != keys_.end()) {
      key->is_used = true;
      return key->value;
    }
  }
  return {};
}

std::optional<double> CameraKeys::number(Names names) {
  const YAML::Node node = find(names);
  return node.IsNull() ? std::nullopt : std::optional(number_of(node));
}

double CameraKeys::number_of(const YAML::Node& node) const {
  const std::optional<double> value = parse_number(node.Scalar());
  if (!value) {
    reject(file_, fmt::format("{}has \"{:.40}\" where a number belongs. Write one such as 615.5.",
                              node.Mark().is_null() ? "" : fmt::format("line {} ", node.Mark().line + 1),
                              node.Scalar()));
  }
  return *value;
}

std::vector<double> CameraKeys::matrix(const YAML::Node& node) const {
  constexpr std::size_t most_entries = 16;
  const YAML::Node list = node.IsMap() ? data_of(node) : node;
  std::vector<double> values;
  for (std::size_t row = 0; list.IsSequence() && row < std::min(list.size(), most_entries); ++row) {
    if (!list[row].IsSequence()) {
      values.push_back(number_of(list[row]));
      continue;
    }
    for (const YAML::Node& entry : list[row]) {
      values.push_back(number_of(entry));
    }
  }
  return values;
}

}  // namespace limber::recordings
