#pragma once

#include <cstddef>
#include <filesystem>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/frame.hpp>
#include <map>
#include <string>
#include <vector>

namespace limber {
class CsvReader;
}

namespace limber::apps {

struct NamedQuery {
  std::string id;
  Query query;
};

/// The grippers of each frame that has any.
using GripperTracks = std::map<std::size_t, std::vector<Gripper>>;

/// Gives ids numbers, in the order in which they appear. Letter case does not count.
class Names {
 public:
  int number_of(const std::string& id);
  [[nodiscard]] std::optional<int> find(const std::string& id) const;
  [[nodiscard]] const std::vector<std::string>& all() const { return names_; }

 private:
  std::map<std::string, int> numbers_;
  std::vector<std::string> names_;
};

enum class Places { any, pixels };

/// Reads `id,u,v` or, if it may, `id,x,y,z`. Of a table with a `frame` column, such as a result, it takes
/// the rows of `first`, whose pose tells where the camera is.
[[nodiscard]] std::vector<NamedQuery> read_queries(const std::filesystem::path& file,
                                                   Places places = Places::any, const Frame& first = {});

/// The ids in such a table, whatever their frames.
[[nodiscard]] Names read_point_ids(const std::filesystem::path& file);

/// Reads `frame,id,x,y,z`, and `qx,qy,qz,qw` and `closed` where they are given. The ids become numbers, by
/// `names` if given. `pose` is the camera's.
[[nodiscard]] GripperTracks read_grippers(const std::filesystem::path& file,
                                          const Eigen::Isometry3d& pose = Eigen::Isometry3d::Identity(),
                                          Names* names = nullptr);

/// Reads `id,x,y,z`. Of a table with a `frame` column, such as a result, it takes each point's last row.
/// `names` gives the ids their numbers, and must know them all.
[[nodiscard]] std::map<int, Eigen::Vector3d> read_goal(const std::filesystem::path& file, const Names& names);

struct ProbeFrame {
  std::map<int, Sphere> balls;
  std::map<int, Eigen::Vector3d> forces;
};

/// Reads `frame,id,x,y,z,radius`, and `fx,fy,fz` where they are given. The ids become numbers likewise.
[[nodiscard]] std::map<std::size_t, ProbeFrame> read_probes(const std::filesystem::path& file,
                                                            const Eigen::Isometry3d& pose, Names& names);

/// The id in a row. Throws InputError if it is too long, or looks like a total.
[[nodiscard]] std::string read_id(const CsvReader& table);

}  // namespace limber::apps
