#include "apps/input/marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>
#include <limber/vision/mask_io.hpp>

#include "core/numbers.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

constexpr std::size_t most_marks = 255;

std::string as_flag(const tracking::Mark& mark) {
  return mark.empty() ? fmt::format("--click {},{}", mark.x, mark.y)
                      : fmt::format("--box {},{},{},{}", mark.x, mark.y, mark.width, mark.height);
}

/// Nothing if any of them is not a number.
std::vector<int> whole_numbers(std::string_view text) {
  std::vector<int> numbers;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    const std::optional<double> number =
        recordings::parse_number(recordings::trimmed(text.substr(start, end - start)));
    if (!number) {
      return {};
    }
    numbers.push_back(nearest_int(*number));
  }
  return numbers;
}

std::vector<tracking::Mark> given_marks(const TrackSettings& settings, cv::Size size) {
  const cv::Rect frame({}, size);
  std::vector<tracking::Mark> marks(settings.boxes.size());
  std::ranges::transform(settings.boxes, marks.begin(),
                         [&](const std::string& text) { return parse_box(text, size); });
  for (const std::string& text : settings.clicks) {
    const std::vector<int> n = whole_numbers(text);
    if (n.size() != 2 || !frame.contains(cv::Point(n[0], n[1]))) {
      throw InputError(fmt::format("--click {} is no pixel of the {} frame. Give u and v, such as 10,20.",
                                   text, recordings::size_text(size)));
    }
    marks.emplace_back(n[0], n[1], 0, 0);
  }
  return marks;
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

cv::Mat1b lone_object(const tracking::Marker& marker, const TrackSettings& settings) {
  cv::Mat1b object = marker.lone_object();
  if (object.empty() || cv::countNonZero(object) == 0) {
    throw InputError(
        fmt::format("the object must be marked{}. Give --mask, --box, --click or --select.{}",
                    object.empty() ? "" : ", since no one thing stands out on a table",
                    settings.masks.empty() ? "" : " --masks is only for the frames after the first."));
  }
  return object;
}

}  // namespace

cv::Rect parse_box(const std::string& text, cv::Size size) {
  constexpr int least_side_px = 3;
  const std::vector<int> n = whole_numbers(text);
  const cv::Rect box = n.size() == 4 ? cv::Rect(n[0], n[1], n[2], n[3]) & cv::Rect({}, size) : cv::Rect();
  if (std::min(box.width, box.height) < least_side_px) {
    throw InputError(
        fmt::format("--box {} is no box in the {} frame. Give its left, top, width and height "
                    "in pixels, such as 10,20,60,40.",
                    text, recordings::size_text(size)));
  }
  return box;
}

std::vector<std::string> doubts_about_marks(const TrackSettings& settings, const Frame& first) {
  constexpr double most_share = 0.8;
  std::vector<std::string> doubts;
  for (const std::string& text : settings.boxes) {
    const std::vector<int> n = whole_numbers(text);
    if (parse_box(text, drawn_size(first)).area() < most_share * n[2] * n[3]) {
      doubts.push_back(
          fmt::format("--box {} reaches far out of the {} frame, and was cut to it. Check that it "
                      "gives left, top, width and height.",
                      text, recordings::size_text(drawn_size(first))));
    }
  }
  return doubts;
}

cv::Size drawn_size(const Frame& frame) {
  return frame.undistortion.sources.empty() ? frame.size() : frame.undistortion.stored_size;
}

tracking::Marker marker_for(const TrackSettings& settings, const Frame& frame) {
  return {frame, {.object = settings.object, .shape = settings.shape_read}};
}

cv::Mat as_first_mask(const cv::Mat& labels) {
  const std::vector<int> values = mask_labels(labels);
  cv::Mat mask;
  labels.convertTo(mask, values.back() <= 255 ? CV_8U : CV_16U);
  return values.size() == 1 ? cv::Mat(mask != 0) : mask;
}

cv::Mat marked_labels(const TrackSettings& settings, const Frame& first) {
  const std::vector<tracking::Mark> marks = given_marks(settings, drawn_size(first));
  if (marks.size() > most_marks) {
    throw InputError(fmt::format("{} objects are marked, and the limit is {}. Give more of them with --mask.",
                                 marks.size(), most_marks));
  }
  const tracking::Marker marker = marker_for(settings, first);
  if (marks.empty()) {
    return lone_object(marker, settings);
  }
  cv::Mat1b labels(first.size(), 0);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const cv::Mat1b object = marker.object_of(in_frame(marks[i], first)) & (labels == 0);
    if (cv::countNonZero(object) == 0) {
      throw InputError(
          fmt::format("{} finds no new object that stands out in the first frame. Mark it in "
                      "another way, or paint it and give --mask.",
                      as_flag(marks[i])));
    }
    labels.setTo(static_cast<int>(i) + 1, object);
  }
  return as_first_mask(labels);
}

}  // namespace limber::apps
