#include "io/results/strain_tables.hpp"

#include <fmt/core.h>

#include "io/results/field_lines.hpp"
#include "io/results/field_quantities.hpp"
#include "io/results/file_names.hpp"

namespace limber::io {
namespace {

/// In strain.csv, `visible` comes after so many quantities.
constexpr std::size_t quantities_before_visible = 5;

/// Cells for the quantities, with `inserted` after the first few, then the state, then the lengths again in
/// metres. `cell(place, factor)` gives one.
template <typename Cell>
std::string quantity_cells(std::string_view inserted, std::string_view state,
                           std::optional<double> pixel_size_m, Cell cell) {
  std::string row;
  for (std::size_t place = 0; place < quantities.size(); ++place) {
    row.append(place == quantities_before_visible ? inserted : "")
        .append(",")
        .append(cell(place, std::nullopt));
  }
  row.append(",").append(state);
  for (std::size_t place = 0; pixel_size_m && place < quantities.size(); ++place) {
    row += quantities.at(place).is_length ? ',' + cell(place, pixel_size_m) : "";
  }
  return row + '\n';
}

std::string quantity_names(std::string_view inserted, std::optional<double> pixel_size_m) {
  return quantity_cells(inserted, "state", pixel_size_m, [](std::size_t place, std::optional<double> factor) {
    return std::string(quantities.at(place).name) + (factor ? "_m" : "");
  });
}

std::string quantity_values(const FieldSample& sample, std::string_view inserted,
                            std::optional<double> pixel_size_m) {
  const QuantityValues values = quantities_of(sample);
  return quantity_cells(
      inserted, to_string(sample.state), pixel_size_m, [&](std::size_t place, std::optional<double> factor) {
        const double value = values.at(place);
        return factor ? fmt::format("{:.7g}", value * *factor)
                      : fmt::format("{:.{}f}", value, quantities.at(place).is_length ? 4 : 7);
      });
}

}  // namespace

StrainTables::StrainTables(const std::filesystem::path& folder, const Scene& scene,
                           std::optional<double> pixel_size_m)
    : pixel_size_m_(pixel_size_m), strain_(folder / file_names::strain) {
  strain_.write("frame,id,object" + quantity_names(",visible", pixel_size_m_));
  if (!scene.extensometers.empty()) {
    extensometers_.emplace(folder / file_names::extensometers)
        .write(fmt::format("frame,time,id,length,elongation,strain,log_strain,sd_strain{}\n",
                           pixel_size_m_ ? ",length_m,elongation_m" : ""));
  }
  if (!scene.line_cuts.empty()) {
    cuts_.emplace(folder / file_names::line_cuts)
        .write(fmt::format("frame,id,distance{},first_u,first_v{}", pixel_size_m_ ? ",distance_m" : "",
                           quantity_names("", pixel_size_m_)));
  }
}

std::vector<std::string_view> StrainTables::names_for(const Scene& scene) {
  std::vector<std::string_view> names{file_names::strain};
  if (!scene.extensometers.empty()) {
    names.push_back(file_names::extensometers);
  }
  if (!scene.line_cuts.empty()) {
    names.push_back(file_names::line_cuts);
  }
  return names;
}

void StrainTables::add_point(std::size_t frame, const std::string& name, int label,
                             const TrackedPoint& point) {
  const FieldSample sample = point.sample.value_or(FieldSample{FieldSample::State::unmatched});
  strain_.write(fmt::format("{},{},{}{}", frame, name, label,
                            quantity_values(sample, point.visible ? ",1" : ",0", pixel_size_m_)));
}

void StrainTables::add_lines(const Scene& scene, const SceneFrame& frame) {
  const auto in_metres = [&](double pixels) {
    return pixel_size_m_ ? fmt::format(",{:.7g}", pixels * *pixel_size_m_) : "";
  };
  for (std::size_t id = 0; extensometers_ && id < scene.extensometers.size(); ++id) {
    const auto [length_px, elongation_px, strain, uncertainty] =
        extension_of(scene.extensometers[id], frame.results);
    extensometers_->write(fmt::format("{},{:.6f},{},{:.4f},{:.4f},{:.7f},{:.7f},{:.7f}{}{}\n",
                                      frame.input.index, frame.input.time_s, id, length_px, elongation_px,
                                      strain, std::log1p(strain), uncertainty, in_metres(length_px),
                                      in_metres(elongation_px)));
  }
  for (std::size_t id = 0; cuts_ && id < scene.line_cuts.size(); ++id) {
    for (const auto& [distance_px, pixel, sample] : cut_along(scene.line_cuts[id], frame.results)) {
      cuts_->write(fmt::format("{},{},{:.3f}{},{:.3f},{:.3f}{}", frame.input.index, id, distance_px,
                               in_metres(distance_px), pixel.x(), pixel.y(),
                               quantity_values(sample, "", pixel_size_m_)));
    }
  }
}

std::vector<TextOutput*> StrainTables::files() {
  std::vector<TextOutput*> all{&strain_};
  for (std::optional<TextOutput>* table : {&extensometers_, &cuts_}) {
    if (*table) {
      all.push_back(&**table);
    }
  }
  return all;
}

}  // namespace limber::io
