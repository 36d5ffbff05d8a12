#include "io/physics/simulation_writer.hpp"

#include <fmt/format.h>

#include "io/results/file_names.hpp"
#include "io/results/tables.hpp"
#include "physics/properties.hpp"

namespace limber::io {

Parts SimulationWriter::parts(bool has_probes) {
  using namespace file_names;
  Parts all{points, frames, reactions, meshes, mesh_series, report};
  if (has_probes) {
    all.push_back(forces);
  }
  return all;
}

SimulationWriter::SimulationWriter(const std::filesystem::path& folder, const Episode& episode,
                                   const Material& material)
    : episode_(episode),
      bound_(episode.points),
      points_(folder / file_names::points),
      frames_(folder / file_names::frames),
      reactions_(folder / file_names::reactions),
      meshes_(folder, folder),
      stress_name_(physics::peak_stress_name(material)) {
  points_.write("frame,id,x,y,z\n");
  frames_.write(fmt::format("frame,time,strain_peak,{}\n", stress_name_));
  reactions_.write("frame,kind,id,fx,fy,fz\n");
  if (!episode.probes.all().empty()) {
    forces_.emplace(folder / file_names::forces).write("frame,id,fx,fy,fz\n");
  }
}

void SimulationWriter::add(std::size_t place, double time_s, const physics::Engine& engine) {
  constexpr std::size_t poses_shown = 6;
  const std::size_t frame = episode_.frames[place];
  add_points(frame, engine.shape());
  add_forces(frame, time_s, engine.forces());
  Result result;
  result.mesh = engine.shape();
  result.vertex_visible.assign(result.mesh.vertices.cols(), true);
  result.strain = engine.strain();
  const double strain = result.strain.strain.cwiseAbs().maxCoeff();
  const double stress = result.strain.stress.cwiseAbs().maxCoeff();
  frames_.write(fmt::format("{},{:.6f},{:.6g},{:.6g}\n", frame, episode_.start_s + time_s, strain, stress));
  meshes_.add(frame, episode_.start_s + time_s, {result});
  plots_["Peak strain"].add(time_s, Eigen::VectorXd::Constant(1, strain));
  if (place * (poses_shown - 1) >= poses_.size() * (episode_.frames.size() - 1)) {
    poses_.emplace_back(time_s, result.mesh.vertices);
  }
}

void SimulationWriter::close(StaticPage& page) {
  points_.close();
  frames_.close();
  reactions_.close();
  meshes_.index().close();
  if (forces_) {
    forces_->close();
  }
  page.add_poses(episode_.experiment.setup.shape, poses_, episode_.experiment.setup.world.gravity);
  page.add_heading("Over time");
  for (const auto& [title, curves] : plots_) {
    page.add_plot(title, curves);
  }
}

void SimulationWriter::add_points(std::size_t frame, const Mesh& shape) {
  std::string rows;
  for (std::size_t i = 0; i < bound_.size(); ++i) {
    auto* const point = std::get_if<shapes::MaterialPoint>(&bound_[i]);
    if (point != nullptr) {
      point->follow(shape);
    }
    const Eigen::Vector3d place = point != nullptr
                                      ? Eigen::Vector3d(point->anchor().of(shape.vertices) + point->offset())
                                      : shape.vertices.col(std::get<int>(bound_[i]));
    fmt::format_to(std::back_inserter(rows), "{},{},{:.6f},{:.6f},{:.6f}\n", frame,
                   csv_cell(episode_.point_ids[i]), place.x(), place.y(), place.z());
  }
  points_.write(rows);
}

void SimulationWriter::add_forces(std::size_t frame, double time_s, const Forces& forces) {
  constexpr std::size_t most_plots = 8;
  const auto cells = [](const std::string& id, const Eigen::Vector3d& force) {
    return fmt::format("{},{:.6g},{:.6g},{:.6g}\n", csv_cell(id), force.x(), force.y(), force.z());
  };
  const auto add_reaction = [&](std::string_view kind, const std::string& id, const Eigen::Vector3d& force) {
    reactions_.write(fmt::format("{},{},{}", frame, kind, cells(id, force)));
    if (const std::string title = fmt::format("Force of {} {}, N", kind, id);
        plots_.size() < most_plots || plots_.contains(title)) {
      plots_[title].add(time_s, force);
    }
  };
  for (const auto& [id, force] : forces.probes) {
    forces_->write(fmt::format("{},{}", frame, cells(episode_.probes.all()[id], force)));
  }
  for (const auto& [id, force] : forces.grippers) {
    add_reaction("gripper", episode_.grippers.all()[id], force);
  }
  for (std::size_t id = 0; id < forces.obstacles.size(); ++id) {
    add_reaction("obstacle", std::to_string(id), forces.obstacles[id]);
  }
  if (const World& world = episode_.experiment.setup.world; !world.pinned.empty() || !world.tethers.empty()) {
    add_reaction("pins", "all", forces.pinned);
  }
}

}  // namespace limber::io
