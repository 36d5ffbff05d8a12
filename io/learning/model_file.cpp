#include "io/learning/model_file.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>
#include <limber/trackers/shape_files.hpp>

#include "io/folders/output_folder.hpp"
#include "io/folders/single_file.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::io {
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
FileNames images_of_modes(const std::filesystem::path& model) {
  const Eigen::Index modes =
      is_learned_file(model) ? std::get<LearnedShape>(read_shape(model)).modes.cols() : 0;
  FileNames names;
  for (int mode = 0; mode < modes; ++mode) {
    names.insert(mode_file_name(mode));
  }
  return names;
}

}  // namespace

std::filesystem::path modes_folder(const std::filesystem::path& model) {
  return model.parent_path() / (model.stem().string() + "_modes");
}

LearnedShape learn_to_file(const std::vector<ShapeExample>& examples, const std::filesystem::path& source,
                           const std::filesystem::path& out, bool overwrite) {
  check_out(out, overwrite, is_learned_file);
  const auto unlisted = [&](const std::filesystem::path& /*folder*/) { return images_of_modes(out); };
  OutputFolder folder(modes_folder(out), {"model", recordings::is_image_name, unlisted}, {}, overwrite, {});

  LearnedShape shape;
  try {
    shape = learn_shape(examples);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    const bool names_a_file = std::ranges::any_of(
        examples, [&](const ShapeExample& each) { return message.starts_with(each.name); });
    throw names_a_file ? error : InputError(fmt::format("{}: {}", source.string(), message));
  }
  for (int mode = 0; mode < shape.modes.cols(); ++mode) {
    recordings::write_image(folder.draft() / mode_file_name(mode), mode_image(shape, mode));
  }
  folder.publish();
  publish_file(out, [&](const std::filesystem::path& draft) { write_shape(draft, shape); });
  return shape;
}

}  // namespace limber::io
