#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "apps/physics/settings.hpp"

namespace limber::apps {
namespace {

std::string describe_physics() {
  std::string text = "Each --object, with its --physics. The default is the first:\n";
  for (const std::string_view object : {"rope", "cloth", "solid"}) {
    text += fmt::format("  {}\n", object);
    for (const PhysicsModel& model : physics_models(object)) {
      text += fmt::format("    {:16}{}{}\n", model.name, model.description,
                          model.is_general ? "" : "; not for tracking");
    }
  }
  return text;
}

/// Those that say what is watched, and what is done to it.
void add_episode_options(CLI::App& command, PhysicsSettings& settings) {
  TrackSettings& track = settings.track;
  add(command, "--object", "KIND", track.object, "rope, cloth or solid (default: the material's)");
  add(command, "--grippers", "CSV", settings.grippers, "Points that hold the object: frame,id,x,y,z");
  add(command, "--pin", "X,Y,Z,R", settings.pins,
      "A ball within which the object is clamped; may be repeated");
  add(command, "--down", "X,Y,Z", track.down, "Gravity's direction (default: from the table, if any)")
      ->delimiter(',');
  add(command, "--floor", "HEIGHT", settings.floor_m, "Of a level table, in metres above the origin");
  add_threads_option(command, track.threads);
  command.add_flag("--overwrite", track.overwrite, "Replace an earlier result");

  command.option_defaults()->group("For a recording");
  add(command, "--mask", "PNG", settings.masks, "The object in the first frame");
  add(command, "--box", "U,V,W,H", track.boxes, "In place of --mask: a box around the object");
  add(command, "--click", "U,V", track.clicks, "In place of --mask: a pixel on the object");
  add(command, "--shape", "FILE", track.shape, "A solid's own mesh");
  add(command, "--length", "LENGTH", track.length, "Of a rope that starts partly hidden: such as 1.2m");
  add_source_options(command, track.input);
  add_stretch_options(command, track.input);
  command.get_option("--fps")->group("Options");
}

void add_measurement_options(CLI::App& command, PhysicsSettings& settings) {
  add(command, "--probe", "CSV", settings.probes,
      "A ball that pushes: frame,id,x,y,z,radius, and fx,fy,fz if measured");
  add(command, "--held", "ID,ID...", settings.held, "The markers that are held")
      ->delimiter(',')
      ->group("For a tracks file");
}

void add_calibrate_command(CLI::App& program) {
  const auto settings = std::make_shared<PhysicsSettings>();
  TrackSettings& track = settings->track;
  CLI::App& command =
      *program.add_subcommand("calibrate", "Fit a material to recordings or to tracks of markers");
  add(command, "SOURCE", "", track.input.sources,
      "Recordings, or CSV files of frame,id,x,y,z, all of one object")
      ->required();
  add(command, "--out", "FILE", track.out, "The material, as TOML. A report goes beside it")->required();
  add(command, "--physics", "NAME", track.physics, "One of those below, or auto to try them all");
  add(command, "--material", "FILE", track.material, "A first guess (default: a typical material)");
  add(command, "--mass", "KG", settings->mass_kg, "Of the whole object, if it has been weighed");
  add(command, "--fit", "NAME,...", settings->fit, "Fit only these values of the material file")
      ->delimiter(',');
  add(command, "--regions", "N", settings->regions, "Let the stiffness differ between N parts");
  add_measurement_options(command, *settings);
  add_episode_options(command, *settings);
  command.footer(
      describe_physics() +
      "\nWith several sources, give --mask, --grippers and --probe once for each.\n\nExamples:\n"
      "  limber calibrate a.csv b.csv --object rope --held 0,1,11,12 --fps 100 --down 0,0,-1 --out "
      "cable.toml\n"
      "  limber calibrate recording --object solid --mask first.png --probe probe.csv --out foam.toml");
  command.callback([settings] { run_calibrate(*settings); });
}

void add_predict_command(CLI::App& program) {
  const auto settings = std::make_shared<PhysicsSettings>();
  TrackSettings& track = settings->track;
  CLI::App& command =
      *program.add_subcommand("predict", "Simulate an object from its first frame, with no further look");
  add(command, "SOURCE", "", track.input.sources, "A recording, or a CSV file of frame,id,x,y,z")
      ->expected(1)
      ->required();
  add(command, "--out", "DIR", track.out, "The folder for the result")->required();
  add(command, "--material", "FILE", track.material, "From `limber calibrate`");
  add(command, "--physics", "NAME", track.physics, "One of those below (default: the material's)");
  add(command, "--integrator", "NAME", settings->simulator.integrator,
      "bdf2, implicit-euler, static, explicit-euler, verlet, rk4 or xpbd");
  add(command, "--step", "SECONDS", settings->simulator.step_s, "The longest time step");
  add(command, "--duration", "SECONDS", settings->duration_s,
      "How long (default: as long as the paths, or the source)");
  add_measurement_options(command, *settings);
  add_episode_options(command, *settings);
  add(command, "--points", "CSV", track.points, "Points to report, id,u,v or id,x,y,z (default: vertices)");
  command.footer(describe_physics() +
                 "\nExample:\n  limber predict recording --mask first.png --material foam.toml --probe "
                 "path.csv --out result");
  command.callback([settings] { run_predict(*settings); });
}

void add_plan_command(CLI::App& program) {
  const auto settings = std::make_shared<PlanSettings>();
  TrackSettings& track = settings->physics.track;
  CLI::App& command =
      *program.add_subcommand("plan", "Find how to move the held points so that an object takes a shape");
  add(command, "SOURCE", "", track.input.sources, "A recording, from whose last frame the plan starts")
      ->expected(1)
      ->required();
  add(command, "--points", "CSV", track.points, "Points as they lie in the first frame: id,u,v or id,x,y,z")
      ->required();
  add(command, "--held", "ID,ID...", settings->held, "Those of them that grippers move")
      ->delimiter(',')
      ->required();
  add(command, "--goal", "CSV", settings->goal, "Where some or all of them are wanted: id,x,y,z")->required();
  add(command, "--out", "DIR", track.out, "The folder for the path and the prediction")->required();
  add(command, "--material", "FILE", track.material, "From `limber calibrate` (default: a typical material)");
  add(command, "--physics", "NAME", track.physics, "As for `limber predict` (default: the material's)");
  add(command, "--tolerance", "M", settings->tolerance_m,
      "The mean distance that counts as there (default: 0.005)");
  add(command, "--effort", "SECONDS", settings->effort_s,
      "About how long to search (default: 1.3 for a rope, else 12)");
  command.option_defaults()->group("Limits");
  add(command, "--speed", "M/S", settings->limits.speed_m_per_s, "Of a gripper (default: 0.1)");
  add(command, "--stretch", "SHARE", settings->limits.stretch,
      "By which the object may lengthen (default: 0.05)");
  add(command, "--reach", "[ID:]X,Y,Z,R", settings->reaches,
      "A ball that one gripper stays in, or all; may be repeated");
  add(command, "--obstacle", "X,Y,Z,R|MESH", settings->obstacles,
      "A ball or a mesh file, in metres; may be repeated");
  add(command, "--clearance", "M", settings->limits.clearance_m,
      "Between a gripper and an obstacle (default: 0.01)");
  command.option_defaults()->group("Options");
  add_episode_options(command, settings->physics);
  command.footer(
      "Example:\n  limber plan recording --object rope --mask first.png --points points.csv --held 0,19 "
      "--goal "
      "goal.csv --out plan");
  command.callback([settings] { run_plan(*settings); });
}

void add_simulate_command(CLI::App& program) {
  const auto settings = std::make_shared<TrackSettings>();
  CLI::App& command = *program.add_subcommand("simulate", "Run a scene from a TOML file");
  add(command, "SCENE", "", settings->settings_file,
      "The object, its material, its surroundings and what is done to it")
      ->required();
  add(command, "--out", "DIR", settings->out, "The folder for the result")->required();
  command.add_flag("--overwrite", settings->overwrite, "Replace an earlier result in DIR");
  command.footer(R"(A scene, in SI units with z up:
  object = "cloth"
  duration_s = 2
  [shape]
  corner = [-0.2, -0.2, 0.15]
  along = [0.4, 0, 0]
  across = [0, 0.4, 0]
  [[obstacles]]
  centre = [0, 0, 0]
  radius_m = 0.1)");
  command.callback([settings] { run_simulate(settings->settings_file, settings->out, settings->overwrite); });
}

void add_warp_command(CLI::App& program) {
  const auto settings = std::make_shared<WarpSettings>();
  CLI::App& command =
      *program.add_subcommand("warp", "Carry a picture or a volume image along with a deformed mesh");
  add(command, "IMAGE", "", settings->image, "A picture, or a stack as a TIFF file or a folder")->required();
  add(command, "--from", "MESH", settings->from, "The mesh as the image shows it")->required();
  add(command, "--to", "MESH", settings->to, "The same mesh, deformed")->required();
  add(command, "--out", "FILE", settings->out, "The picture or TIFF stack to write")->required();
  add(command, "--camera", "FILE", settings->camera, "The intrinsics that project the meshes into a picture");
  add(command, "--voxel-size", "X,Y,Z", settings->voxel_size,
      "Or else a pixel's size in the meshes' unit (default: 1)")
      ->delimiter(',');
  add(command, "--origin", "X,Y,Z", settings->origin,
      "And where the first pixel's centre is (default: 0,0,0)")
      ->delimiter(',');
  command.add_flag("--overwrite", settings->overwrite, "Replace FILE");
  command.callback([settings] { run_warp(*settings); });
}

}  // namespace

void add_physics_commands(CLI::App& program) {
  add_calibrate_command(program);
  add_predict_command(program);
  add_plan_command(program);
  add_simulate_command(program);
  add_warp_command(program);
}

}  // namespace limber::apps
