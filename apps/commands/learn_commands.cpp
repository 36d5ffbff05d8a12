#include <fmt/core.h>

#include <iostream>
#include <limber/error.hpp>
#include <limber/shapes/mesh_io.hpp>
#include <limber/trackers/shape_files.hpp>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "apps/console.hpp"
#include "apps/track/marks.hpp"
#include "io/folders/single_file.hpp"
#include "io/learning/examples.hpp"
#include "io/learning/landmark_files.hpp"
#include "io/learning/model_file.hpp"
#include "io/learning/wrinkle_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

struct LearnSettings {
  std::filesystem::path source;
  std::filesystem::path coarse;
  std::filesystem::path out;
  bool overwrite = false;
};

struct FitSettings {
  std::filesystem::path image;
  std::filesystem::path shape;
  std::string box;
  std::filesystem::path out;
  bool overwrite = false;
};

struct WrinkleSettings {
  std::filesystem::path coarse;
  std::filesystem::path wrinkles;
  std::filesystem::path out;
  bool overwrite = false;
};

void run_wrinkle(const WrinkleSettings& settings) {
  const Mesh coarse = read_mesh(settings.coarse);
  const shapes::Wrinkles wrinkles = io::read_wrinkles(settings.wrinkles);
  if (recordings::lower_case(settings.out.extension().string()) != ".vtu") {
    recordings::reject(settings.out, "is not the name of a VTU file. Let --out end in .vtu.");
  }
  io::check_out(settings.out, settings.overwrite, [&](const std::filesystem::path& file) {
    return !std::filesystem::equivalent(file, settings.coarse);
  });
  Mesh fine;
  try {
    fine = wrinkles.on(coarse);
  } catch (const InputError& error) {
    recordings::reject(settings.coarse, fmt::format("{}.", error.what()));
  }
  io::publish_file(settings.out, [&](const std::filesystem::path& draft) {
    write_vtu(draft, fine, std::vector<bool>(fine.vertices.cols(), false));
  });
}

void run_learn_wrinkles(const LearnSettings& settings) {
  const std::size_t count =
      io::learn_wrinkles(settings.coarse, settings.source, settings.out, settings.overwrite);
  print_note(fmt::format("Learned wrinkles from {} poses, and wrote {}.", count, settings.out.string()));
}

void run_learn(const LearnSettings& settings) {
  const std::vector<ShapeExample> examples = io::read_examples(settings.source);
  const LearnedShape shape = io::learn_to_file(examples, settings.source, settings.out, settings.overwrite);

  const auto with_images = std::ranges::count_if(
      examples, [](const ShapeExample& each) { return static_cast<bool>(each.picture); });
  print_note(
      fmt::format("Learned {} modes of {} points in {}D from {} examples; they hold {:.1f}% of the variance.",
                  shape.modes.cols(), shape.mean.vertices.cols(), shape.dimensions, examples.size(),
                  100 * io::variance_shares(shape).sum()));
  if (shape.dimensions == 2) {
    print_note(with_images > 0 ? fmt::format("Learned how each point looks from {} pictures.", with_images)
               : shape.mean.segments.empty()
                   ? "There were no pictures, and the points form no outline: tracking will need --points."
                   : "There were no pictures: the outline will be found by its edges and its region.");
  }
  print_note(fmt::format("Wrote {}, and a picture of each mode in {}.", settings.out.string(),
                         io::modes_folder(settings.out).string()));
}

void run_fit(const FitSettings& settings) {
  const cv::Mat image = recordings::read_color(settings.image);
  const Shape shape = read_shape(settings.shape);
  const cv::Rect box = io::box_within(parse_box(settings.box), image.size());
  io::check_out(settings.out, settings.overwrite, [&](const std::filesystem::path& file) {
    return recordings::lower_case(file.extension().string()) == ".pts" &&
           !std::filesystem::equivalent(file, settings.shape) &&
           !std::filesystem::equivalent(file, settings.image);
  });
  Result found;
  try {
    found = fit_shape(image, shape, box);
  } catch (const InputError& error) {
    recordings::reject(settings.shape,
                       fmt::format("cannot be fitted to {}: {}", settings.image.string(), error.what()));
  }
  io::publish_file(settings.out, [&](const std::filesystem::path& draft) {
    recordings::write_bytes(draft, io::to_pts(found.points));
  });
  std::cout << fmt::format("confidence {:.3f}\n", found.confidence);
  for (const auto& [name, value] : found.parameters) {
    std::cout << fmt::format("{} {:.6g}\n", name, value);
  }
  if (found.status != Status::tracked) {
    print_warning("the picture does not bear the fit out. Check that the box lies closely round the object.");
  }
}

}  // namespace

void add_learn_command(CLI::App& program) {
  const auto settings = std::make_shared<LearnSettings>();
  CLI::App& command = *program.add_subcommand("learn", "Learn a shape from examples");
  add(command, "SOURCE", "", settings->source,
      "A folder of .pts files, tables, masks or meshes; one table; or a result of limber track")
      ->required();
  add(command, "--out", "MODEL", settings->out, "The file for the learned shape")->required();
  add(command, "--coarse", "DIR", settings->coarse,
      "Coarse meshes of the same poses of a cloth: learn its wrinkles");
  command.add_flag("--overwrite", settings->overwrite, "Replace an earlier model and its pictures");
  command.footer(
      "Pictures with the names of the examples teach it how each point looks.\n\nExample:\n  limber learn "
      "faces --out face.json");
  command.callback([settings] { (settings->coarse.empty() ? run_learn : run_learn_wrinkles)(*settings); });
}

void add_wrinkle_command(CLI::App& program) {
  const auto settings = std::make_shared<WrinkleSettings>();
  CLI::App& command = *program.add_subcommand("wrinkle", "Give a coarse cloth the detail that examples had");
  add(command, "MESH", "", settings->coarse, "A pose of the coarse mesh")->required();
  add(command, "--wrinkles", "FILE", settings->wrinkles, "From limber learn --coarse")->required();
  add(command, "--out", "FILE.vtu", settings->out, "The file for the fine mesh")->required();
  command.add_flag("--overwrite", settings->overwrite, "Replace FILE.vtu");
  command.footer(
      "Example:\n  limber wrinkle coarse/meshes/000010.vtu --wrinkles wrinkles.json --out fine.vtu");
  command.callback([settings] { run_wrinkle(*settings); });
}

void add_fit_command(CLI::App& program) {
  const auto settings = std::make_shared<FitSettings>();
  CLI::App& command = *program.add_subcommand("fit", "Fit a learned shape or a template to one picture");
  add(command, "IMAGE", "", settings->image, "The picture")->required();
  add(command, "--shape", "MODEL", settings->shape, "A shape from limber learn, or a template")->required();
  add(command, "--box", "U,V,W,H", settings->box, "About the box round its points")->required();
  add(command, "--out", "FILE.pts", settings->out, "The file for the landmarks")->required();
  command.add_flag("--overwrite", settings->overwrite, "Replace an earlier .pts file");
  command.footer(
      "Example:\n  limber fit portrait.jpg --shape face.json --box 270,100,240,290 --out portrait.pts");
  command.callback([settings] { run_fit(*settings); });
}

}  // namespace limber::apps
