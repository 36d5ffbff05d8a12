#pragma once

#include <filesystem>
#include <string_view>

/// The parts of a result.
namespace limber::io::file_names {

inline constexpr std::string_view summary = "summary.json";
inline constexpr std::string_view points = "points.csv";
inline constexpr std::string_view frames = "frames.csv";
inline constexpr std::string_view parameters = "parameters.csv";
inline constexpr std::string_view crossings = "crossings.csv";
inline constexpr std::string_view strain = "strain.csv";
inline constexpr std::string_view extensometers = "extensometers.csv";
inline constexpr std::string_view line_cuts = "line_cuts.csv";
inline constexpr std::string_view forces = "forces.csv";
inline constexpr std::string_view reactions = "reactions.csv";
inline constexpr std::string_view material = "learned_material.toml";
inline constexpr std::string_view outlines = "outlines.geojson";
inline constexpr std::string_view masks = "masks";
inline constexpr std::string_view meshes = "meshes";
inline constexpr std::string_view mesh_series = "meshes.pvd";
inline constexpr std::string_view video = "overlay.mp4";
inline constexpr std::string_view bag = "result.mcap";
inline constexpr std::string_view labels = "labels.tif";
inline constexpr std::string_view lineage = "lineage.csv";
inline constexpr std::string_view tracks = "tracks.csv";
inline constexpr std::string_view challenge = "ctc";
inline constexpr std::string_view challenge_tracks = "res_track.txt";
inline constexpr std::string_view report = "report.html";

inline constexpr std::string_view path = "grippers.csv";

/// Such as 000042.png in masks/, 000042_1.vtu in meshes/, and mask042.tif in ctc/.
inline bool is_frame(const std::filesystem::path& file) {
  const std::string stem = file.stem().string();
  if (file == challenge_tracks || (stem.starts_with("mask") && file.extension() == ".tif")) {
    return true;
  }
  return (file.extension() == ".png" || file.extension() == ".vtu") && stem.size() >= 6 &&
         stem.find_first_not_of("0123456789_") == std::string::npos;
}

}  // namespace limber::io::file_names
