#include "apps/learn/run_learn.hpp"

#include <fmt/core.h>

#include <iostream>
#include <limber/error.hpp>
#include <limber/trackers/shape_files.hpp>

#include "apps/console.hpp"
#include "apps/track/marks.hpp"
#include "io/folders/output_folder.hpp"
#include "io/folders/single_file.hpp"
#include "io/learning/examples.hpp"
#include "io/learning/landmark_files.hpp"
#include "io/learning/mode_images.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

bool is_learned_file(const std::filesystem::path& file) {
  try {
    return std::holds_alternative<LearnedShape>(read_shape(file));
  } catch (const InputError&) {
    return false;
  }
}

std::string mode_file_name(int mode) {
  return fmt::format("mode{:02}.png", mode + 1);
}

/// limber 0.1.0 left one image for each mode of the model beside them.
io::FileNames images_of_modes(const std::filesystem::path& model) {
  const Eigen::Index modes =
      is_learned_file(model) ? std::get<LearnedShape>(read_shape(model)).modes.cols() : 0;
  io::FileNames names;
  for (int mode = 0; mode < modes; ++mode) {
    names.insert(mode_file_name(mode));
  }
  return names;
}

}  // namespace

void run_learn(const LearnSettings& settings) {
  const std::vector<ShapeExample> examples = io::read_examples(settings.source);
  const std::filesystem::path pictures =
      settings.out.parent_path() / (settings.out.stem().string() + "_modes");
  io::check_out(settings.out, settings.overwrite, is_learned_file);
  const auto unlisted = [&](const std::filesystem::path& /*folder*/) {
    return images_of_modes(settings.out);
  };
  io::OutputFolder folder(pictures, {"model", recordings::is_image_name, unlisted}, {}, settings.overwrite,
                          {});

  LearnedShape shape;
  try {
    shape = learn_shape(examples);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    const bool names_a_file = std::ranges::any_of(
        examples, [&](const ShapeExample& each) { return message.starts_with(each.name); });
    throw names_a_file ? error : InputError(fmt::format("{}: {}", settings.source.string(), message));
  }
  for (int mode = 0; mode < shape.modes.cols(); ++mode) {
    recordings::write_image(folder.draft() / mode_file_name(mode), io::mode_image(shape, mode));
  }
  folder.publish();
  io::publish_file(settings.out, [&](const std::filesystem::path& draft) { write_shape(draft, shape); });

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
  print_note(
      fmt::format("Wrote {}, and a picture of each mode in {}.", settings.out.string(), pictures.string()));
}

void run_fit(const FitSettings& settings) {
  const cv::Mat picture = recordings::read_color(settings.picture);
  const Shape shape = read_shape(settings.shape);
  const cv::Rect box = io::box_within(parse_box(settings.box), picture.size());
  io::check_out(settings.out, settings.overwrite, [&](const std::filesystem::path& file) {
    return recordings::lower_case(file.extension().string()) == ".pts" &&
           !std::filesystem::equivalent(file, settings.shape) &&
           !std::filesystem::equivalent(file, settings.picture);
  });
  Result found;
  try {
    found = fit_shape(picture, shape, box);
  } catch (const InputError& error) {
    recordings::reject(settings.shape,
                       fmt::format("cannot be fitted to {}: {}", settings.picture.string(), error.what()));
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

}  // namespace limber::apps
