#include <fmt/core.h>

#include <bit>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <limber/shapes/mesh_io.hpp>
#include <stdexcept>
#include <system_error>

#include "shapes/io/base64.hpp"
#include "shapes/io/vtk_cells.hpp"

namespace limber {
namespace {

using mesh_io::VtkCell;

/// Inline base64 keeps the file well-formed XML, and takes far less time than printing or compressing.
template <class Values>
std::string data_array(std::string_view name, std::string_view type, const Values& values,
                       int components = 1) {
  const std::uint64_t size = values.size() * sizeof(*values.data());
  std::string bytes(reinterpret_cast<const char*>(&size), sizeof(size));
  bytes.append(reinterpret_cast<const char*>(values.data()), size);
  const std::string shape = components > 1 ? fmt::format(R"( NumberOfComponents="{}")", components) : "";
  return fmt::format("<DataArray Name=\"{}\" type=\"{}\"{} format=\"binary\">{}</DataArray>\n", name, type,
                     shape, mesh_io::encode_base64(bytes));
}

struct Cells {
  std::size_t count = 0;
  std::string arrays;
};

template <std::size_t corners>
Cells encode_cells(const std::vector<std::array<int, corners>>& cells, VtkCell type) {
  std::vector<std::int32_t> ends(cells.size());
  for (std::size_t i = 0; i < ends.size(); ++i) {
    ends[i] = static_cast<std::int32_t>((i + 1) * corners);
  }
  return {cells.size(), data_array("connectivity", "Int32", cells) + data_array("offsets", "Int32", ends) +
                            data_array("types", "UInt8", std::vector(cells.size(), type))};
}

/// A volume's triangles are left out: viewers draw its boundary anyway, and the two would flicker.
Cells cells_of(const Mesh& mesh) {
  if (!mesh.tetrahedra.empty()) {
    return encode_cells(mesh.tetrahedra, VtkCell::tetrahedron);
  }
  if (!mesh.triangles.empty()) {
    return encode_cells(mesh.triangles, VtkCell::triangle);
  }
  return encode_cells(mesh.segments, VtkCell::line);
}

std::string point_data_of(const Mesh& mesh, const std::vector<bool>& visible,
                          const std::map<std::string, Eigen::VectorXd>& fields) {
  std::string arrays =
      data_array("visible", "UInt8", std::vector<std::uint8_t>(visible.begin(), visible.end()));
  if (!mesh.segments.empty()) {
    arrays += data_array("radius", "Float32", std::vector(visible.size(), static_cast<float>(mesh.radius_m)));
  }
  for (const auto& [name, values] : fields) {
    if (values.size() != mesh.vertices.cols() || name.find_first_of("<&\"") != std::string::npos) {
      throw std::invalid_argument(fmt::format("write_vtu: the field {} does not suit the mesh", name));
    }
    arrays += data_array(name, "Float32", Eigen::VectorXf(values.cast<float>()));
  }
  return arrays;
}

constexpr std::string_view layout = R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="{}" header_type="UInt64">
<UnstructuredGrid>
<Piece NumberOfPoints="{}" NumberOfCells="{}">
<PointData Scalars="visible">
{}</PointData>
<Points>
{}</Points>
<Cells>
{}</Cells>
</Piece>
</UnstructuredGrid>
</VTKFile>
)";

}  // namespace

void write_vtu(const std::filesystem::path& path, const Mesh& mesh, const std::vector<bool>& vertex_visible,
               const std::map<std::string, Eigen::VectorXd>& fields) {
  const auto vertex_count = static_cast<std::size_t>(mesh.vertices.cols());
  if (vertex_visible.size() != vertex_count) {
    throw std::invalid_argument(
        fmt::format("write_vtu: {} visibility flags for {} vertices", vertex_visible.size(), vertex_count));
  }
  const Eigen::Matrix3Xf points = mesh.vertices.cast<float>();
  const Cells cells = cells_of(mesh);
  const std::string point_data = point_data_of(mesh, vertex_visible, fields);

  std::ofstream file(path, std::ios::binary);
  file << fmt::format(layout, std::endian::native == std::endian::big ? "BigEndian" : "LittleEndian",
                      vertex_count, cells.count, point_data, data_array("Points", "Float32", points, 3),
                      cells.arrays);
  file.close();
  if (!file) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
}

}  // namespace limber
