#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

// What the summaries of all commands have in common.
namespace limber::io {

using Json = nlohmann::ordered_json;

inline double to_places(double value, int places) {
  const double scale = std::pow(10, places);
  return std::round(value * scale) / scale;
}

inline double to_4_places(double value) {
  return to_places(value, 4);
}

inline Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

inline Json number_or_null(std::optional<double> number) {
  return number ? Json(*number) : Json();
}

inline Json summary_head(bool complete) {
  constexpr int result_format_version = 1;
  return {{"program", "limber"},
          {"version", LIMBER_VERSION},
          {"format_version", result_format_version},
          {"complete", complete}};
}

inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';  // A path need not be UTF-8.
}

/// The summary of a complete result.
inline std::string summary_text(const Json& fields) {
  Json json = summary_head(true);
  json.update(fields);
  return json_text(json);
}

}  // namespace limber::io
