#include "io/tables/point_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vision/recordings/files.hpp"
#include "vision/recordings/text/csv_reader.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

constexpr std::size_t max_queries = 100'000;
constexpr std::size_t max_id_bytes = 200;
constexpr double max_distance_m = 100;

recordings::CsvReader open_points(const std::filesystem::path& file) {
  return {file, {{"u", "v"}, {"x", "y"}}};
}

/// Fiji numbers its rows in a first column that has no name.
std::string id_or_number(const recordings::CsvReader& table, std::size_t row) {
  return table.has({"id"})                             ? read_id(table)
         : table.gives(recordings::CsvReader::unnamed) ? table.text(recordings::CsvReader::unnamed)
                                                       : std::to_string(row);
}

Query read_query(const recordings::CsvReader& table, Places places, const Eigen::Isometry3d& pose) {
  if (places == Places::any && table.has({"x", "y", "z"})) {
    Eigen::Vector3d position = read_position(table, pose.translation());
    if ((pose.inverse() * position).z() <= 0) {
      table.reject_row(
          "this point is not in front of the camera. Give x,y,z in the camera's frame, z forward, or with a "
          "pose in the world's.");
    }
    return position;
  }
  return table.has({"u", "v"}) ? Eigen::Vector2d{table.number("u"), table.number("v")}
                               : Eigen::Vector2d{table.number("x"), table.number("y")};
}

/// The value that stands for a frame in a column of frames. Fiji counts from 1, and has no ids.
std::size_t number_of_frame(std::size_t frame, const std::filesystem::path& file, std::string_view column) {
  recordings::CsvReader table = open_points(file);
  bool counts_from_1 =
      column == "slice" || (!table.has({"id"}) && table.has({recordings::CsvReader::unnamed}));
  while (counts_from_1 && table.next_row()) {
    counts_from_1 = table.index(column) > 0;
  }
  return frame + (counts_from_1 ? 1 : 0);
}

}  // namespace

Eigen::Vector3d read_position(const recordings::CsvReader& table,
                              const std::optional<Eigen::Vector3d>& camera) {
  Eigen::Vector3d position{table.metres("x"), table.metres("y"), table.metres("z")};
  if (const double distance_m = (position - camera.value_or(position)).norm();
      distance_m > max_distance_m && !position.isZero(0)) {
    table.reject_row(fmt::format(
        "this point is {:.4g} m from the camera, and the limit is {} m. Give x,y,z in metres, or name "
        "their unit, as in \"x (mm)\".",
        distance_m, max_distance_m));
  }
  return position;
}

int Names::number_of(const std::string& id) {
  const auto [place, is_new] =
      numbers_.try_emplace(recordings::lower_case(id), static_cast<int>(names_.size()));
  if (is_new) {
    names_.push_back(id);
  }
  return place->second;
}

std::optional<int> Names::find(const std::string& id) const {
  const auto place = numbers_.find(recordings::lower_case(id));
  return place == numbers_.end() ? std::nullopt : std::optional(place->second);
}

/// A table that has been through floating point has 12.0 for 12.
std::string read_id(const recordings::CsvReader& table) {
  std::string id = table.text("id");
  if (const std::string word = recordings::lower_case(id); word == "total" || word == "sum") {
    table.reject_row("this looks like a spreadsheet's total. Remove the row, or give the point another id.");
  }
  if (id.ends_with(".0") && recordings::parse_number(id)) {
    id.resize(id.size() - 2);
  }
  if (id.size() > max_id_bytes) {
    table.reject_row(fmt::format("the limit is {} bytes to an id. Shorten it.", max_id_bytes));
  }
  return id;
}

std::vector<NamedQuery> read_queries(const std::filesystem::path& file, Places places, const Frame& first) {
  recordings::CsvReader table = open_points(file);
  if (places == Places::pixels && !table.has({"u", "v"}) && table.has({"z"})) {
    recordings::reject(file, "has positions in space, but video has no depth. Give the pixels as id,u,v.");
  }
  const std::string_view frames = table.has({"frame"}) ? "frame" : "slice";
  const std::size_t first_frame = table.has({frames}) ? number_of_frame(first.index, file, frames) : 0;
  std::vector<NamedQuery> queries;
  std::set<std::string> ids;
  while (table.next_row()) {
    if (table.has({frames}) && table.index(frames) != first_frame) {
      continue;
    }
    const std::string id = id_or_number(table, queries.size());
    if (queries.size() == max_queries) {
      table.reject_row(fmt::format("the limit is {} points. Shorten the table.", max_queries));
    }
    if (!ids.insert(id).second) {
      table.reject_row(fmt::format("the id \"{}\" is taken. Give each point its own.", id));
    }
    const bool is_of_fiji =
        !table.has({"id"}) && !table.has({"u", "v"}) && table.has({recordings::CsvReader::unnamed});
    queries.push_back({id, read_query(table, places, first.pose), !table.has({"u", "v"}),
                       is_of_fiji && table.gives("area") && table.number("area") > 0});
  }
  if (queries.empty()) {
    recordings::reject(
        file,
        fmt::format(
            "lists no points of the first frame, which is {}. Add a row for each, or leave out --points.",
            first.index));
  }
  return queries;
}

Names read_point_ids(const std::filesystem::path& file) {
  recordings::CsvReader table = open_points(file);
  Names names;
  while (table.next_row()) {
    if (names.number_of(id_or_number(table, names.all().size())) == max_queries) {
      table.reject_row(fmt::format("the limit is {} points. Shorten the table.", max_queries));
    }
  }
  return names;
}

std::map<int, Eigen::Vector3d> read_goal(const std::filesystem::path& file, const Names& names) {
  recordings::CsvReader table(file, {{"id", "x", "y", "z"}});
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
      goal[*point] = read_position(table, std::nullopt);
    }
  }
  if (goal.empty()) {
    recordings::reject(file, "lists no points. Add a row for each that has a goal.");
  }
  return goal;
}

}  // namespace limber::io
