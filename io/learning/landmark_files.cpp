#include "io/learning/landmark_files.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>
#include <map>
#include <sstream>

#include "shapes/mesh/geometry.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/csv_reader.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

constexpr std::size_t most_pts_mib = 4;

/// Commas part the numbers only where nothing else does. Nothing if any word is no number.
std::vector<double> numbers_on(const std::string& line) {
  std::string text =
      recordings::replaced(recordings::replaced(recordings::replaced(line, "\"", ""), ";", " "), ", ", " ");
  if (recordings::trimmed(text).find_first_of(" \t") == std::string_view::npos) {
    text = recordings::replaced(text, ",", " ");
  }
  std::vector<double> numbers;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::optional<double> number = recordings::parse_number(word);
    if (!number) {
      return {};
    }
    numbers.push_back(*number);
  }
  return numbers;
}

bool has_header(const std::filesystem::path& file) {
  constexpr std::size_t most_table_mib = 32;
  const std::string text = recordings::read_text(file, most_table_mib);
  return numbers_on(text.substr(0, text.find('\n'))).empty();
}

}  // namespace

Points read_pts(const std::filesystem::path& file) {
  std::istringstream lines(recordings::read_text(file, most_pts_mib));
  std::vector<Eigen::Vector3d> points;
  std::optional<double> promised;
  std::size_t width = 0;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line = recordings::trimmed(recordings::replaced(
        recordings::replaced(line.substr(0, std::min(line.find('#'), line.find("//"))), "{", ""), "}", ""));
    const std::vector<double> numbers = numbers_on(line);
    if (recordings::lower_case(line).starts_with("n_points")) {
      promised = recordings::parse_number(
          recordings::trimmed(std::string_view(line).substr(line.find_first_of(":=") + 1)));
    } else if ((numbers.size() == 2 || numbers.size() == 3) && (points.empty() || numbers.size() == width)) {
      width = numbers.size();
      points.emplace_back(numbers[0], numbers[1], width == 3 ? numbers[2] : 0);
    } else if (!line.empty() && (!points.empty() || !numbers.empty())) {
      recordings::reject(
          file, fmt::format("line {} is \"{:.40}\". Write each point as two or three numbers, all alike.",
                            number, line));
    }
  }
  if (promised && *promised != static_cast<double>(points.size())) {
    recordings::reject(
        file, fmt::format("says that it has {} points, but lists {}. Mend the one or the other.", *promised,
                          points.size()));
  }
  return shapes::to_points(points);
}

std::string to_pts(const std::vector<TrackedPoint>& points) {
  std::string text = fmt::format("version: 1\nn_points: {}\n{{\n", points.size());
  for (const TrackedPoint& point : points) {
    text += fmt::format("{:.3f} {:.3f}\n", point.pixel.x(), point.pixel.y());
  }
  return text + "}\n";
}

std::vector<TableExample> read_landmarks(const std::filesystem::path& file) {
  if (recordings::lower_case(file.extension().string()) == ".pts" || !has_header(file)) {
    std::vector<TableExample> one(1);
    one.front().points = read_pts(file);
    return one;
  }
  recordings::CsvReader table(file, {{"u", "v"}, {"x", "y"}});
  const bool is_3d = table.has({"x", "y", "z"});
  const bool is_uv = !is_3d && table.has({"u", "v"});
  const auto cell = [&](recordings::CsvReader::Columns names) {
    const auto* const name =
        std::ranges::find_if(names, [&](std::string_view each) { return table.has({each}); });
    return name == names.end() ? std::string() : table.text(*name);
  };
  // Points with ids take the order in which the ids first come, or that of their numbers.
  std::map<std::string, double> places;
  std::map<std::pair<std::string, std::string>, std::size_t> numbers;
  std::vector<std::map<double, Eigen::Vector3d>> rows;
  std::vector<TableExample> examples;
  while (table.next_row()) {
    const auto [entry, is_new] =
        numbers.try_emplace({cell({"example", "image", "frame"}), cell({"object"})}, rows.size());
    if (is_new) {
      rows.emplace_back();
      examples.push_back({entry->first.first, entry->first.second, {}});
    }
    auto& points = rows[entry->second];
    const std::string id = cell({"id"});
    const double place =
        id.empty()
            ? static_cast<double>(points.size())
            : recordings::parse_number(id).value_or(places.try_emplace(id, places.size()).first->second);
    const Eigen::Vector3d point{table.number(is_uv ? "u" : "x"), table.number(is_uv ? "v" : "y"),
                                is_3d ? table.number("z") : 0};
    if (!points.emplace(place, point).second) {
      table.reject_row(
          "this id has a row already. If the table holds several shapes, add a column named example.");
    }
  }
  for (std::size_t index = 0; index < examples.size(); ++index) {
    examples[index].points.resize(3, std::ssize(rows[index]));
    for (Eigen::Index column = 0; const auto& [place, point] : rows[index]) {
      examples[index].points.col(column++) = point;
    }
  }
  return examples;
}

}  // namespace limber::io
