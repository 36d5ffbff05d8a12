#include "apps/output/tables.hpp"

#include <fmt/core.h>

#include <iterator>

#include "apps/output/file_names.hpp"
#include "vision/recordings/text.hpp"

namespace limber::apps {
namespace {

std::string point_rows(std::size_t frame, const SceneObject& object, const Result& result) {
  std::string rows;
  for (std::size_t i = 0; i < object.point_ids.size(); ++i) {
    const auto& [position, pixel, visible, id] = result.points.at(i);
    fmt::format_to(std::back_inserter(rows), "{},{},{},{:.3f},{:.3f},{:d},{:.6f},{:.6f},{:.6f}\n", frame,
                   csv_cell(object.point_ids[i]), object.label, pixel.x(), pixel.y(), visible, position.x(),
                   position.y(), position.z());
  }
  return rows;
}

std::string frames_header(const Result& result) {
  std::string header = "frame,time,object,status,confidence";
  for (const Measure& measure : result.measures) {
    header += fmt::format(",{}", measure.name);
  }
  return header + '\n';
}

std::string frame_row(const SceneFrame& frame, const SceneObject& object, const Result& result) {
  std::string row = fmt::format("{},{:.6f},{},{},{:.3f}", frame.index, frame.input.time_s, object.label,
                                to_string(result.status), result.confidence);
  for (const Measure& measure : result.measures) {
    row += fmt::format(",{:.6g}", measure.value);
  }
  return row + '\n';
}

}  // namespace

std::string csv_cell(std::string_view text) {
  const bool reads_as_formula = text.find_first_of("=+-@") == 0 && !parse_number(text);
  if (!reads_as_formula && text.find_first_of(",;\t\n\"") == std::string_view::npos) {
    return std::string(text);
  }
  std::string cell = reads_as_formula ? "\"'" : "\"";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell + '"';
}

Tables::Tables(const std::filesystem::path& folder)
    : points_(folder / file_names::points), frames_(folder / file_names::frames) {}

void Tables::add(const std::vector<SceneObject>& objects, const SceneFrame& frame) {
  if (frame.index == 0) {
    points_.write("frame,id,object,u,v,visible,x,y,z\n");
    frames_.write(frames_header(frame.results.front()));
  }
  for (std::size_t i = 0; i < objects.size(); ++i) {
    points_.write(point_rows(frame.index, objects[i], frame.results[i]));
    frames_.write(frame_row(frame, objects[i], frame.results[i]));
  }
}

void Tables::close() {
  points_.close();
  frames_.close();
}

}  // namespace limber::apps
