#include <iostream>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "apps/recording/run_convert.hpp"
#include "apps/recording/run_info.hpp"

namespace limber::apps {

void add_source_options(CLI::App& command, SourceSettings& settings) {
  add(command, "--camera", "FILE", settings.cameras,
      "Intrinsics: from ROS, OpenCV, Kalibr, ORB-SLAM or Open3D, or a matrix");
  add(command, "--depth-scale", "N", settings.depth_scales,
      "Counts per metre of depth (default: the source's, or 1000)");
  add(command, "--color-topic", "NAME", settings.color_topics, "In a bag that has several");
  add(command, "--depth-topic", "NAME", settings.depth_topics, "The same for depth or clouds");
  add(command, "--size", "WxH", settings.size, "Of a camera's pictures (default: 640x480)");
}

void add_stretch_options(CLI::App& command, SourceSettings& settings) {
  command
      .add_option_function<std::string>(
          "--fps", [&settings](const std::string& text) { settings.fps = rate_of(text); },
          "Frames per second, such as 25 or 1/600 (default: the source's, or 30)")
      ->type_name("N");
  add(command, "--start", "WHEN", settings.start, "The first frame: such as 120, or 4.5s");
  add(command, "--end", "WHEN", settings.end, "The last frame");
  add(command, "--pose", "FILE", settings.poses,
      "The camera's pose in the world: one, or one for each frame");
  add(command, "--world", "NAME", settings.world, "In a bag, take the poses from tf, in this frame");
}

void add_info_command(CLI::App& program) {
  const auto settings = std::make_shared<SourceSettings>();
  CLI::App& command = *program.add_subcommand("info", "Say what a recording holds");
  add(command, "SOURCE", "", settings->sources, "A recording or a camera")->expected(1)->required();
  add_source_options(command, *settings);
  const auto as_json = std::make_shared<bool>();
  command.add_flag("--json", *as_json, "Print one JSON object");
  command.callback([settings, as_json] { std::cout << describe_source(*settings, *as_json); });
}

void add_convert_command(CLI::App& program) {
  const auto settings = std::make_shared<ConvertSettings>();
  CLI::App& command =
      *program.add_subcommand("convert", "Write a recording as color/, depth/ and camera.yaml");
  add(command, "SOURCE", "", settings->input.sources, "A recording or a camera")->expected(1)->required();
  add(command, "--out", "DIR", settings->out, "The folder to write")->required();
  command.add_flag("--overwrite", settings->overwrite, "Replace an earlier conversion in DIR");
  add_source_options(command, settings->input);
  add_stretch_options(command, settings->input);
  add_threads_option(command, settings->threads);
  command.callback([settings] { run_convert(*settings); });
}

void add_devices_command(CLI::App& program) {
  program.add_subcommand("devices", "List the cameras that are plugged in")->callback([] {
    std::cout << describe_devices();
  });
}

}  // namespace limber::apps
