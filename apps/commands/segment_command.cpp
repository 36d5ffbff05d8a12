#include <CLI/CLI.hpp>
#include <memory>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "apps/segment/run_segment.hpp"

namespace limber::apps {

void add_segment_command(CLI::App& program) {
  const auto settings = std::make_shared<SegmentSettings>();
  CLI::App& command = *program.add_subcommand("segment", "Outline an object in one picture or one stack");

  command.option_defaults()->group("The picture");
  add(command, "SOURCE", "", settings->source, "A picture, a TIFF stack or a folder of slices")->required();
  add(command, "--channel", "N", settings->channel, "The one to use, from 1");
  add(command, "--pixel-size", "LENGTH", settings->pixel_size, "For measures in SI units: such as 0.65um");
  add(command, "--slice-spacing", "N", settings->slice_spacing,
      "In pixels (default: the file's, or 1); with --pixel-size, a length");

  command.option_defaults()->group("The start (one of these)");
  add(command, "--box", "U,V,W,H", settings->box, "In a stack also U,V,SLICE,W,H,SLICES")
      ->delimiter(',')
      ->allow_extra_args(false);
  add(command, "--circle", "U,V,R", settings->circle, "In a stack a ball, also U,V,SLICE,R")
      ->delimiter(',')
      ->allow_extra_args(false);
  add(command, "--mask", "FILE", settings->mask, "A rough mask, with as many slices as SOURCE");

  command.option_defaults()->group("The fit");
  add(command, "--model", "NAME", settings->model,
      "A level set (default) splits and keeps holes; a snake is one piece, as is a simplex mesh in a stack")
      ->check(CLI::IsMember({"levelset", "snake", "simplex"}));
  add(command, "--force", "NAME", settings->force,
      "Mean colours (default), edges, or the edges' gradient vector flow")
      ->check(CLI::IsMember({"region", "edge", "flow"}));
  add(command, "--balloon", "N", settings->fit.balloon,
      "Pushes out, or in if negative (default: -0.5 with edge, else 0)");
  add(command, "--smoothness", "PX", settings->fit.smoothness_px,
      "The radius of the sharpest bend (default: 2 with edge, else 1)");
  add(command, "--blur", "PX", settings->fit.blur_px, "Against noise (default: 1 with region, else 1.5)");

  command.option_defaults()->group("The run");
  add(command, "--out", "DIR", settings->out, "The folder for the result")->required();
  command.add_flag("--overwrite", settings->overwrite, "Replace an earlier result in DIR");

  command.footer(
      "Examples:\n  limber segment cell.png --circle 428,375,100 --out result\n"
      "  limber segment nucleus.tif --circle 60,50,12,8 --pixel-size 0.2um --slice-spacing 1um --out result");
  command.callback([settings] { run_segment(*settings); });
}

}  // namespace limber::apps
