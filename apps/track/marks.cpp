#include "apps/track/marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>
#include <limber/io/marking.hpp>

#include "core/numbers.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

/// Nothing if any of them is not a number.
std::vector<double> numbers_in_list(std::string_view text) {
  std::vector<double> numbers;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    const std::optional<double> number =
        recordings::parse_number(recordings::trimmed(text.substr(start, end - start)));
    if (!number) {
      return {};
    }
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<int> whole_numbers(std::string_view text) {
  std::vector<int> numbers;
  std::ranges::transform(numbers_in_list(text), std::back_inserter(numbers), nearest_int);
  return numbers;
}

std::vector<cv::Point> parse_pixels(std::string_view flag, const std::string& text) {
  std::vector<cv::Point> pixels;
  for (const std::string_view part : recordings::split(text, "+")) {
    const std::vector<int> n = whole_numbers(part);
    if (n.size() != 2) {
      throw InputError(fmt::format(
          "{} {} is no pixel. Give u and v, such as 10,20, or several as 10,20+30,45.", flag, text));
    }
    pixels.emplace_back(n[0], n[1]);
  }
  return pixels;
}

/// From a reader of their own, so that the run's is left as it is.
std::vector<Frame> frames_soon_after_first(const TrackSettings& settings) {
  constexpr std::size_t last = 4;  // Far enough for slow things to move, and near enough for optical flow.
  RecordingOptions options = options_for(settings.input, 0);
  options.with_depth = false;
  options.end.reset();
  std::vector<Frame> frames;
  try {
    recordings::RecordingSource source(open_source(settings.input, 0, options), options);
    for (std::size_t place = 0; place <= last; ++place) {
      if (const std::optional<Frame> frame = source.next(); frame && place > 0 && place % 2 == 0) {
        frames.push_back(*frame);
      }
    }
  } catch (const InputError&) {
    return frames;  // The run will say why, when it gets there.
  }
  return frames;
}

}  // namespace

cv::Rect parse_box(const std::string& text) {
  const std::vector<int> n = whole_numbers(text);
  if (n.size() != 4) {
    throw InputError(fmt::format(
        "--box {} is no box. Give its left, top, width and height in pixels, such as 10,20,60,40.", text));
  }
  return {n[0], n[1], n[2], n[3]};
}

std::vector<io::MaterialLine> parse_lines(std::string_view flag, const std::vector<std::string>& texts) {
  std::vector<io::MaterialLine> lines;
  for (const std::string& text : texts) {
    const std::vector<double> numbers = numbers_in_list(text);
    if (numbers.size() != 4) {
      throw InputError(
          fmt::format("{} {} is no line. Give u and v of both ends, such as 40,100,200,100.", flag, text));
    }
    lines.emplace_back(numbers.data());
  }
  return lines;
}

std::vector<std::string> doubts_about_marks(const TrackSettings& settings, const Frame& first) {
  constexpr double most_share = 0.8;
  std::vector<std::string> doubts;
  for (const std::string& text : settings.boxes) {
    const cv::Rect box = parse_box(text);
    if (io::box_within(box, io::drawn_size(first)).area() < most_share * box.width * box.height) {
      doubts.push_back(
          fmt::format("--box {} reaches far out of the {} frame, and was cut to it. Check that it "
                      "gives left, top, width and height.",
                      text, recordings::size_text(io::drawn_size(first))));
    }
  }
  return doubts;
}

cv::Mat marked_labels(const TrackSettings& settings, const Frame& first, std::vector<std::string>& doubts) {
  io::Marks marks{.on_doubt = [&](std::string_view doubt) { doubts.emplace_back(doubt); },
                  .network = settings.network_read};
  std::ranges::transform(settings.boxes, std::back_inserter(marks.boxes), parse_box);
  for (const std::string& text : settings.clicks) {
    marks.click_groups.push_back(parse_pixels("--click", text));
  }
  for (const std::string& text : settings.excluded) {
    std::ranges::copy(parse_pixels("--not", text), std::back_inserter(marks.excluded));
  }
  const TrackerOptions options{.object = settings.object, .shape = settings.shape_read};
  const bool is_guessed =
      !settings.clicks.empty() || (!settings.boxes.empty() && !tracking::takes_box_whole(options));
  if (is_guessed && is_video(settings) && !is_population(settings) && !settings.input.is_camera()) {
    marks.later = frames_soon_after_first(settings);
  }
  return io::mark_objects(first, marks, options);
}

}  // namespace limber::apps
