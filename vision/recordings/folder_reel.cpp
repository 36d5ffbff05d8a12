#include <fmt/core.h>

#include "vision/recordings/camera_file.hpp"
#include "vision/recordings/clouds/cloud_camera.hpp"
#include "vision/recordings/clouds/cloud_file.hpp"
#include "vision/recordings/clouds/cloud_view.hpp"
#include "vision/recordings/folder_timing.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/text.hpp"

namespace limber {
namespace {

namespace fs = std::filesystem;

constexpr double tum_counts_per_m = 5000;
constexpr double tum_widest_gap_s = 0.02;

Shots shots_of(const Series& series, std::string Shot::*name,
               const std::function<Frame(const fs::path&)>& read) {
  std::vector<Shot> shots(series.files.size());
  for (std::size_t i = 0; i < shots.size(); ++i) {
    shots[i] = {series.times_s[i], [read, file = series.files[i].string()] { return read(file); }};
    shots[i].*name = series.files[i];
  }
  return shots.empty() ? Shots() : one_by_one(std::move(shots));
}

/// Depth and intrinsics follow the sensor's rows, so beside them colour does too, unless only the turned
/// picture has the depth's shape.
bool is_taken_as_stored(const StoredImage& color, const fs::path& depth, const Reel& reel) {
  const bool fits = color.orientation != 1 && !depth.empty() &&
                    have_one_shape(color.pixels.size(), read_depth(depth).size());
  if (fits) {
    reel.warn("orientation",
              "its colour pictures have an orientation tag. Beside depth they are taken as stored, so "
              "mark the object on the picture that `limber convert SOURCE --end 0` gives.");
  }
  return fits;
}

Shots color_shots(const Layout& layout, const Reel& reel) {
  const fs::path depth = layout.depth.files.empty() ? fs::path() : layout.depth.files.front();
  return shots_of(layout.color, &Shot::color_name,
                  [depth, reel = std::make_shared<const Reel>(reel)](const fs::path& file) {
                    const StoredImage image = read_stored_image(file);
                    if (image.has_more_pages) {
                      reel->warn("pages",
                                 "its TIFF files have several pages each, of which only the first is read. "
                                 "To take another, save it by itself.");
                    }
                    Frame frame;
                    frame.color =
                        color_of(is_taken_as_stored(image, depth, *reel) ? image : image.upright(), file);
                    return frame;
                  });
}

Shots picture_shots(const Layout& layout, const Reel& reel) {
  const double counts_per_m = reel.stated_counts_per_m.value_or(layout.is_tum ? tum_counts_per_m : 1000);
  const Shots depth = shots_of(layout.depth, &Shot::depth_name, [=](const fs::path& file) {
    Frame frame;
    frame.depth = read_depth(file);
    frame.depth_counts_per_m = counts_per_m;
    return frame;
  });
  const bool are_partners = layout.color.times_s == layout.depth.times_s;
  return paired(color_shots(layout, reel), depth, reel,
                are_partners    ? 0
                : layout.is_tum ? std::optional(tum_widest_gap_s)
                                : std::nullopt);
}

Shots cloud_shots(const Series& clouds, const RecordingOptions& options, Reel& reel) {
  const double units_per_m = options.depth_counts_per_m.value_or(1);
  const auto next = [&, file = clouds.files.begin()]() mutable {
    return file == clouds.files.end() ? std::nullopt : std::optional(read_cloud(*file++, units_per_m));
  };
  const auto camera = std::make_shared<CloudCamera>(first_with_points(next), reel.rig.color);
  camera->describe_in(reel);
  return shots_of(clouds, &Shot::depth_name,
                  [=](const fs::path& file) { return camera->picture_of(read_cloud(file, units_per_m)); });
}

/// Returns the rate that the file states, if it does.
std::optional<double> take_camera(const Layout& layout, const RecordingOptions& options, Reel& reel) {
  if (const fs::path file = options.camera.empty() ? layout.camera : options.camera; !file.empty()) {
    const CameraFile content = read_camera(file);
    content.calibrate(reel);
    reel.stated_counts_per_m = content.depth_counts_per_m;
    return content.fps;
  }
  if (layout.is_tum && !layout.depth.files.empty()) {
    reel.rig.color = {.camera = {525, 525, 319.5, 239.5}, .size = {640, 480}, .origin = "TUM's usual camera"};
    reel.warn("camera",
              "has no intrinsics, so those of TUM's Kinect are assumed. Give better ones with --camera.");
  }
  return std::nullopt;
}

Reel reel_of(Layout layout, const fs::path& path, const RecordingOptions& options) {
  if (!options.with_depth && !layout.color.files.empty()) {
    layout.depth = {};
  }
  if (layout.depth.files.empty() && layout.color.files.size() == 1 &&
      lower_case(layout.color.files.front().extension().string()).starts_with(".tif")) {
    Reel stack = open_stack(layout.color.files.front(), options);  // Its pages are what the user means.
    static_cast<void>(take_camera(layout, options, stack));
    return stack;
  }
  Reel reel{.path = path, .format = layout.format, .has_plain_pictures = true};
  const FolderTiming timing = set_times(layout, take_camera(layout, options, reel), reel);
  const Shots all =
      layout.clouds.files.empty() ? picture_shots(layout, reel) : cloud_shots(layout.clouds, options, reel);
  std::vector<Shot> shots;
  while (std::optional<Shot> shot = all()) {
    shot->frame = timing.frames.empty() ? shots.size() : timing.frames.at(shots.size());
    if (!timing.poses.empty()) {
      shot->pose = [pose = timing.poses.at(shots.size())] { return pose; };
    }
    reel.frame_files[*shot->frame] = shot->color_name.empty() ? shot->depth_name : shot->color_name;
    shots.push_back(*std::move(shot));
  }
  if (const std::size_t span = shots.empty() ? 0 : *shots.back().frame - *shots.front().frame + 1;
      span > shots.size()) {
    reel.notes.push_back(fmt::format("missing: {} frame(s) amid the others, by the numbers in their names",
                                     span - shots.size()));
  }
  reel.has_poses = !timing.poses.empty();
  reel.count = shots.size();
  reel.shots = one_by_one(std::move(shots));
  return reel;
}

}  // namespace

Reel open_folder(const fs::path& folder, const RecordingOptions& options) {
  return reel_of(layout_of_folder(folder, options.not_a_frame), folder, options);
}

Reel open_pattern(const fs::path& pattern, const RecordingOptions& options) {
  return reel_of(layout_of_pattern(pattern, options.not_a_frame), pattern, options);
}

}  // namespace limber
