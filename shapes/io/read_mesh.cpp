#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <limber/error.hpp>
#include <limber/shapes/mesh_io.hpp>

#include "core/decode.hpp"
#include "shapes/io/assembly.hpp"
#include "shapes/io/checks.hpp"
#include "shapes/io/formats.hpp"
#include "shapes/io/text.hpp"

namespace limber {

namespace mesh_io {
namespace {

struct Format {
  std::string_view extension;
  CellSoup (*parse)(std::string_view bytes);
};

constexpr auto formats = std::to_array<Format>({
    {".obj", parse_obj},
    {".ply", parse_ply},
    {".stl", parse_stl},
    {".vtk", parse_legacy_vtk},
    {".vtu", parse_vtu},
});

const Format& format_of(const std::filesystem::path& path) {
  for (const Format& format : formats) {
    if (same_word(path.extension().string(), format.extension)) {
      return format;
    }
  }
  reject("its name does not end in .obj, .ply, .stl, .vtk or .vtu",
         "Export the mesh in one of those formats");
}

std::string load(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) {
    reject(error.message(), "Give the path of a mesh file");
  }
  if (size == 0) {
    reject("the file is empty");
  }
  std::string bytes(checked_count(static_cast<double>(size), max_file_bytes, "bytes"), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    reject(std::generic_category().message(errno), "Check that the file can be read");
  }
  return marked_encoding(bytes) != nullptr && !is_binary_stl(bytes) ? decode_text(bytes) : std::move(bytes);
}

CellSoup parse(const std::filesystem::path& path) {
  const std::string bytes = load(path);
  return format_of(path).parse(bytes);
}

}  // namespace
}  // namespace mesh_io

Mesh read_mesh(const std::filesystem::path& path) {
  try {
    return mesh_io::assemble(mesh_io::parse(path));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace limber
