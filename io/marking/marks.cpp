#include "io/marking/marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>
#include <limber/io/marking.hpp>
#include <limber/vision/mask_io.hpp>

#include "io/network/sam2.hpp"
#include "trackers/initialisation/marker.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/normaliser.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::io {
namespace {

std::string as_flag(const vision::Prompt& prompt) {
  const cv::Rect& box = prompt.box;
  return box.empty() ? fmt::format("--click {},{}", prompt.on.front().x, prompt.on.front().y)
                     : fmt::format("--box {},{},{},{}", box.x, box.y, box.width, box.height);
}

/// From the image as the user sees it.
vision::Prompt in_frame(vision::Prompt prompt, const Frame& frame) {
  const auto move = [&, size = frame.size()](cv::Point& point) {
    const cv::Point moved =
        vision::nearest_pixel(frame.undistortion.of_pixel(Eigen::Vector2d(point.x, point.y)));
    point = {std::clamp(moved.x, 0, size.width - 1), std::clamp(moved.y, 0, size.height - 1)};
  };
  std::vector<cv::Point> border;
  for (int k = 0; k < 9 && !prompt.box.empty(); ++k) {
    border.push_back(prompt.box.tl() +
                     cv::Point(k % 3 * (prompt.box.width - 1), k / 3 * (prompt.box.height - 1)) / 2);
  }
  for (std::vector<cv::Point>* const points : {&border, &prompt.on, &prompt.off}) {
    std::ranges::for_each(*points, move);
  }
  prompt.box = border.empty() ? cv::Rect() : cv::boundingRect(border);
  return prompt;
}

std::vector<vision::Prompt> checked_prompts(const Marks& given, cv::Size size) {
  constexpr std::size_t most_marks = 255;
  const auto checked = [&](std::string_view flag, const std::vector<cv::Point>& pixels) {
    for (const cv::Point pixel : pixels) {
      if (!cv::Rect({}, size).contains(pixel)) {
        throw InputError(fmt::format("{} {},{} is no pixel of the {} frame. Give u and v, such as 10,20.",
                                     flag, pixel.x, pixel.y, recordings::size_text(size)));
      }
    }
    return pixels;
  };
  const std::vector<cv::Point> off = checked("--not", given.excluded);
  std::vector<vision::Prompt> prompts;
  prompts.reserve(given.boxes.size() + given.clicks.size() + given.click_groups.size());
  for (const cv::Rect& box : given.boxes) {
    prompts.push_back({box_within(box, size), {}, off});
  }
  for (const cv::Point click : given.clicks) {
    prompts.push_back({{}, checked("--click", {click}), off});
  }
  for (const std::vector<cv::Point>& group : given.click_groups) {
    if (group.empty()) {
      throw InputError("a group of clicks is empty. Give it a pixel, or leave it out.");
    }
    prompts.push_back({{}, checked("--click", group), off});
  }
  if (prompts.size() > most_marks) {
    throw InputError(fmt::format("{} objects are marked, and the limit is {}. Give more of them with --mask.",
                                 prompts.size(), most_marks));
  }
  return prompts;
}

cv::Mat1b lone_object(const tracking::Marker& marker) {
  cv::Mat1b object = marker.lone_object();
  if (object.empty() || cv::countNonZero(object) == 0) {
    throw InputError(fmt::format(
        "the object must be marked in the first frame{}. Give --mask, --box, --click or --select; "
        "or for fluorescent nuclei --object cells.",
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
  const tracking::Marker marker(first, options, marks.later);
  const std::vector<vision::Prompt> all = checked_prompts(marks, drawn_size(first));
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
    const vision::Prompt prompt = in_frame(all[i], first);
    vision::Guess guess = marker.object_of(prompt);
    if (marks.network && !is_population && !first.color.empty() &&
        (prompt.box.empty() || !tracking::takes_box_whole(options))) {
      guess =
          improved_by(marks.network->graphs(),
                      vision::Normaliser(first.color).color(first.color, {{}, first.size()}), prompt, guess);
    }
    const auto& [found, is_doubtful] = guess;
    const bool is_taken = std::ranges::any_of(prompt.on, [&](cv::Point pixel) { return labels(pixel) != 0; });
    const cv::Mat1b object = found & (labels == 0) & (is_taken ? 0 : 255);
    // The other marks of a population lead to the cell that one has missed.
    if (cv::countNonZero(object) == 0 &&
        !(is_population && (i + 1 < all.size() || cv::countNonZero(labels) > 0))) {
      throw InputError(
          fmt::format("{} finds no new object that stands out in the first frame. Mark it in "
                      "another way, or paint it and give --mask.",
                      as_flag(all[i])));
    }
    if (is_doubtful && marks.on_doubt) {
      marks.on_doubt(
          fmt::format("the mask for {} is in doubt, so look at the first one. If it is wrong, add clicks on "
                      "the object or off it, or paint it.",
                      as_flag(all[i])));
    }
    labels.setTo(static_cast<int>(i) + 1, object);
  }
  return as_first_mask(labels);
}

}  // namespace limber::io
