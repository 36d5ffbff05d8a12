#include "io/results/mesh_series.hpp"

#include <fmt/core.h>

#include <limber/shapes/mesh_io.hpp>

#include "io/results/field_quantities.hpp"
#include "io/results/file_names.hpp"
#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

void write_mesh(const std::filesystem::path& file, const Result& result) {
  std::map<std::string, Eigen::VectorXd> fields;
  if (const auto& [strain, stress] = result.strain; strain.size() > 0) {
    fields = {{"strain", strain}, {"stress", stress}};
  }
  write_vtu(file, result.mesh, result.vertex_visible, fields);
}

void write_field(const std::filesystem::path& file, const Field& field) {
  constexpr int most_vertices = 50'000;  // About 9 MB.
  const FieldMesh shown(field, most_vertices);
  std::map<std::string, Eigen::VectorXd> fields;
  for (std::size_t place = 0; const auto& [name, is_length] : quantities) {
    Eigen::VectorXd& values = fields[std::string(name)] = Eigen::VectorXd(shown.values.size());
    std::ranges::transform(shown.values, values.begin(),
                           [&](const QuantityValues& all) { return all.at(place); });
    if (is_length && field.pixel_size_m) {
      fields[std::string(name) + "_m"] = *field.pixel_size_m * values;
    }
    ++place;
  }
  write_vtu(file, shown.mesh, std::vector(shown.values.size(), true), fields);
}

}  // namespace

MeshSeries::MeshSeries(const std::filesystem::path& folder, const std::filesystem::path& draft)
    : folder_(folder),
      unfinished_(draft / ".unfinished.vtu"),
      index_(folder / file_names::mesh_series, "  </Collection>\n</VTKFile>\n") {
  std::filesystem::create_directory(folder / file_names::meshes);
  index_.write("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n  <Collection>\n");
}

std::string MeshSeries::file_of(std::size_t frame, const std::vector<Result>& results, std::size_t object) {
  const std::string ending = results.size() == 1 ? ".vtu" : fmt::format("_{}.vtu", results[object].label);
  return fmt::format("{}/{}", file_names::meshes, recordings::frame_file_name(frame, ending));
}

void MeshSeries::add(std::size_t frame, double time_s, const std::vector<Result>& results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string file = file_of(frame, results, i);
    results[i].field ? write_field(unfinished_, *results[i].field) : write_mesh(unfinished_, results[i]);
    std::filesystem::rename(unfinished_, folder_ / file);
    index_.write(
        fmt::format("    <DataSet timestep=\"{:.6f}\" part=\"{}\" file=\"{}\"/>\n", time_s, i, file));
  }
}

}  // namespace limber::io
