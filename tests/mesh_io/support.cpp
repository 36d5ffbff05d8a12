#include "tests/mesh_io/support.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <fstream>
#include <limber/shapes/mesh_io.hpp>
#include <random>
#include <sstream>
#include <stdexcept>

namespace limber::test {

namespace fs = std::filesystem;

ScratchFile::ScratchFile(const fs::path& name, std::string_view content) {
  static std::random_device random;
  const std::string unique = std::to_string(std::uniform_int_distribution<std::uint64_t>()(random));
  path_ = fs::temp_directory_path() / ("limber-" + unique + "-" + name.string());
  std::ofstream(path_, std::ios::binary) << content;
}

ScratchFile::~ScratchFile() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

fs::path sample(std::string_view name) {
  return fs::path(LIMBER_DATA_DIR) / "meshes" / name;
}

std::vector<fs::path> samples_in(std::string_view folder) {
  std::vector<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator(sample(folder))) {
    if (entry.is_regular_file()) {
      paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::string content_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  std::size_t at = text.find(from);
  if (at == std::string::npos) {
    throw std::logic_error("the text has no " + std::string(from));
  }
  for (; at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

Mesh read_content(const fs::path& name, std::string_view content) {
  return read_mesh(ScratchFile(name.filename(), content).path());
}

Eigen::Vector3d area_vector(const Mesh& mesh, const Triangle& triangle) {
  const Eigen::Vector3d corner = mesh.vertices.col(triangle[0]);
  return (mesh.vertices.col(triangle[1]) - corner).cross(mesh.vertices.col(triangle[2]) - corner);
}

}  // namespace limber::test
