#include <fmt/core.h>

#include "vision/recordings/calibration/camera_file.hpp"
#include "vision/recordings/clouds/cloud_camera.hpp"
#include "vision/recordings/clouds/cloud_file.hpp"
#include "vision/recordings/clouds/cloud_view.hpp"
#include "vision/recordings/folders/folder_timing.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/images/stack_description.hpp"
#include "vision/recordings/images/tiff_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

namespace fs = std::filesystem;

constexpr double tum_counts_per_m = 5000;
constexpr double tum_widest_gap_s = 0.02;

LazyFrames lazy_frames_of(const Series& series, std::string LazyFrame::*name,
                          const std::function<Frame(const fs::path&)>& read) {
  std::vector<LazyFrame> lazy_frames(series.files.size());
  for (std::size_t i = 0; i < lazy_frames.size(); ++i) {
    lazy_frames[i] = {series.times_s[i], [read, file = series.files[i].string()] { return read(file); }};
    lazy_frames[i].*name = series.files[i];
  }
  return lazy_frames.empty() ? LazyFrames() : one_by_one(std::move(lazy_frames));
}

/// Depth and intrinsics follow the sensor's rows, so beside them colour does too, unless only the turned
/// image has the depth's shape.
bool is_taken_as_stored(const StoredImage& color, const fs::path& depth, const RawStream& stream) {
  const bool fits = color.orientation != 1 && !depth.empty() &&
                    have_one_shape(color.pixels.size(), read_depth(depth).size());
  if (fits) {
    stream.warn("orientation",
                "its colour pictures have an orientation tag. Beside depth they are taken as stored, so "
                "mark the object on the picture that `limber convert SOURCE --end 0` gives.");
  }
  return fits;
}

LazyFrames color_lazy_frames(const Layout& layout, const RawStream& stream) {
  const fs::path depth = layout.depth.files.empty() ? fs::path() : layout.depth.files.front();
  return lazy_frames_of(
      layout.color, &LazyFrame::color_name,
      [depth, stream = std::make_shared<const RawStream>(stream)](const fs::path& file) {
        const StoredImage image = read_stored_image(file);
        if (image.has_more_pages) {
          stream->warn("pages",
                       "its TIFF files have several pages each, of which only the first is read. "
                       "To take another, save it by itself.");
        }
        Frame frame;
        frame.color = color_of(is_taken_as_stored(image, depth, *stream) ? image : image.upright(), file);
        return frame;
      });
}

LazyFrames frames_of_images(const Layout& layout, const RawStream& stream) {
  const double counts_per_m = stream.stated_counts_per_m.value_or(layout.is_tum ? tum_counts_per_m : 1000);
  const LazyFrames depth = lazy_frames_of(layout.depth, &LazyFrame::depth_name, [=](const fs::path& file) {
    Frame frame;
    frame.depth = read_depth(file);
    frame.depth_counts_per_m = counts_per_m;
    return frame;
  });
  const bool are_partners = layout.color.times_s == layout.depth.times_s;
  return paired(color_lazy_frames(layout, stream), depth, stream,
                are_partners    ? 0
                : layout.is_tum ? std::optional(tum_widest_gap_s)
                                : std::nullopt);
}

LazyFrames cloud_lazy_frames(const Series& clouds, const RecordingOptions& options, RawStream& stream) {
  const double units_per_m = options.depth_counts_per_m.value_or(1);
  const auto next = [&, file = clouds.files.begin()]() mutable {
    return file == clouds.files.end() ? std::nullopt : std::optional(read_cloud(*file++, units_per_m));
  };
  const auto camera = std::make_shared<CloudCamera>(first_with_points(next), stream.rig.color);
  camera->describe_in(stream);
  return lazy_frames_of(clouds, &LazyFrame::depth_name, [=](const fs::path& file) {
    return camera->frame_of(read_cloud(file, units_per_m));
  });
}

/// Returns the rate that the file states, if it does.
std::optional<double> take_camera(const Layout& layout, const RecordingOptions& options, RawStream& stream) {
  if (const fs::path file = stream.path / "depth_scale.txt";
      !layout.depth.files.empty() && fs::is_regular_file(file)) {
    stream.stated_counts_per_m = counts_per_m_stated(file, parse_number(read_text(file, 1)).value_or(NAN));
  }
  if (const fs::path file = options.camera.empty() ? layout.camera : options.camera; !file.empty()) {
    const CameraFile content = read_camera(file);
    content.calibrate(stream);
    stream.stated_counts_per_m =
        content.depth_counts_per_m ? content.depth_counts_per_m : stream.stated_counts_per_m;
    return content.fps;
  }
  if (layout.is_tum && !layout.depth.files.empty()) {
    stream.rig.color = {
        .camera = {525, 525, 319.5, 239.5}, .size = {640, 480}, .origin = "TUM's usual camera"};
    stream.warn("camera",
                "has no intrinsics, so those of TUM's Kinect are assumed. Give better ones with --camera.");
  }
  return std::nullopt;
}

RawStream stream_of(Layout layout, const fs::path& path, const RecordingOptions& options) {
  if (!options.with_depth && !layout.color.files.empty()) {
    layout.depth = {};
  }
  if (layout.depth.files.empty() && layout.color.files.size() == 1 &&
      is_tiff_name(layout.color.files.front())) {
    RawStream stack = open_stack(layout.color.files.front(), options);  // Its pages are what the user means.
    static_cast<void>(take_camera(layout, options, stack));
    return stack;
  }
  RawStream stream{.path = path, .format = layout.format, .has_plain_images = true};
  if (options.with_planes && !layout.color.files.empty() && is_tiff_name(layout.color.files.front())) {
    const TiffFile first(layout.color.files.front());
    stream.sampling.pixel_size_m =
        describe_stack(first.description(), first.resolution()).sampling.pixel_size_m;
  }
  const FolderTiming timing = set_times(layout, take_camera(layout, options, stream), stream);
  const LazyFrames all = layout.clouds.files.empty() ? frames_of_images(layout, stream)
                                                     : cloud_lazy_frames(layout.clouds, options, stream);
  std::vector<LazyFrame> lazy_frames;
  while (std::optional<LazyFrame> lazy_frame = all()) {
    lazy_frame->frame = timing.frames.empty() ? lazy_frames.size() : timing.frames.at(lazy_frames.size());
    if (!timing.poses.empty()) {
      lazy_frame->pose = [pose = timing.poses.at(lazy_frames.size())] { return pose; };
    }
    stream.frame_files[*lazy_frame->frame] =
        lazy_frame->color_name.empty() ? lazy_frame->depth_name : lazy_frame->color_name;
    lazy_frames.push_back(*std::move(lazy_frame));
  }
  if (const std::size_t span =
          lazy_frames.empty() ? 0 : *lazy_frames.back().frame - *lazy_frames.front().frame + 1;
      span > lazy_frames.size()) {
    stream.notes.push_back(fmt::format("missing: {} frame(s) amid the others, by the numbers in their names",
                                       span - lazy_frames.size()));
  }
  stream.has_poses = !timing.poses.empty();
  stream.count = lazy_frames.size();
  stream.lazy_frames = one_by_one(std::move(lazy_frames));
  return stream;
}

}  // namespace

RawStream open_folder(const fs::path& folder, const RecordingOptions& options) {
  return stream_of(layout_of_folder(folder, options.not_a_frame), folder, options);
}

RawStream open_pattern(const fs::path& pattern, const RecordingOptions& options) {
  return stream_of(layout_of_pattern(pattern, options.not_a_frame), pattern, options);
}

}  // namespace limber::recordings
