#include "io/sources/slices.hpp"

#include <fmt/core.h>

#include <limber/vision/mask_io.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/images/mask_labels.hpp"
#include "vision/recordings/images/tiff_file.hpp"
#include "vision/recordings/recording_source.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

bool is_single_image(const std::filesystem::path& path) {
  return recordings::is_image_name(path.filename()) && !recordings::is_tiff_name(path);
}

cv::Point2d undistorted(cv::Point2d pixel, const Undistortion& undistortion) {
  const Eigen::Vector2d moved = undistortion.of_pixel({pixel.x, pixel.y});
  return {moved.x(), moved.y()};
}

void undistort(StartBox& box, const Undistortion& undistortion) {
  const cv::Rect2d pixels = box.pixels;
  if (!undistortion.sources.empty() && !pixels.empty()) {
    box.pixels = cv::Rect2d(undistorted(pixels.tl(), undistortion), undistorted(pixels.br(), undistortion));
  }
}

void undistort(StartCircle& circle, const Undistortion& undistortion) {
  circle.centre = undistorted(circle.centre, undistortion);
}

void undistort(std::vector<cv::Mat>& masks, const Undistortion& undistortion) {
  for (cv::Mat& mask : masks) {
    mask = undistortion.of_mask(mask);
  }
}

}  // namespace

Slices read_slices(const std::filesystem::path& path, const std::filesystem::path& not_a_slice,
                   const std::function<void(std::string_view)>& warn, std::optional<int> channel) {
  if (is_single_image(path) && !channel) {
    return {.images = {recordings::read_color(path)}};
  }
  // Slices have no times, so no rate is looked for.
  const RecordingOptions options{
      .fps = recordings::usual_fps, .with_depth = false, .not_a_frame = not_a_slice, .channel = channel};
  recordings::RecordingSource source(recordings::open_stream(path, options), options);
  Slices stack{{},
               source.stream().frame_files,
               source.stream().sampling.slice_spacing_px,
               source.undistortion(),
               source.stream().sampling.pixel_size_m};
  while (const std::optional<Frame> frame = source.next()) {
    stack.images.push_back(frame->color);
    const std::size_t count = std::max(stack.images.size(), source.frame_count().value_or(0));
    if (count * frame->color.total() > max_segment_pixels) {
      recordings::reject(
          path,
          fmt::format("{} slices of {} are over the limit of {} pixels. Crop the stack or scale it down.",
                      count, recordings::size_text(frame->color.size()), max_segment_pixels));
    }
  }
  std::ranges::for_each(source.warnings(), warn);
  return stack;
}

std::vector<cv::Mat> read_slice_masks(const std::filesystem::path& path,
                                      const std::function<void(std::string_view)>& warn) {
  if (is_single_image(path)) {
    return {read_mask(path)};
  }
  Slices stack = read_slices(path, {}, warn);  // Which checks their sizes and the limit.
  const std::size_t count = std::exchange(stack.images, {}).size();
  std::vector<cv::Mat> masks;
  masks.reserve(count);
  for (const auto& [slice, file] : stack.files) {
    masks.push_back(read_mask(file));
  }
  if (masks.empty()) {
    for (recordings::TiffFile pages(path); masks.size() < count; pages.turn_page()) {
      masks.push_back(recordings::labels_of(pages.image().upright(), path));
    }
  }
  return masks;
}

SegmentStart Slices::placed(SegmentStart start) const {
  if (undistortion) {
    std::visit([&](auto& mark) { undistort(mark, *undistortion); }, start);
  }
  return start;
}

std::vector<std::filesystem::path> with_images(const std::vector<std::filesystem::path>& given) {
  std::vector<std::filesystem::path> paths;
  for (const std::filesystem::path& path : given) {
    if (!path.empty()) {
      paths.push_back(path);
    }
    // The images in a folder may be links to an earlier result.
    for (const std::string& name :
         std::filesystem::is_directory(path) ? recordings::list_images(path) : std::vector<std::string>()) {
      paths.push_back(path / name);
    }
  }
  return paths;
}

}  // namespace limber::io
