#include <CLI/CLI.hpp>
#include <memory>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "apps/learn/run_learn.hpp"

namespace limber::apps {

void add_learn_command(CLI::App& program) {
  const auto settings = std::make_shared<LearnSettings>();
  CLI::App& command = *program.add_subcommand("learn", "Learn a shape from examples");
  add(command, "SOURCE", "", settings->source,
      "A folder of .pts files, tables, masks or meshes; one table; or a result of limber track")
      ->required();
  add(command, "--out", "MODEL", settings->out, "The file for the learned shape")->required();
  command.add_flag("--overwrite", settings->overwrite, "Replace an earlier model and its pictures");
  command.footer(
      "Pictures with the names of the examples teach it how each point looks.\n\nExample:\n  limber learn "
      "faces --out face.json");
  command.callback([settings] { run_learn(*settings); });
}

void add_fit_command(CLI::App& program) {
  const auto settings = std::make_shared<FitSettings>();
  CLI::App& command = *program.add_subcommand("fit", "Fit a learned shape or a template to one picture");
  add(command, "IMAGE", "", settings->picture, "The picture")->required();
  add(command, "--shape", "MODEL", settings->shape, "A shape from limber learn, or a template")->required();
  add(command, "--box", "U,V,W,H", settings->box, "About the box round its points")->required();
  add(command, "--out", "FILE.pts", settings->out, "The file for the landmarks")->required();
  command.add_flag("--overwrite", settings->overwrite, "Replace an earlier .pts file");
  command.footer(
      "Example:\n  limber fit portrait.jpg --shape face.json --box 270,100,240,290 --out portrait.pts");
  command.callback([settings] { run_fit(*settings); });
}

}  // namespace limber::apps
