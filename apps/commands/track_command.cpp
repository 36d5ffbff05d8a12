#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <limber/physics/material_file.hpp>
#include <limber/trackers/tracker.hpp>
#include <memory>
#include <span>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "apps/console.hpp"
#include "apps/track/run_track.hpp"

namespace limber::apps {
namespace {

std::string describe_kinds() {
  std::string text =
      "Each --object, with its --model and (--physics). The default is the first that takes the --shape "
      "given:\n";
  for (const ObjectKind& kind : object_kinds()) {
    text +=
        fmt::format("  {}: {}, in {}\n", kind.name, kind.description, kind.needs_depth ? "RGB-D" : "video");
    for (const ModelKind& model : kind.models) {
      text += fmt::format("    {:14}{} ({})\n", model.name, model.description,
                          fmt::join(std::span(model.physics).first(2), "|"));
    }
  }
  return text +
         "The default models in RGB-D also take any physics of `limber calibrate --help`.\n\nExamples:\n  "
         "limber track recording --object rope --mask first.png --out result\n"
         "  limber track realsense: --object cloth --select --out result\n"
         "  limber track nuclei.tif --object cells --channel 2 --out result";
}

void add_object_options(CLI::App& command, TrackSettings& settings) {
  command.option_defaults()->group("The object");
  add(command, "--object", "KIND", settings.object,
      "A kind from below, or such as 1=rope,2=cloth (default: outline)");
  add(command, "--mask", "PNG", settings.mask, "The object in the first frame; each label is one object");
  add(command, "--box", "U,V,W,H", settings.boxes,
      "In place of --mask: a box around an object; may be repeated");
  add(command, "--click", "U,V", settings.clicks,
      "In place of --mask: a pixel on an object, or several as U,V+U,V; repeat it for more objects");
  add(command, "--not", "U,V", settings.excluded,
      "With those: a pixel that is on no object; may be repeated");
  command.add_flag("--select", settings.select, "In place of --mask: mark the objects with the mouse");
  add(command, "--network", "DIR", settings.network,
      "A segmenter that marks the object, corrects drift and finds it again: see scripts/network");
  add(command, "--points", "CSV", settings.points,
      "Points to report, id,u,v or id,x,y,z (default: vertices)");
  add(command, "--grippers", "CSV", settings.grippers, "Points that hold the object: frame,id,x,y,z");
  add(command, "--masks", "DIR", settings.masks,
      "A mask for each frame, or a stack; in video other than cells, corrections of any frames");
  add(command, "--shape", "FILE", settings.shape,
      "A learned shape, a template, a solid's or a cloth's mesh, or a size such as 0.4x0.3m");
  add(command, "--model", "NAME", settings.model, "The shape model");
  add(command, "--physics", "NAME", settings.physics, "The predictor; none is constant velocity");
  add(command, "--material", "FILE", settings.material,
      "Predict with this material, from `limber calibrate`");
  command.add_flag("--calibrate", settings.calibrate, "Learn the material while tracking");
  add(command, "--length", "LENGTH", settings.length, "Of a rope that starts partly hidden: such as 1.2m");
  command.add_flag("--grows", settings.grows, "A curve's length may change");
  add(command, "--particles", "N", settings.particles,
      "In video, search with a particle filter first; try 300");
}

void add_strain_options(CLI::App& command, TrackSettings& settings) {
  command.option_defaults()->group("Strain on a patch");
  add(command, "--gauge", "LENGTH", settings.gauge,
      "Of the strain, such as 40px or 2mm (default: from the data)");
  add(command, "--extensometer", "U,V,U,V", settings.extensometers,
      "Follow the distance between two points; may be repeated");
  add(command, "--line-cut", "U,V,U,V", settings.line_cuts, "Write the field along a line; may be repeated");
}

void add_cell_options(CLI::App& command, TrackSettings& settings) {
  command.option_defaults()->group("Cells");
  add(command, "--corrections", "DIR", settings.corrections,
      "Masks of an earlier result, painted as they should be");
  add(command, "--edits", "CSV", settings.edits, "Set parents and join tracks: object,parent,same_as");
  add(command, "--slice-spacing", "LENGTH", settings.slice_spacing,
      "Of a volume, such as 3px or 2um (default: the file's)");
}

void add_recording_options(CLI::App& command, TrackSettings& settings) {
  command.option_defaults()->group("The source");
  add(command, "SOURCE", "", settings.input.sources,
      "A recording; or realsense:, openni2:, camera:0 or ros2:. Several are cameras on one scene");
  add_source_options(command, settings.input);
  add_stretch_options(command, settings.input);
  add(command, "--ignore", "PATH", settings.ignore,
      "A mask of pixels to ignore, such as a robot's, or a folder of them");
  add(command, "--pixel-size", "LENGTH", settings.pixel_size,
      "In video, for measures in SI units: such as 0.65um");
  add(command, "--down", "X,Y,Z", settings.down, "Gravity's direction (default: from the table, if any)")
      ->delimiter(',');
}

void add_graph_options(CLI::App& command, TrackSettings& settings) {
  command.option_defaults()->group("ROS 2");
  command.add_flag("--publish", settings.publish, "Publish each result on the topics under /limber");
  add(command, "--gripper-frame", "FRAME[:TOPIC]", settings.input.gripper_frames,
      "A gripper in tf, and a topic that says if it is closed; may be repeated");
  add(command, "--mask-topic", "NAME", settings.input.mask_topic, "A mask for each picture, with its stamp");
}

void add_run_options(CLI::App& command, TrackSettings& settings) {
  command.option_defaults()->group("The run");
  add(command, "--out", "DIR", settings.out, "The folder for the result");
  add(command, "--settings", "FILE", settings.settings_file,
      "TOML with any of these options; those typed here win");
  command.add_flag("--overwrite", settings.overwrite, "Replace an earlier result in DIR");
  command.add_flag("--smooth", settings.smooth, "In video, use later frames and masks too");
  command.add_flag("--periodic", settings.periodic, "Smooth a cycle: the first frame follows the last");
  command.add_flag("--covariance", settings.covariance, "Also write each point's covariance in points.csv");
  command.add_flag("--video", settings.video, "Also write the overlay as a video");
  command.add_flag("--mcap", settings.mcap, "Also write the result as ROS 2 messages, for RViz and Foxglove");
  command.add_flag("--show", settings.show, "Show the tracking in a window, in which it can be corrected");
  command.add_flag("--stream", settings.stream, "Print one line of JSON for each frame");
  command.add_flag("--realtime", settings.realtime, "Play a recording as if it were a camera");
  add(command, "--record", "DIR", settings.record, "Keep the frames, to be tracked again");
  add_threads_option(command, settings.threads);
}

}  // namespace

void add_track_command(CLI::App& program) {
  const auto settings = std::make_shared<TrackSettings>();
  settings->object = "outline";
  CLI::App& command = *program.add_subcommand("track", "Follow an object through a recording, or live");
  add_object_options(command, *settings);
  add_strain_options(command, *settings);
  add_cell_options(command, *settings);
  add_recording_options(command, *settings);
  add_graph_options(command, *settings);
  add_run_options(command, *settings);
  command.footer(describe_kinds());
  command.callback([settings, &command] {
    if (!settings->settings_file.empty()) {
      apply_settings_file(command, settings->settings_file);
    }
    if (command.count("--object") == 0 && !settings->material.empty()) {
      settings->object = read_material(settings->material).object;
    } else if (command.count("--object") == 0 && has_recorded_depth(settings->input)) {
      print_warning(
          "there is no --object, so an outline is tracked and the depth is not used. To use it, give "
          "--object rope, cloth or solid.");
    }
    if (settings->calibrate && settings->grippers.empty() && settings->input.gripper_frames.empty()) {
      print_warning(
          "there are no --grippers, so the learned material is right only if nothing holds the object.");
    }
    run_track(*settings);
  });
}

}  // namespace limber::apps
