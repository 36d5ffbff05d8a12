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

int Names::number_of(const std::string& id) {
  const auto [place, is_new] = numbers_.try_emplace(lower_case(id), static_cast<int>(names_.size()));
  if (is_new) {
    names_.push_back(id);
  }
  return place->second;
}

std::optional<int> Names::find(const std::string& id) const {
  const auto place = numbers_.find(lower_case(id));
  return place == numbers_.end() ? std::nullopt : std::optional(place->second);
}

/// A table that has been through floating point has 12.0 for 12.
std::string read_id(const CsvReader& table) {
  std::string id = table.text("id");
  if (const std::string word = lower_case(id); word == "total" || word == "sum") {
    table.reject_row("this looks like a spreadsheet's total. Remove the row, or give the point another id.");
  }
  if (id.ends_with(".0") && parse_number(id)) {
    id.resize(id.size() - 2);
  }
  if (id.size() > max_id_bytes) {
    table.reject_row(fmt::format("the limit is {} bytes to an id. Shorten it.", max_id_bytes));
  }
  return id;
}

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
    if (queries.size() == max_queries) {
      table.reject_row(fmt::format("the limit is {} points. Shorten the table.", max_queries));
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

Names read_point_ids(const std::filesystem::path& file) {
  CsvReader table(file, {{"id", "u", "v"}, {"id", "x", "y", "z"}});
  Names names;
  while (table.next_row()) {
    if (names.number_of(read_id(table)) == max_queries) {
      table.reject_row(fmt::format("the limit is {} points. Shorten the table.", max_queries));
    }
  }
  return names;
}

GripperTracks read_grippers(const std::filesystem::path& file, const Eigen::Isometry3d& pose, Names* names) {
  CsvReader table(file, {{"frame", "id", "x", "y", "z"}});
  if (const auto has = [&](std::string_view name) { return table.has({name}); };
      std::ranges::count_if(std::array{"qx", "qy", "qz", "qw"}, has) % 4 != 0) {
    reject(file, "has only some of the columns qx,qy,qz,qw. Give all four, or none.");
  }
  GripperTracks tracks;
  Names unkept;
  while (table.next_row()) {
    const int id = (names != nullptr ? *names : unkept).number_of(read_id(table));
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

std::map<int, Eigen::Vector3d> read_goal(const std::filesystem::path& file, const Names& names) {
  CsvReader table(file, {{"id", "x", "y", "z"}});
  std::map<int, Eigen::Vector3d> goal;
  std::map<int, std::size_t> frames;
  while (table.next_row()) {
    const std::string id = read_id(table);
    const std::optional<int> point = names.find(id);
    if (!point) {
      table.reject_row(fmt::format("there is no point \"{:.40}\". Give the ids of --points.", id));
    }
    const std::size_t frame = table.has({"frame"}) ? table.index("frame") : 0;
    const auto [latest, is_new] = frames.try_emplace(*point, frame);
    if (!is_new && latest->second == frame) {
      table.reject_row("this point has a goal already. Remove one of the two rows.");
    }
    if (frame >= latest->second) {
      latest->second = frame;
      goal[*point] = {table.number("x"), table.number("y"), table.number("z")};
    }
  }
  if (goal.empty()) {
    reject(file, "lists no points. Add a row for each that has a goal.");
  }
  return goal;
}

std::map<std::size_t, ProbeFrame> read_probes(const std::filesystem::path& file,
                                              const Eigen::Isometry3d& pose, Names& names) {
  CsvReader table(file, {{"frame", "id", "x", "y", "z", "radius"}});
  if (!table.has({"fx", "fy", "fz"}) && (table.has({"fx"}) || table.has({"fy"}) || table.has({"fz"}))) {
    reject(file, "has only some of the columns fx,fy,fz. Give all three, or none.");
  }
  std::map<std::size_t, ProbeFrame> frames;
  while (table.next_row()) {
    const int id = names.number_of(read_id(table));
    auto& [balls, forces] = frames[table.index("frame")];
    const Sphere ball{read_position(table, pose), table.number("radius")};
    if (!(ball.radius_m > 0 && ball.radius_m <= 1)) {
      table.reject_row("the radius is not between 0 and 1 m. Give it in metres.");
    }
    if (names.all().size() > max_grippers_at_once) {
      table.reject_row(
          fmt::format("the limit is {} probes. Give each the same id in every frame.", max_grippers_at_once));
    }
    if (!balls.emplace(id, ball).second) {
      table.reject_row("this probe has a row for this frame already. Remove one of the two.");
    }
    if (table.gives("fx")) {
      forces[id] = {table.number("fx"), table.number("fy"), table.number("fz")};
    }
  }
  if (frames.empty()) {
    reject(file, "lists no probe. Add a row for each frame, or leave out --probe.");
  }
  return frames;
}

}  // namespace limber::apps
