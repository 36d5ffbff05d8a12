#pragma once

#include <cstddef>
#include <filesystem>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/frame.hpp>
#include <map>
#include <string>
#include <vector>

namespace limber::apps {

struct NamedQuery {
  std::string id;
  Query query;
};

/// The grippers of each frame that has any.
using GripperTracks = std::map<std::size_t, std::vector<Gripper>>;

enum class Places { any, pixels };

/// Reads `id,u,v` or, if it may, `id,x,y,z`. Of a table with a `frame` column, such as a result, it takes
/// frame 0.
[[nodiscard]] std::vector<NamedQuery> read_queries(const std::filesystem::path& file,
                                                   Places places = Places::any);

/// Reads `frame,id,x,y,z`. The ids become numbers, counted in the order in which they appear.
[[nodiscard]] GripperTracks read_grippers(const std::filesystem::path& file);

}  // namespace limber::apps
