#include "io/results/mesh_series.hpp"

#include <fmt/core.h>

#include <limber/shapes/mesh_io.hpp>

#include "io/results/file_names.hpp"
#include "vision/recordings/files.hpp"

namespace limber::io {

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
    std::map<std::string, Eigen::VectorXd> fields;
    if (const auto& [strain, stress] = results[i].strain; strain.size() > 0) {
      fields = {{"strain", strain}, {"stress", stress}};
    }
    write_vtu(unfinished_, results[i].mesh, results[i].vertex_visible, fields);
    std::filesystem::rename(unfinished_, folder_ / file);
    index_.write(
        fmt::format("    <DataSet timestep=\"{:.6f}\" part=\"{}\" file=\"{}\"/>\n", time_s, i, file));
  }
}

}  // namespace limber::io
