#include "io/learning/examples.hpp"

#include <fmt/core.h>

#include <numeric>

#include <limber/shapes/mesh_io.hpp>
#include <limber/vision/mask_io.hpp>
#include <map>
#include <opencv2/core.hpp>

#include "io/learning/landmark_files.hpp"
#include "io/results/file_names.hpp"
#include "io/results/summary.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/files/formats.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/csv_reader.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<fs::path>;

constexpr std::size_t most_example_files = 2000;

/// In natural order, without hidden ones.
template <typename Test>
Files files_in(const fs::path& folder, Test test) {
  Files files;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (!entry.path().filename().string().starts_with('.') && !entry.is_directory() && test(entry.path())) {
      files.push_back(entry.path());
    }
  }
  if (files.size() > 2 * most_example_files) {
    recordings::reject(folder,
                       fmt::format("has {} files, and the limit is {} examples. Learn from some of them.",
                                   files.size(), most_example_files));
  }
  std::ranges::sort(files, [](const fs::path& one, const fs::path& other) {
    return recordings::naturally_less(one.filename().string(), other.filename().string());
  });
  return files;
}

Files files_ending(const fs::path& folder, std::string_view ending) {
  return files_in(folder, [&](const fs::path& file) {
    return recordings::lower_case(file.extension().string()) == ending;
  });
}

/// "07" for 07.pts, 07.JPG and 07_mask.png.
std::string example_name(const fs::path& file) {
  const std::string stem = recordings::lower_case(file.stem().string());
  const bool says_mask = stem.size() > 5 && stem.ends_with("mask") &&
                         std::string_view("_-. ").find(stem[stem.size() - 5]) != std::string_view::npos;
  return says_mask ? stem.substr(0, stem.size() - 5) : stem;
}

/// The images in a folder and in its images/, by the name of their example.
std::map<std::string, Files> images_in(const fs::path& folder) {
  std::map<std::string, Files> images;
  for (const fs::path& place : {folder, folder / "images"}) {
    for (const fs::path& file : files_in(place, recordings::is_image_name)) {
      images[example_name(file)].push_back(file);
    }
  }
  return images;
}

/// A mask is made of flat regions.
double flat_share(const fs::path& file) {
  const cv::Mat values = recordings::read_image(file).pixels.reshape(1);
  return values.rows < 2
             ? 1
             : cv::mean(values.rowRange(1, values.rows) == values.rowRange(0, values.rows - 1))[0] / 255;
}

void give_image(ShapeExample& example, const Files& files) {
  if (!files.empty()) {
    const fs::path file = files.size() == 1 ? files.front() : std::ranges::min(files, {}, flat_share);
    example.picture = [file] { return recordings::read_color(file); };
  }
}

std::vector<ShapeExample> landmark_examples(const Files& files, const fs::path& folder) {
  std::map<std::string, Files> images = images_in(folder);
  std::vector<ShapeExample> examples;
  for (const fs::path& file : files) {
    for (const auto& [key, object, points] : read_landmarks(file)) {
      ShapeExample& example = examples.emplace_back();
      example.name = key.empty() ? file.string() : fmt::format("{} ({})", file.string(), key);
      example.mesh.vertices = points;
      give_image(example, images[example_name(key.empty() ? file : fs::path(key))]);
    }
  }
  return examples;
}

std::vector<ShapeExample> mask_examples(const fs::path& folder) {
  constexpr double least_flat_share = 0.8;
  std::map<std::string, Files> images = images_in(folder);
  Files masks = files_in(folder / "masks", recordings::is_image_name);
  if (masks.empty()) {
    for (auto& [name, files] : images) {
      masks.push_back(std::ranges::max(files, {}, flat_share));
      std::erase(files, masks.back());
      if (flat_share(masks.back()) < least_flat_share) {
        recordings::reject(
            masks.back(),
            "is no mask, and has none beside it. Give it a .pts file of the same name, or a mask whose "
            "name ends in _mask.");
      }
    }
  }
  std::vector<ShapeExample> examples;
  for (const fs::path& file : masks) {
    examples.push_back({.name = file.string(), .mask = [file] { return read_mask(file); }});
    give_image(examples.back(), images[example_name(file)]);
  }
  return examples;
}

