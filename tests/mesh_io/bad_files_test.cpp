#include <algorithm>
#include <limber/error.hpp>
#include <limber/shapes/mesh_io.hpp>
#include <optional>
#include <random>

#include "tests/catch.hpp"
#include "tests/mesh_io/support.hpp"

namespace limber::test {
namespace {

std::string complaint_about(const std::filesystem::path& path) {
  try {
    read_mesh(path);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no complaint";
}

std::optional<Mesh> read_unless_rejected(const std::filesystem::path& name, std::string_view content) {
  try {
    return read_content(name, content);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

template <class Cell>
bool are_within(const std::vector<Cell>& cells, const Points& vertices) {
  return std::ranges::all_of(cells, [&](const Cell& cell) {
    return std::ranges::min(cell) >= 0 && std::ranges::max(cell) < vertices.cols();
  });
}

bool is_sound(const Mesh& mesh) {
  return mesh.vertices.allFinite() && !mesh.triangles.empty() && are_within(mesh.triangles, mesh.vertices) &&
         are_within(mesh.tetrahedra, mesh.vertices);
}

struct Mistake {
  const char* sample;
  const char* from;
  const char* to;
  const char* complaint;
};

constexpr auto mistakes = std::to_array<Mistake>({
    {"surface/meshio.obj", "v 0.5 -1.0 2.0", "v 0.5 -1.0", "line 2 has nothing where a number should be"},
    {"surface/meshio.obj", "v 1.5 -1.0 2.0", "v 1.5 -1.0 2mm", "line 3 has \"2mm\" where a number"},
    {"surface/meshio.obj", "v 0.5 -1.0 2.0", "v 0.5 -1.0 nan", "the coordinate nan"},
    {"surface/meshio.obj", "v 0.5 -1.0 2.0", "v 0.5 -1.0 1e300", "the coordinate 1e+300"},
    {"surface/meshio.obj", "v 0.5", "v\u00A00.5", "plain ASCII"},
    {"surface/meshio.obj", "f 1 3", "f 0 3", "counted from 1"},
    {"surface/meshio.obj", "f 1 3", "f -9 3", "counted from 1"},
    {"surface/meshio.obj", "f 1 3", "f 9 3", "it has 8 vertices, but its cells need 9"},
    {"surface/meshio.obj", "f 1 3", "f 1.5 3", "does not exist"},
    {"surface/meshio.obj", "f 1 3", "f", "face 1 has fewer than 3 corners"},
    {"surface/meshio.obj", "\nf ", "\nl ", "no faces and no tetrahedra"},
    {"surface/meshio_ascii.ply", "vertex 8", "vertex 99999999999", "more than the limit"},
    {"surface/meshio_ascii.ply", "vertex 8", "vertex -8", "is given as -8"},
    {"surface/meshio_ascii.ply", "face 6", "face 5", "more data than its header declares"},
    {"surface/meshio_ascii.ply", "double z", "double w", "no property \"z\""},
    {"surface/meshio_ascii.ply", "double z", "complex z", "\"complex\" is not a type of number"},
    {"surface/meshio_binary.ply", "face 12", "face 13", "end too soon"},
    {"surface/meshio_ascii.stl", "endsolid", "", "\"endsolid\" should follow"},
    {"volume/meshio_4.2_ascii.vtk", "UNSTRUCTURED_GRID", "STRUCTURED_POINTS", "Save it as UNSTRUCTURED_GRID"},
    {"volume/meshio_4.2_ascii.vtk", "CELLS 9", "CELLS 8", "does not match"},
    {"volume/meshio_5.1_ascii.vtk", "CELL_TYPES", "POINT_DATA", "9 cells but 0 cell types"},
    {"volume/meshio_5.1_ascii.vtk", "# vtk", "<?xml", "does not start with"},
    {"volume/meshio_ascii.vtu", "</Cells>", "", "not well-formed XML"},
    {"volume/meshio_ascii.vtu", "UnstructuredGrid", "PolyData", "not a VTK unstructured grid"},
    {"volume/meshio_ascii.vtu", "Points=\"8\"", "Points=\"9\"", "fewer than the 27 numbers"},
    {"volume/meshio_ascii.vtu", "\"offsets\"", "\"other\"", "no array \"offsets\""},
    {"volume/meshio_zlib.vtu", "Points=\"8\"", "Points=\"9\"", "192 bytes where 216 are needed"},
    {"volume/meshio_zlib.vtu", "eJ", "eK", "a compressed array is damaged"},
    {"volume/meshio_base64.vtu", "AAAA", "AA*A", "not valid base64"},
});

TEST_CASE("A mistake in a file is named, with the file") {
  for (const Mistake& mistake : mistakes) {
    const std::filesystem::path path = sample(mistake.sample);
    const ScratchFile file(path.filename(), replaced(content_of(path), mistake.from, mistake.to));
    CHECK_THAT(complaint_about(file.path()),
               StartsWith(file.path().string()) && ContainsSubstring(mistake.complaint));
  }
}

TEST_CASE("What is no readable mesh gets a remedy") {
  CHECK_THAT(complaint_about(sample("absent.obj")), EndsWith("Give the path of a mesh file."));
  CHECK_THAT(complaint_about(sample("surface")), EndsWith("Give the path of a mesh file."));
  CHECK_THAT(complaint_about(ScratchFile("a.ply").path()), ContainsSubstring("is empty"));
  CHECK_THAT(complaint_about(ScratchFile("a.step", "ISO").path()), ContainsSubstring(".obj, .ply, .stl"));
  CHECK_THAT(complaint_about(sample("vtk_lz4.vtu")), ContainsSubstring("Save it with zlib"));
}

TEST_CASE("A file or a polygon over its limit is refused") {
  std::string text = "v 0 0 0\nf";
  for (int i = 0; i < 1025; ++i) {
    text += " 1";
  }
  const ScratchFile file("large.obj", text);
  CHECK_THAT(complaint_about(file.path()), ContainsSubstring("limit of 1024 corners"));
  std::filesystem::resize_file(file.path(), (512 << 20) + 1);
  CHECK_THAT(complaint_about(file.path()), ContainsSubstring("limit of 536870912"));
}

TEST_CASE("A file that is cut short is rejected, unless its geometry is whole") {
  const auto path = GENERATE(from_range(samples_in("")));
  const std::string bytes = content_of(path);
  const std::optional<Mesh> whole = read_unless_rejected(path, bytes);
  // These formats do not say where they end, so a cut may leave a smaller mesh.
  const bool open_ended = path.extension() == ".obj" || path.extension() == ".vtk";
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const std::size_t size = random() % bytes.size();
    CAPTURE(path, size);
    const std::optional<Mesh> mesh = read_unless_rejected(path, bytes.substr(0, size));
    CHECK((!mesh || (open_ended ? is_sound(*mesh) : mesh->triangles == whole.value().triangles)));
  }
}

TEST_CASE("A damaged file is rejected or gives a sound mesh") {
  const auto path = GENERATE(from_range(samples_in("")));
  const std::string original = content_of(path);
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    std::string bytes = original;
    for (int hit = 0; hit <= trial % 3; ++hit) {
      // Digits get past the parsing of text, and on to the checks behind it.
      const auto byte = static_cast<char>(trial % 2 == 0 ? random() : '0' + random() % 10);
      bytes[random() % bytes.size()] = byte;
    }
    CAPTURE(path, trial);
    const std::optional<Mesh> mesh = read_unless_rejected(path, bytes);
    CHECK((!mesh || is_sound(*mesh)));
  }
}

}  // namespace
}  // namespace limber::test
