#pragma once

#include <cstddef>
#include <filesystem>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/frame.hpp>
#include <map>
#include <string>
#include <vector>

namespace limber::recordings {
class CsvReader;
}

namespace limber::io {

struct NamedQuery {
  std::string id;
  Query query;
  bool may_be_scaled = false;  ///< Whether it is given as x and y, which Fiji measures in a stack's own unit.
  bool is_centroid = false;    ///< Fiji measures those from the corner of the first pixel, not its centre.
};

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

/// Reads pixels as `u,v` or `x,y`, or if it may `x,y,z`. Of a table with frames, such as a result, it takes
/// the rows of `first`, whose pose tells where the camera is.
[[nodiscard]] std::vector<NamedQuery> read_queries(const std::filesystem::path& file,
                                                   Places places = Places::any, const Frame& first = {});

/// The ids in such a table, whatever their frames.
[[nodiscard]] Names read_point_ids(const std::filesystem::path& file);

/// Reads `id,x,y,z`. Of a table with a `frame` column, such as a result, it takes each point's last row.
/// `names` gives the ids their numbers, and must know them all.
[[nodiscard]] std::map<int, Eigen::Vector3d> read_goal(const std::filesystem::path& file, const Names& names);

/// A row's `x,y,z` in metres. Throws InputError if it is too far from the camera, where there is one.
[[nodiscard]] Eigen::Vector3d read_position(const recordings::CsvReader& table,
                                            const std::optional<Eigen::Vector3d>& camera);

/// The id in a row. Throws InputError if it is too long, or looks like a total.
[[nodiscard]] std::string read_id(const recordings::CsvReader& table);

}  // namespace limber::io
