#include "apps/input/point_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vision/recordings/csv_reader.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/pose_file.hpp"
#include "vision/recordings/text.hpp"

namespace limber::apps {
namespace {

constexpr std::size_t max_queries = 100'000;
constexpr std::size_t max_grippers_at_once = 64;
constexpr std::size_t max_id_bytes = 200;
constexpr double max_distance_m = 100;

/// A table that has been through floating point has 12.0 for 12.
std::string read_id(const CsvReader& table) {
  std::string id = table.text("id");
  if (const std::string word = lower_case(id); word == "total" || word == "sum") {
    table.reject_row("this looks like a spreadsheet's total. Remove the row, or give the point another id.");
  }
  if (id.ends_with(".0") && parse_number(id)) {
    id.resize(id.size() - 2);
  }
  return id;
}

Eigen::Vector3d read_position(const CsvReader& table, const Eigen::Isometry3d& pose) {
  Eigen::Vector3d position{table.number("x"), table.number("y"), table.number("z")};
  if (const double distance_m = (position - pose.translation()).norm(); distance_m > max_distance_m) {
    table.reject_row(
        fmt::format("this point is {:.4g} m from the camera, and the limit is {} m. Give x,y,z in "
                    "metres.",
                    distance_m, max_distance_m));
  }
  return position;
}

Query read_query(const CsvReader& table, Places places, const Eigen::Isometry3d& pose) {
  if (places == Places::pixels || !table.has({"x", "y", "z"})) {
    return Eigen::Vector2d{table.number("u"), table.number("v")};
  }
  const Eigen::Vector3d position = read_position(table, pose);
  if ((pose.inverse() * position).z() <= 0) {
    table.reject_row(
        "this point is not in front of the camera. Give x,y,z in the camera's frame, z forward, or with a "
        "pose in the world's.");
  }
  return position;
}

bool is_holding(const CsvReader& table) {
  const std::string word = table.has({"closed"}) ? lower_case(table.text("closed")) : "1";
  const bool is_yes = word == "true" || word == "yes" || parse_number(word) == 1;
  if (!is_yes && word != "false" && word != "no" && parse_number(word) != 0) {
    table.reject_row(
        fmt::format("closed is \"{:.40}\". Write 1 while the gripper holds, and 0 while it does not.", word));
  }
  return is_yes;
}

}  // namespace

std::vector<NamedQuery> read_queries(const std::filesystem::path& file, Places places, const Frame& first) {
  CsvReader table(file, {{"id", "u", "v"}, {"id", "x", "y", "z"}});
  if (places == Places::pixels && !table.has({"u", "v"})) {
    reject(file, "has positions in space, but video has no depth. Give the pixels as id,u,v.");
  }
  std::vector<NamedQuery> queries;
  std::set<std::string> ids;
  while (table.next_row()) {
    if (table.has({"frame"}) && table.index("frame") != first.index) {
      continue;
    }
    const std::string id = read_id(table);
    if (queries.size() == max_queries || id.size() > max_id_bytes) {
      table.reject_row(fmt::format("the limits are {} points and {} bytes to an id. Shorten the table.",
                                   max_queries, max_id_bytes));
    }
    if (!ids.insert(id).second) {
      table.reject_row(fmt::format("the id \"{}\" is taken. Give each point its own.", id));
    }
    queries.push_back({id, read_query(table, places, first.pose)});
  }
  if (queries.empty()) {
    reject(file,
           fmt::format(
               "lists no points of the first frame, which is {}. Add a row for each, or leave out --points.",
               first.index));
  }
  return queries;
}

GripperTracks read_grippers(const std::filesystem::path& file, const Eigen::Isometry3d& pose) {
  CsvReader table(file, {{"frame", "id", "x", "y", "z"}});
  if (const auto has = [&](std::string_view name) { return table.has({name}); };
      std::ranges::count_if(std::array{"qx", "qy", "qz", "qw"}, has) % 4 != 0) {
    reject(file, "has only some of the columns qx,qy,qz,qw. Give all four, or none.");
  }
  GripperTracks tracks;
  std::map<std::string, int> numbers;
  while (table.next_row()) {
    const int id =
        numbers.try_emplace(lower_case(read_id(table)), static_cast<int>(numbers.size())).first->second;
    std::vector<Gripper>& grippers = tracks[table.index("frame")];
    if (std::ranges::count(grippers, id, &Gripper::id) > 0) {
      table.reject_row("this gripper has a row for this frame already. Remove one of the two.");
    }
    if (grippers.size() == max_grippers_at_once) {
      table.reject_row(
          fmt::format("the limit is {} grippers in a frame. Remove some.", max_grippers_at_once));
    }
    if (is_holding(table)) {
      grippers.push_back({id, read_position(table, pose),
                          table.gives("qw") ? std::optional(read_orientation(table)) : std::nullopt});
    }
  }
  if (tracks.empty()) {
    reject(file, "lists no grippers. Add a row for each in each frame, or leave out --grippers.");
  }
  return tracks;
}

}  // namespace limber::apps
