#include "apps/input/marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>
#include <opencv2/core.hpp>

#include "apps/console.hpp"
#include "apps/input/select_window.hpp"
#include "apps/output/backdrop.hpp"
#include "core/numbers.hpp"
#include "trackers/recipes.hpp"
#include "vision/marking.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/text.hpp"

namespace limber::apps {
namespace {

constexpr std::size_t most_marks = 255;

std::string as_flag(const Mark& mark) {
  return mark.empty() ? fmt::format("--click {},{}", mark.x, mark.y)
                      : fmt::format("--box {},{},{},{}", mark.x, mark.y, mark.width, mark.height);
}

/// Nothing if any of them is not a number.
std::vector<int> whole_numbers(std::string_view text) {
  std::vector<int> numbers;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    const std::optional<double> number = parse_number(trimmed(text.substr(start, end - start)));
    if (!number) {
      return {};
    }
    numbers.push_back(nearest_int(*number));
  }
  return numbers;
}

std::vector<Mark> given_marks(const TrackSettings& settings, cv::Size size) {
  const cv::Rect frame({}, size);
  std::vector<Mark> marks(settings.boxes.size());
  std::ranges::transform(settings.boxes, marks.begin(),
                         [&](const std::string& text) { return parse_box(text, size); });
  for (const std::string& text : settings.clicks) {
    const std::vector<int> n = whole_numbers(text);
    if (n.size() != 2 || !frame.contains({n[0], n[1]})) {
      throw InputError(fmt::format("--click {} is no pixel of the {} frame. Give u and v, such as 10,20.",
                                   text, to_string(size)));
    }
    marks.emplace_back(n[0], n[1], 0, 0);
  }
  return marks;
}

/// The marks made with the mouse, in the order in which the flags that it prints would give them.
std::vector<Mark> selected_marks(const cv::Mat3b& picture) {
  std::vector<Mark> marks = select_with_mouse(picture);
  std::stable_partition(marks.begin(), marks.end(), [](const Mark& mark) { return !mark.empty(); });
  std::string flags;
  for (const Mark& mark : marks) {
    flags += " " + as_flag(mark);
  }
  print_note("To mark the same again:" + flags);
  return marks;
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
                    text, to_string(size)));
  }
  return box;
}

cv::Mat1b object_of(const Mark& mark, const cv::Mat3b& picture) {
  return mark.empty() ? object_at_pixel(picture, mark.tl()) : object_in_box(picture, mark);
}

cv::Mat marked_labels(const TrackSettings& settings, const Frame& first) {
  const cv::Mat3b picture = Backdrop().draw(first);
  const std::vector<Mark> marks =
      settings.select ? selected_marks(picture) : given_marks(settings, picture.size());
  if (marks.size() > most_marks) {
    throw InputError(fmt::format("{} objects are marked, and the limit is {}. Give more of them with --mask.",
                                 marks.size(), most_marks));
  }
  const bool is_box_whole = takes_box_whole({.object = settings.object, .shape = settings.shape_read});
  cv::Mat1b labels(picture.size(), 0);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    cv::Mat1b object(picture.size(), 0);
    object(marks[i]) = 255;
    object = (is_box_whole && !marks[i].empty() ? object : object_of(marks[i], picture)) & (labels == 0);
    if (cv::countNonZero(object) == 0) {
      throw InputError(
          fmt::format("{} finds no new object that stands out in the first frame. Mark it in "
                      "another way, or paint it and give --mask.",
                      as_flag(marks[i])));
    }
    labels.setTo(static_cast<int>(i) + 1, object);
  }
  return marks.size() == 1 ? cv::Mat1b(labels != 0) : labels;
}

}  // namespace limber::apps
