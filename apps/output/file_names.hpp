#pragma once

#include <array>
#include <string_view>

/// The parts of a result.
namespace limber::apps::file_names {

inline constexpr std::string_view summary = "summary.json";
inline constexpr std::string_view points = "points.csv";
inline constexpr std::string_view frames = "frames.csv";
inline constexpr std::string_view parameters = "parameters.csv";
inline constexpr std::string_view strain = "strain.csv";
inline constexpr std::string_view forces = "forces.csv";
inline constexpr std::string_view reactions = "reactions.csv";
inline constexpr std::string_view material = "learned_material.toml";
inline constexpr std::string_view outlines = "outlines.geojson";
inline constexpr std::string_view masks = "masks";
inline constexpr std::string_view meshes = "meshes";
inline constexpr std::string_view mesh_series = "meshes.pvd";
inline constexpr std::string_view film = "overlay.mp4";
inline constexpr std::string_view bag = "result.mcap";
inline constexpr std::string_view report = "report.html";

/// A plan's alone. Other runs leave it be, since it is a common name for an input.
inline constexpr std::string_view path = "grippers.csv";

/// The summary vouches for the others, so it comes last.
inline constexpr std::array all{points, frames, parameters,  strain, forces, reactions, material, outlines,
                                masks,  meshes, mesh_series, film,   bag,    report,    summary};

}  // namespace limber::apps::file_names
