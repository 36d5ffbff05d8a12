#include "vision/recordings/folders/layout.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/raw_stream.hpp"
#include "vision/recordings/text/text.hpp"
#include "vision/recordings/text/units.hpp"

namespace limber::recordings {
namespace {

namespace fs = std::filesystem;

/// A folder's entries, to be looked up in any letter case.
class Listing {
 public:
  explicit Listing(const fs::path& folder)
      : folder_(folder), names_(list_folder(folder.empty() ? "." : folder)) {}

  /// The first of these that is there, or an empty path.
  [[nodiscard]] fs::path find(std::initializer_list<std::string_view> choices) const {
    for (const std::string_view choice : choices) {
      if (const auto name = std::ranges::find(names_, choice, lower_case); name != names_.end()) {
        return folder_ / *name;
      }
    }
    return {};
  }

  template <typename Wanted>
  [[nodiscard]] std::vector<fs::path> all(Wanted is_wanted) const {
    std::vector<fs::path> files;
    for (const std::string& name : names_) {
      if (is_wanted(name)) {
        files.push_back(folder_ / name);
      }
    }
    return files;
  }

 private:
  fs::path folder_;
  std::vector<std::string> names_;
};

Series series_of(std::vector<fs::path> files, const fs::path& not_a_frame) {
  std::erase_if(files, [&](const fs::path& file) {
    std::error_code ignored;
    return file.filename() == not_a_frame.filename() && fs::equivalent(file, not_a_frame, ignored);
  });
  return series_named(std::move(files));
}

/// The lines "seconds path" of a TUM data set.
Series read_tum_list(const fs::path& list) {
  constexpr std::size_t max_list_mib = 32;
  const std::string text = read_text(list, max_list_mib);
  std::map<double, fs::path> files;
  for (const std::string_view whole_line : split(text, "\n")) {
    const std::string line = replaced(trimmed(whole_line), "\"", "");
    const std::size_t end = std::min(line.find_first_not_of("0123456789.,"), line.size());
    const std::string_view time =
        std::string_view(line).substr(0, end - (end > 0 && line[end - 1] == ',' ? 1 : 0));
    const std::string name = replaced(trimmed(replaced(line.substr(end), ";", " ")), "\\", "/");
    const std::optional<double> time_s = parse_number(time);
    if (time_s && is_image_name(fs::path(name).filename())) {
      files[*time_s] = list.parent_path() / name;
    } else if (!files.empty() && time_s && whole_line.end() != std::string_view(text).end()) {
      // Only the last line may be half-written.
      reject(list,
             fmt::format("the line \"{:.60}\" names no picture. Write a time and a file's name.", line));
    }
  }
  if (files.empty()) {
    reject(list, "lists no pictures. Write a time and a file's name on each line, or remove the file.");
  }
  if (std::error_code unusable;
      !fs::exists(files.rbegin()->second, unusable)) {  // A crash came before the image.
    files.erase(std::prev(files.end()));
  }
  Series series{{}, {}, time_sources::tum_list};
  for (const auto& [time_s, file] : files) {
    series.times_s.push_back(stamp_in_seconds(time_s));
    series.files.push_back(file);
  }
  return series;
}

/// The folder of the only sequence under DAVIS's JPEGImages.
fs::path davis_sequence(const fs::path& images) {
  constexpr std::size_t most_listed = 8;
  fs::path folder = images;
  while (list_images(folder).empty()) {
    const Listing listing(folder);
    std::vector<fs::path> choices =
        listing.all([&](const fs::path& name) { return fs::is_directory(folder / name); });
    if (const fs::path usual = listing.find({"480p"}); !usual.empty()) {
      choices = {usual};
    }
    if (choices.size() != 1 || fs::is_symlink(folder)) {
      std::vector<std::string> names(std::min(choices.size(), most_listed));
      std::transform(choices.begin(), choices.begin() + std::ssize(names), names.begin(),
                     [](const fs::path& choice) { return choice.filename().string(); });
      reject(folder, fmt::format("holds {} sequences. Name the folder of one, such as: {}.", choices.size(),
                                 fmt::join(names, ", ")));
    }
    folder = choices.front();
  }
  return folder;
}

fs::path camera_file_in(const Listing& listing) {
  return listing.find({"camera.yaml", "camera.yml", "camera.xml", "camera_info.yaml", "camera.json",
                       "intrinsic.json", "intrinsics.json", "camera_intrinsic.json", "cam_k.txt", "k.txt",
                       "intrinsics.txt", "camera-intrinsics.txt", "camera.txt", "intrinsics.yaml",
                       "intrinsics.yml", "camera_info.json"});
}

/// "%d" and "%04d" become any number.
std::string as_wildcards(std::string pattern) {
  const std::size_t start = pattern.find('%');
  const std::size_t end = pattern.find_first_not_of("0123456789", start + 1);
  if (start == std::string::npos || end == std::string::npos || pattern[end] != 'd') {
    return pattern;
  }
  return pattern.replace(start, end + 1 - start, "+([0-9])");
}

}  // namespace

bool is_cloud_name(const fs::path& name) {
  const std::string ending = lower_case(name.extension().string());
  return ending == ".pcd" || ending == ".ply";
}

Layout layout_of_folder(const fs::path& folder, const fs::path& not_a_frame) {
  const Listing listing(folder);
  const auto series_in = [&](const fs::path& place, bool (&is_wanted)(const fs::path&)) {
    return fs::is_directory(place) ? series_of(Listing(place).all(is_wanted), not_a_frame) : Series();
  };
  Layout layout{
      .format = "folder", .camera = camera_file_in(listing), .timeline = listing.find({timeline_name})};
  const fs::path color_list = listing.find({"rgb.txt"});
  const fs::path depth_list = listing.find({"depth.txt"});
  const fs::path color = listing.find({"color", "colour", "rgb", "image", "images"});
  const fs::path depth = listing.find({"depth", "depths"});
  if (!color_list.empty() || !depth_list.empty()) {
    layout.format = "TUM folder";
    layout.is_tum = true;
    layout.color = color_list.empty() ? Series() : read_tum_list(color_list);
    layout.depth = depth_list.empty() ? Series() : read_tum_list(depth_list);
  } else if (const fs::path images = listing.find({"jpegimages"}); !images.empty()) {
    layout.format = "DAVIS folder";
    layout.color = series_in(davis_sequence(images), is_image_name);
  } else if (!color.empty() || !depth.empty()) {
    layout.color = series_in(color, is_image_name);
    layout.depth = series_in(depth, is_image_name);
  } else {
    const fs::path clouds = listing.find({"clouds", "cloud", "pcd", "ply"});
    layout.color = series_in(folder, is_image_name);
    layout.clouds = series_in(clouds.empty() ? folder : clouds, is_cloud_name);
    // The fewer are a preview or a mesh.
    (layout.clouds.files.size() >= layout.color.files.size() ? layout.color : layout.clouds) = {};
  }
  for (const Series* const series : {&layout.color, &layout.depth, &layout.clouds}) {
    if (!layout.is_tum && !series->files.empty()) {
      require_one_stream(*series);
    }
  }
  if (layout.color.files.empty() && layout.depth.files.empty() && layout.clouds.files.empty()) {
    reject(folder,
           "has no pictures or clouds, of its own or in color/ and depth/. Name the folder that holds them.");
  }
  return layout;
}

Layout layout_of_pattern(const fs::path& pattern, const fs::path& not_a_frame) {
  const Listing listing(pattern.parent_path());
  const std::string wildcards = as_wildcards(pattern.filename());
  const bool is_one_file = fs::exists(pattern);
  const auto matching = [&](bool (&is_wanted)(const fs::path&)) {
    return listing.all([&](const fs::path& name) {
      return is_wanted(name) && (is_one_file ? name == pattern.filename()
                                             : fnmatch(wildcards.c_str(), name.c_str(), FNM_EXTMATCH) == 0);
    });
  };
  Layout layout{
      .format = "files", .clouds = series_of(matching(is_cloud_name), {}), .camera = camera_file_in(listing)};
  if (layout.clouds.files.empty()) {
    layout.color = series_of(matching(is_image_name), not_a_frame);
  }
  if (layout.color.files.empty() && layout.clouds.files.empty()) {
    reject(pattern,
           "matches no picture or cloud. Check the pattern; * and %d stand only in the file's name.");
  }
  return layout;
}

std::optional<fs::path> davis_annotation(const fs::path& image) {
  const std::string path = fs::absolute(image).lexically_normal();
  const fs::path mask = fs::path(replaced(path, "/JPEGImages/", "/Annotations/")).replace_extension(".png");
  return mask.parent_path() != fs::path(path).parent_path() && fs::exists(mask) ? std::optional(mask)
                                                                                : std::nullopt;
}

}  // namespace limber::recordings
