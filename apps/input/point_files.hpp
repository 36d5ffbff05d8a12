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
/// the rows of `first`, whose pose tells where the camera is.
[[nodiscard]] std::vector<NamedQuery> read_queries(const std::filesystem::path& file,
                                                   Places places = Places::any, const Frame& first = {});

/// Reads `frame,id,x,y,z`, and `qx,qy,qz,qw` and `closed` where they are given. The ids, in any letter case,
/// become numbers, counted in the order in which they appear. `pose` is the camera's.
[[nodiscard]] GripperTracks read_grippers(const std::filesystem::path& file,
                                          const Eigen::Isometry3d& pose = Eigen::Isometry3d::Identity());

}  // namespace limber::apps
