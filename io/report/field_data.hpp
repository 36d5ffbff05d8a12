#pragma once

#include <string>

#include "io/results/scene.hpp"
#include "shapes/io/base64.hpp"

// The JSON that page/maps.js reads, as members to be put into those of report_data.hpp.
namespace limber::io {

template <typename Value>
[[nodiscard]] std::string base64(const std::vector<Value>& values) {
  return mesh_io::encode_base64(
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)});
}

/// Which quantities there are, and the scene's lines.
[[nodiscard]] std::string field_scene_members(const Scene& scene);

/// One object's field. The more `objects` there are, the coarser it is.
[[nodiscard]] std::string field_member(const Field& field, std::size_t objects);

/// The extensometers and the line cuts in one frame.
[[nodiscard]] std::string line_members(const Scene& scene, const std::vector<Result>& results);

}  // namespace limber::io
