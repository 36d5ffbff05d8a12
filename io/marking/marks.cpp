#include "io/marking/marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>
#include <limber/io/marking.hpp>
#include <limber/vision/mask_io.hpp>

#include "trackers/initialisation/marker.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::io {
namespace {

std::string as_flag(const tracking::Mark& mark) {
  return mark.empty() ? fmt::format("--click {},{}", mark.x, mark.y)
                      : fmt::format("--box {},{},{},{}", mark.x, mark.y, mark.width, mark.height);
}

/// From the image as the user sees it.
tracking::Mark in_frame(const tracking::Mark& mark, const Frame& frame) {
  const cv::Size size = frame.size();
  std::vector<cv::Point> border(9);
  for (int k = 0; k < std::ssize(border); ++k) {
    const cv::Point point =
        mark.tl() + cv::Point(k % 3 * std::max(mark.width - 1, 0), k / 3 * std::max(mark.height - 1, 0)) / 2;
    const cv::Point moved =
        vision::nearest_pixel(frame.undistortion.of_pixel(Eigen::Vector2d(point.x, point.y)));
    border[k] = {std::clamp(moved.x, 0, size.width - 1), std::clamp(moved.y, 0, size.height - 1)};
  }
  return mark.empty() ? tracking::Mark(border.front(), cv::Size()) : cv::boundingRect(border);
}

std::vector<tracking::Mark> checked_marks(const Marks& given, cv::Size size) {
  constexpr std::size_t most_marks = 255;
  std::vector<tracking::Mark> marks(given.boxes.size());
  std::ranges::transform(given.boxes, marks.begin(),
                         [&](const cv::Rect& box) { return box_within(box, size); });
  for (const cv::Point click : given.clicks) {
    if (!cv::Rect({}, size).contains(click)) {
      throw InputError(fmt::format("--click {},{} is no pixel of the {} frame. Give u and v, such as 10,20.",
                                   click.x, click.y, recordings::size_text(size)));
    }
    marks.emplace_back(click, cv::Size());
  }
  if (marks.size() > most_marks) {
    throw InputError(fmt::format("{} objects are marked, and the limit is {}. Give more of them with --mask.",
                                 marks.size(), most_marks));
  }
  return marks;
}

cv::Mat1b lone_object(const tracking::Marker& marker) {
  cv::Mat1b object = marker.lone_object();
  if (object.empty() || cv::countNonZero(object) == 0) {
    throw InputError(fmt::format(
        "the object must be marked in the first frame{}. Give --mask, --box, --click or --select.",
        object.empty() ? "" : ", since no one thing stands out on a table"));
  }
  return object;
}

}  // namespace

cv::Rect box_within(const cv::Rect& box, cv::Size size) {
  constexpr int least_side_px = 3;
  const cv::Rect seen =
      cv::Rect2d(box) & cv::Rect2d(0, 0, size.width, size.height);  // Doubles do not overflow.
  if (std::min(seen.width, seen.height) < least_side_px) {
    throw InputError(
        fmt::format("--box {},{},{},{} is no box in the {} frame. Give its left, top, width and height "
                    "in pixels, such as 10,20,60,40.",
                    box.x, box.y, box.width, box.height, recordings::size_text(size)));
  }
  return seen;
}

cv::Mat as_first_mask(const cv::Mat& labels) {
  const std::vector<int> values = mask_labels(labels);
  cv::Mat mask;
  labels.convertTo(mask, values.back() <= 255 ? CV_8U : CV_16U);
  return values.size() == 1 ? cv::Mat(mask != 0) : mask;
}

cv::Mat mark_objects(const Frame& first, const Marks& marks, const TrackerOptions& options) {
  const tracking::Marker marker(first, options);
  const std::vector<tracking::Mark> all = checked_marks(marks, drawn_size(first));
  const bool is_population = tracking::is_population(options.object);
  if (all.empty()) {
    return is_population ? cv::Mat() : lone_object(marker);
  }
  if (first.planes.slices > 1) {
    throw InputError(
        "cells in a volume cannot be marked in one picture. Give --mask with a page for each slice, or no "
        "mark at all.");
  }
  cv::Mat1b labels(first.size(), 0);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const cv::Mat1b object = marker.object_of(in_frame(all[i], first)) & (labels == 0);
    // The other marks of a population lead to the cell that one has missed.
    if (cv::countNonZero(object) == 0 &&
        !(is_population && (i + 1 < all.size() || cv::countNonZero(labels) > 0))) {
      throw InputError(
          fmt::format("{} finds no new object that stands out in the first frame. Mark it in "
                      "another way, or paint it and give --mask.",
                      as_flag(all[i])));
    }
    labels.setTo(static_cast<int>(i) + 1, object);
  }
  return as_first_mask(labels);
}

}  // namespace limber::io
