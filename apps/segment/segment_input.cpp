#include "apps/segment/segment_input.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limber/error.hpp>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>
#include <opencv2/core.hpp>

#include "apps/console.hpp"
#include "apps/track/settings.hpp"
#include "core/numbers.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/images/mask_labels.hpp"
#include "vision/recordings/images/tiff_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

bool is_single_image(const std::filesystem::path& path) {
  return recordings::is_image_name(path.filename()) &&
         !recordings::lower_case(path.extension().string()).starts_with(".tif");
}

/// Slices have no times, so no rate is looked for.
RecordingOptions of_slices(const std::filesystem::path& not_a_slice) {
  return {.fps = recordings::usual_fps, .with_depth = false, .not_a_frame = not_a_slice};
}

std::vector<cv::Mat> read_stack(const std::filesystem::path& path,
                                const std::filesystem::path& not_a_slice = {}) {
  const auto source = open_recording(path, of_slices(not_a_slice));
  std::vector<cv::Mat> slices;
  while (const std::optional<Frame> frame = source->next()) {
    slices.push_back(frame->color);
    const std::size_t count = std::max(slices.size(), source->frame_count().value_or(0));
    if (count * frame->color.total() > max_segment_pixels) {
      recordings::reject(
          path,
          fmt::format("{} slices of {} are over the limit of {} pixels. Crop the stack or scale it down.",
                      count, recordings::size_text(frame->color.size()), max_segment_pixels));
    }
  }
  std::ranges::for_each(source->warnings(), print_warning);
  return slices;
}

std::vector<cv::Mat> read_start_masks(const std::filesystem::path& path) {
  if (is_single_image(path)) {
    return {read_mask(path)};
  }
  const std::size_t count = read_stack(path).size();  // Which checks their sizes and the limit.
  const recordings::RawStream stream = recordings::open_stream(path, of_slices({}));
  std::vector<cv::Mat> masks;
  masks.reserve(count);
  for (const auto& [slice, file] : stream.frame_files) {
    masks.push_back(read_mask(file));
  }
  if (masks.empty()) {
    for (recordings::TiffFile pages(path); masks.size() < count; pages.turn_page()) {
      masks.push_back(recordings::labels_of(pages.image().upright(), path));
    }
  }
  return masks;
}

bool are_finite(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

StartBox start_box(const std::vector<double>& numbers, bool is_stack) {
  if (!are_finite(numbers) || (numbers.size() != 4 && !(is_stack && numbers.size() == 6))) {
    throw InputError(fmt::format(
        "--box {} is no box. Give left,top,width,height, or in a stack left,top,slice,width,height,slices.",
        fmt::join(numbers, ",")));
  }
  const std::size_t axes = numbers.size() / 2;
  const auto whole = [&](std::size_t i) { return nearest_int(numbers[i]); };
  return {{whole(0), whole(1), whole(axes), whole(axes + 1)},
          axes == 3 ? cv::Range(whole(2), whole(2) + whole(5)) : cv::Range::all()};
}

StartCircle start_circle(const std::vector<double>& numbers, bool is_stack) {
  if (!are_finite(numbers) || (numbers.size() != 3 && !(is_stack && numbers.size() == 4))) {
    throw InputError(fmt::format("--circle {} is no circle. Give u,v,radius, or in a stack u,v,slice,radius.",
                                 fmt::join(numbers, ",")));
  }
  return {{numbers[0], numbers[1]},
          numbers.back(),
          numbers.size() == 4 ? std::optional(numbers[2]) : std::nullopt};
}

SegmentStart start_of(const SegmentSettings& settings, bool is_stack) {
  if (std::ranges::count(std::array{settings.box.empty(), settings.circle.empty(), settings.mask.empty()},
                         false) != 1) {
    throw InputError("the object must be marked in one way. Give --box, --circle or --mask.");
  }
  if (!settings.mask.empty()) {
    return read_start_masks(settings.mask);
  }
  return settings.box.empty() ? SegmentStart(start_circle(settings.circle, is_stack))
                              : start_box(settings.box, is_stack);
}

// A start is given on the image as it is stored, whose pixels need not be square.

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

double slice_spacing_px(const std::string& text, std::optional<double> pixel_size) {
  if (text.empty()) {
    return 1;
  }
  if (pixel_size) {
    return length_m("--slice-spacing", text).value() / *pixel_size;
  }
  if (const std::optional<double> pixels = recordings::parse_number(text)) {
    return *pixels;
  }
  throw InputError(
      fmt::format("--slice-spacing {} is no number of pixels. For a length, give --pixel-size too.", text));
}

SegmentOptions segment_options(const SegmentSettings& settings) {
  const std::optional<double> pixel_size = length_m("--pixel-size", settings.pixel_size);
  return {.model = settings.model == "snake" ? SegmentModel::snake : SegmentModel::level_set,
          .force = settings.force == "edge"   ? SegmentForce::edge
                   : settings.force == "flow" ? SegmentForce::flow
                                              : SegmentForce::region,
          .balloon = settings.balloon,
          .smoothness_px = settings.smoothness_px,
          .blur_px = settings.blur_px,
          .slice_spacing_px = slice_spacing_px(settings.slice_spacing, pixel_size),
          .pixel_size_m = pixel_size};
}

}  // namespace

std::vector<cv::Mat> read_slices(const std::filesystem::path& path,
                                 const std::filesystem::path& not_a_slice) {
  return is_single_image(path) ? std::vector{recordings::read_color(path)} : read_stack(path, not_a_slice);
}

SegmentInput::SegmentInput(const SegmentSettings& settings)
    : options(segment_options(settings)),
      slices(read_slices(settings.source, settings.mask)),
      start(start_of(settings, slices.size() > 1)) {
  if (slices.size() > 1 && settings.slice_spacing.empty()) {
    const std::optional<double> stated =
        recordings::open_stream(settings.source, of_slices(settings.mask)).sampling.slice_spacing_px;
    options.slice_spacing_px = stated.value_or(1);
    is_spacing_assumed = !stated;
  }
  if (!is_single_image(settings.source)) {
    const Frame first = open_recording(settings.source, of_slices(settings.mask))->next().value();
    std::visit([&](auto& mark) { undistort(mark, first.undistortion); }, start);
  }
  if (slices.size() == 1 && !settings.slice_spacing.empty()) {
    recordings::reject(settings.source, "is one picture, not a stack. Leave out --slice-spacing.");
  }
  for (const std::filesystem::path& path : {settings.source, settings.mask}) {
    if (!path.empty()) {
      paths.push_back(path);
    }
    // The images in a folder may be links to an earlier result.
    for (const std::string& name :
         std::filesystem::is_directory(path) ? recordings::list_images(path) : std::vector<std::string>()) {
      paths.push_back(path / name);
    }
  }
}

}  // namespace limber::apps
