#include <fmt/core.h>

#include <array>
#include <limber/error.hpp>
#include <limber/shapes/mesh_io.hpp>
#include <limber/trackers/shape_files.hpp>

#include "trackers/files/formats.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::tracking {

bool is_mesh_name(const std::filesystem::path& file) {
  constexpr std::array endings{".obj", ".ply", ".stl", ".vtk", ".vtu"};
  return std::ranges::count(endings, recordings::lower_case(file.extension().string())) > 0;
}

void check_format_version(double version, int newest) {
  if (version != newest) {
    throw InputError(
        version > newest
            ? fmt::format("has format version {}, and this limber reads up to {}. Get a newer limber.",
                          version, newest)
            : fmt::format("has no format_version that limber knows. The present one is {}.", newest));
  }
}

}  // namespace limber::tracking

namespace limber {

Shape read_shape(const std::filesystem::path& file) {
  constexpr std::size_t most_mib = 128;
  if (tracking::is_mesh_name(file)) {
    return read_mesh(file);
  }
  const std::string text = recordings::read_text(file, most_mib);
  try {
    const bool is_learned = text.substr(0, 200).find("\"learned shape\"") != std::string::npos;
    return is_learned ? Shape(tracking::parse_learned(text)) : Shape(tracking::parse_template(text));
  } catch (const InputError& error) {
    recordings::reject(file, error.what());
  }
}

}  // namespace limber
