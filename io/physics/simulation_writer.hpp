#pragma once

#include "io/folders/output_folder.hpp"
#include "io/folders/text_output.hpp"
#include "io/physics/episode.hpp"
#include "io/physics/static_page.hpp"
#include "io/results/mesh_series.hpp"
#include "physics/engine.hpp"

namespace limber::io {

/// Writes the state of a simulation, frame by frame. It does not keep the episode alive.
class SimulationWriter {
 public:
  /// The parts of a result that it writes, and the report.
  [[nodiscard]] static Parts parts(bool has_probes);

  SimulationWriter(const std::filesystem::path& folder, const Episode& episode, const Material& material);

  /// `place` is among the episode's frames.
  void add(std::size_t place, double time_s, const physics::Engine& engine);

  /// Also adds images and plots to `page`.
  void close(StaticPage& page);

 private:
  void add_points(std::size_t frame, const Mesh& shape);
  void add_forces(std::size_t frame, double time_s, const Forces& forces);

  const Episode& episode_;
  std::vector<std::variant<int, shapes::MaterialPoint>> bound_;
  TextOutput points_;
  TextOutput frames_;
  TextOutput reactions_;
  std::optional<TextOutput> forces_;
  MeshSeries meshes_;
  std::string_view stress_name_;
  std::map<std::string, Curves> plots_;
  std::vector<std::pair<double, Points>> poses_;
};

}  // namespace limber::io
