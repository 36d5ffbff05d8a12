#include <fmt/core.h>

#include <array>
#include <limber/error.hpp>
#include <limber/shapes/mesh_io.hpp>
#include <limber/trackers/shape_files.hpp>
#include <regex>

#include "trackers/files/formats.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"
#include "vision/recordings/text/units.hpp"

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
namespace {

/// Nothing unless the name is a size, such as 0.4x0.3m.
std::optional<Mesh> rectangle_named(const std::filesystem::path& file) {
  const std::string name = file.filename().string();
  std::smatch parts;
  if (!std::regex_match(name, parts,
                        std::regex(R"(([0-9.,]{1,20}) ?(?:x|X|×) ?([0-9.,]{1,20}) ?([a-z]{0,20}))")) ||
      std::filesystem::exists(file)) {
    return std::nullopt;
  }
  const double unit_m = recordings::metres_per(parts.str(3)).value_or(0);
  const double width_m = unit_m * recordings::parse_number(parts.str(1)).value_or(0);
  const double height_m = unit_m * recordings::parse_number(parts.str(2)).value_or(0);
  if (!(width_m > 0 && height_m > 0)) {
    recordings::reject(file, "is no size. Give two lengths and their unit, as in 0.4x0.3m.");
  }
  Mesh rectangle;
  rectangle.vertices =
      Eigen::Matrix<double, 3, 4>{{0, width_m, width_m, 0}, {0, 0, height_m, height_m}, {0, 0, 0, 0}};
  rectangle.triangles = {{0, 1, 2}, {0, 2, 3}};
  return rectangle;
}

}  // namespace

Shape read_shape(const std::filesystem::path& file) {
  constexpr std::size_t most_mib = 128;
  if (std::optional<Mesh> rectangle = rectangle_named(file)) {
    return std::move(*rectangle);
  }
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
