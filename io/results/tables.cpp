#include "io/results/tables.hpp"

#include <fmt/core.h>

#include <iterator>

#include "io/results/file_names.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

std::string frames_header(const Scene& scene, const Result& result) {
  std::string header = "frame,time,object,status,confidence";
  for (const Measure& measure : result.measures) {
    header += fmt::format(",{}", measure.name);
  }
  return header + (scene.is_video ? ",parent\n" : "\n");
}

std::string frame_row(const Scene& scene, const SceneFrame& frame, const Result& result) {
  std::string row = fmt::format("{},{:.6f},{},{},{:.3f}", frame.input.index, frame.input.time_s, result.label,
                                to_string(result.status), result.confidence);
  for (const Measure& measure : result.measures) {
    row += fmt::format(",{:.6g}", measure.value);
  }
  return row + (scene.is_video ? fmt::format(",{}\n", result.parent) : "\n");
}

bool has_rope(const Scene& scene, const SceneFrame& frame) {
  return !scene.is_video &&
         std::ranges::any_of(frame.results, [](const Result& result) { return result.mesh.radius_m > 0; });
}

}  // namespace

std::string csv_cell(std::string_view text) {
  const bool reads_as_formula = text.find_first_of("=+-@") == 0 && !recordings::parse_number(text);
  if (!reads_as_formula && text.find_first_of(",;\t\n\"") == std::string_view::npos) {
    return std::string(text);
  }
  return (reads_as_formula ? "\"'" : "\"") + recordings::replaced(text, "\"", "\"\"") + '"';
}

Tables::Tables(const std::filesystem::path& folder, bool has_covariance)
    : has_covariance_(has_covariance),
      folder_(folder),
      points_(folder / file_names::points),
      frames_(folder / file_names::frames) {}

std::vector<std::string_view> Tables::names_for(const Scene& scene, const SceneFrame& first) {
  std::vector<std::string_view> names{file_names::points, file_names::frames};
  if (!first.results.front().parameters.empty()) {
    names.push_back(file_names::parameters);
  }
  if (has_rope(scene, first)) {
    names.push_back(file_names::crossings);
  }
  if (first.results.front().field) {
    std::ranges::copy(StrainTables::names_for(scene), std::back_inserter(names));
  }
  return names;
}

void Tables::add(const Scene& scene, const SceneFrame& frame) {
  if (frame.place == 0) {
    points_.write(scene.is_video ? "frame,id,object,u,v,visible,uncertainty"
                                 : "frame,id,object,u,v,visible,x,y,z,uncertainty");
    points_.write(!has_covariance_ ? ""
                  : scene.is_video ? ",c_uu,c_vv,c_uv"
                                   : ",c_xx,c_yy,c_zz,c_xy,c_xz,c_yz");
    const Field* const field = frame.results.front().field.get();
    points_.write(field != nullptr && field->pixel_size_m ? ",u_m,v_m,uncertainty_m\n" : "\n");
    if (field != nullptr) {
      strain_.emplace(folder_, scene, field->pixel_size_m);
    }
    if (has_rope(scene, frame)) {
      crossings_.emplace(folder_ / file_names::crossings).write("frame,object,u,v,over,under,sign\n");
    }
    frames_.write(frames_header(scene, frame.results.front()));
  }
  for (const Result& result : frame.results) {
    points_.write(point_rows(scene, frame.input.index, result));
    frames_.write(frame_row(scene, frame, result));
    add_parameters(frame.input.index, result);
    for (std::size_t place = 0; crossings_ && place < result.crossings.size(); ++place) {
      const auto& [pixel, over, under, sign] = result.crossings[place];
      crossings_->write(fmt::format("{},{},{:.2f},{:.2f},{:.2f},{:.2f},{}\n", frame.input.index, result.label,
                                    pixel.x(), pixel.y(), over, under, sign));
    }
    for (std::size_t place = 0; strain_ && place < result.points.size(); ++place) {
      const TrackedPoint& point = result.points[place];
      strain_->add_point(frame.input.index, name_of(point, result.label, scene), result.label, point);
    }
  }
  if (strain_) {
    strain_->add_lines(scene, frame);
  }
}

std::string Tables::name_of(const TrackedPoint& point, int label, const Scene& scene) {
  const std::size_t number = numbers_.of(point, label, scene);
  return scene.point_ids.empty() ? std::to_string(number) : csv_cell(scene.point_ids.at(number));
}

void Tables::add_parameters(std::size_t frame, const Result& result) {
  for (const auto& [name, value] : result.parameters) {
    if (!parameters_) {
      parameters_.emplace(folder_ / file_names::parameters).write("frame,object,name,value\n");
    }
    parameters_->write(fmt::format("{},{},{},{:.7g}\n", frame, result.label, csv_cell(name), value));
  }
}

std::string Tables::point_rows(const Scene& scene, std::size_t frame, const Result& result) {
  std::string rows;
  for (const TrackedPoint& point : result.points) {
    const auto& [position, pixel, visible, id, strain, uncertainty, covariance, sample] = point;
    const std::string name = name_of(point, result.label, scene);
    fmt::format_to(std::back_inserter(rows), "{},{},{},{:.4f},{:.4f},{:d}", frame, name, result.label,
                   pixel.x(), pixel.y(), visible);
    rows += scene.is_video ? fmt::format(",{:.4f}", uncertainty)
                           : fmt::format(",{:.6f},{:.6f},{:.6f},{:.6f}", position.x(), position.y(),
                                         position.z(), uncertainty);
    for (const auto& [row, column] : {std::pair(0, 0), {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}) {
      if (has_covariance_ && (column < 2 || !scene.is_video)) {
        rows += fmt::format(",{:.6g}", covariance(row, column));
      }
    }
    if (const auto size_m = result.field ? result.field->pixel_size_m : std::nullopt) {
      rows += fmt::format(",{:.8g},{:.8g},{:.4g}", *size_m * pixel.x(), *size_m * pixel.y(),
                          *size_m * uncertainty);
    }
    rows += '\n';
  }
  return rows;
}

std::vector<TextOutput*> Tables::files() {
  std::vector<TextOutput*> all = strain_ ? strain_->files() : std::vector<TextOutput*>();
  all.push_back(&points_);
  for (std::optional<TextOutput>* table : {&parameters_, &crossings_}) {
    if (*table) {
      all.push_back(&**table);
    }
  }
  all.push_back(&frames_);
  return all;
}

}  // namespace limber::io
