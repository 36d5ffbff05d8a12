#include "trackers/segment/input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>
#include <opencv2/core.hpp>

#include "core/numbers.hpp"
#include "trackers/segment/channels.hpp"

namespace limber::tracking::segmentation {
namespace {

void require_within(std::string_view name, std::optional<double> value, double least, double most) {
  if (value && !(*value >= least && *value <= most)) {
    throw InputError(fmt::format("the {} is {:g}. Give one from {:g} to {:g}.", name, *value, least, most));
  }
}

void check_options(const SegmentOptions& options, bool is_stack) {
  require_within("balloon force", options.balloon, -4, 4);
  require_within("smoothness", options.smoothness_px, 0.1, 50);
  require_within("blur", options.blur_px, 0.25, 50);
  require_within("pixel size in metres", options.pixel_size_m, 1e-12, 1e6);
  require_within("slice spacing in pixels", options.slice_spacing_px, 0.2, 50);
  if (is_stack && options.force == SegmentForce::flow) {
    throw InputError("the flow force works in one picture only. For a stack, choose region or edge.");
  }
}

void check_slices(const std::vector<cv::Mat>& slices) {
  constexpr int least_side = 4;
  constexpr double largest_value = 1e15;  // Its square is still a float.
  if (slices.empty() || slices.front().dims != 2 ||
      std::min(slices.front().rows, slices.front().cols) < least_side) {
    throw InputError(
        fmt::format("the picture is too small. Give one of at least {0}x{0} pixels.", least_side));
  }
  const cv::Mat& first = slices.front();
  if (first.total() * slices.size() > max_segment_pixels) {
    throw InputError(
        fmt::format("there are {} pixels, and the limit is {}. Crop the picture or scale it down.",
                    first.total() * slices.size(), max_segment_pixels));
  }
  if (first.channels() == 2 || first.channels() > 4 || first.depth() == CV_16F) {
    throw InputError("the picture is not grey, BGR or BGRA in integers, floats or doubles. Convert it.");
  }
  for (std::size_t z = 0; z < slices.size(); ++z) {
    if (slices[z].size != first.size || slices[z].type() != first.type()) {
      throw InputError(
          fmt::format("slice {} differs from the first in size or type. Make them all alike.", z));
    }
    if (first.depth() >= CV_32F && !cv::checkRange(slices[z], true, nullptr, -largest_value, largest_value)) {
      throw InputError(fmt::format("slice {} has values that are huge or not numbers. Replace them.", z));
    }
  }
}

void paint(const StartBox& box, int z, const shapes::Grid& /*grid*/, cv::Mat1f& slice) {
  if (z >= box.slices.start && z < box.slices.end) {
    // In doubles, a huge box cannot overflow.
    slice(cv::Rect2d(box.pixels) & cv::Rect2d(0, 0, slice.cols, slice.rows)) = -1;
  }
}

void paint(const StartCircle& circle, int z, const shapes::Grid& grid, cv::Mat1f& slice) {
  const double height = (z - circle.slice.value_or((grid.size.z() - 1) / 2.0)) * grid.spacing.z();
  for (int v = 0; v < slice.rows && circle.radius_px > 0; ++v) {
    const double room = square(circle.radius_px) - square(height) - square(v - circle.centre.y);
    for (int u = 0; u < slice.cols && room >= 0; ++u) {
      slice(v, u) = square(u - circle.centre.x) <= room ? -1 : 1;
    }
  }
}

void paint(const std::vector<cv::Mat>& masks, int z, const shapes::Grid& grid, cv::Mat1f& slice) {
  if (std::ssize(masks) != grid.size.z()) {
    throw InputError(
        fmt::format("the mask has {} slices, and the picture {}. Give one for each; some may be empty.",
                    masks.size(), grid.size.z()));
  }
  if (masks[z].size != slice.size || masks[z].channels() != 1) {
    throw InputError(
        fmt::format("the mask is {}x{} with {} channels. Give a grey one of the picture's size, {}x{}.",
                    masks[z].cols, masks[z].rows, masks[z].channels(), slice.cols, slice.rows));
  }
  slice.setTo(-1, masks[z] != 0);
}

}  // namespace

shapes::Grid checked_grid(const std::vector<cv::Mat>& slices, const SegmentOptions& options) {
  check_slices(slices);
  const bool is_stack = slices.size() > 1;
  check_options(options, is_stack);
  return {{slices.front().cols, slices.front().rows, static_cast<int>(slices.size())},
          {1, 1, is_stack ? static_cast<float>(options.slice_spacing_px) : 1}};
}

shapes::Field start_field(const SegmentStart& start, const shapes::Grid& grid) {
  shapes::Field field(grid, 1);
  for (int z = 0; z < grid.size.z(); ++z) {
    cv::Mat1f slice = slice_of(field, z);
    std::visit([&](const auto& shape) { paint(shape, z, grid, slice); }, start);
  }
  const auto covered = std::ranges::count(field.values, -1.0F);
  if (covered == 0 || covered == grid.count()) {
    throw InputError(
        fmt::format("the start covers {} of the picture, which is {}x{}{}. Put it on or around the object.",
                    covered == 0 ? "none" : "all", grid.size.x(), grid.size.y(),
                    grid.axes() == 3 ? fmt::format("x{}", grid.size.z()) : ""));
  }
  return field;
}

}  // namespace limber::tracking::segmentation