/// An even sample of the frames in which the first object was tracked. Others are guesses.
std::pair<std::string, std::vector<std::size_t>> tracked_frames(const fs::path& result) {
  constexpr std::size_t most_frames = 500;
  recordings::CsvReader table(result / file_names::frames, {{"frame", "object", "status"}});
  std::string label;
  std::vector<std::size_t> all;
  while (table.next_row()) {
    label = label.empty() ? table.text("object") : label;
    if (table.text("object") == label && table.text("status") == "tracked") {
      all.push_back(table.index("frame"));
    }
  }
  std::vector<std::size_t> chosen(std::min(all.size(), most_frames));
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    chosen[index] = all[index * all.size() / chosen.size()];
  }
  return {label, chosen};
}

/// Outlines are learned from masks, surfaces from meshes, and all else from points.
std::vector<ShapeExample> result_examples(const fs::path& result) {
  const std::string kind = tracked_kind(result / file_names::summary);
  const auto [label, frames] = tracked_frames(result);
  std::vector<ShapeExample> examples;
  if (kind != "outline" && kind != "cloth" && kind != "solid") {
    const fs::path file = result / file_names::points;
    for (const auto& [frame, object, points] : read_landmarks(file)) {
      if (object == label &&
          std::ranges::binary_search(frames, recordings::parse_number(frame).value_or(-1), std::less())) {
        examples.emplace_back(ShapeExample{fmt::format("{} (frame {})", file.string(), frame)})
            .mesh.vertices = points;
      }
    }
    return examples;
  }
  for (const std::size_t frame : frames) {
    if (kind == "outline") {
      const fs::path file = result / file_names::masks / recordings::frame_file_name(frame, ".png");
      examples.push_back(
          {.name = file.string(), .mask = [file, value = recordings::parse_number(label).value_or(0)] {
             return cv::Mat(recordings::read_image(file).pixels == value);
           }});
    } else {
      const fs::path alone = result / file_names::meshes / recordings::frame_file_name(frame, ".vtu");
      const fs::path file =
          fs::exists(alone) ? alone
                            : alone.parent_path() / recordings::frame_file_name(frame, "_" + label + ".vtu");
      examples.push_back({file.string(), read_mesh(file)});
      if (Mesh& mesh = examples.back().mesh; shapes::has_grown_from(mesh, examples.front().mesh)) {
        std::vector<int> common(examples.front().mesh.vertices.cols());
        std::iota(common.begin(), common.end(), 0);
        mesh = shapes::with_vertices(mesh, common);
      }
    }
  }
  return examples;
}

}  // namespace

std::vector<ShapeExample> read_examples(const fs::path& source) {
  if (!fs::is_directory(source)) {
    return landmark_examples({source}, source.has_parent_path() ? source.parent_path() : ".");
  }
  if (is_limber_summary(source / file_names::summary)) {
    return result_examples(source);
  }
  for (const std::string_view ending : {".pts", ".csv", ".tsv"}) {
    if (const Files files = files_ending(source, ending); !files.empty()) {
      return landmark_examples(files, source);
    }
  }
  std::vector<ShapeExample> examples;
  for (const fs::path& file : files_in(source, tracking::is_mesh_name)) {
    examples.push_back({file.string(), read_mesh(file)});
  }
  examples = examples.empty() ? mask_examples(source) : examples;
  if (examples.empty()) {
    recordings::reject(
        source,
        "has no examples. Name a folder of .pts files, CSV tables, masks or meshes, or a result of "
        "`limber track`.");
  }
  return examples;
}

}  // namespace limber::io
