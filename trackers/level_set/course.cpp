#include "trackers/level_set/course.hpp"

#include "trackers/level_set/evolution.hpp"
#include "trackers/results/labels.hpp"
#include "trackers/state/values.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::tracking {

void Course::learn(const Mask& mask, bool is_free) {
  const cv::Moments moments = is_free && !mask.box.empty() ? cv::moments(mask.pixels, true) : cv::Moments();
  if (moments.m00 == 0) {
    travel_px_ += step_px_;
    return;
  }
  const cv::Vec2f centre(mask.box.x + moments.m10 / moments.m00, mask.box.y + moments.m01 / moments.m00);
  if (!free_.box.empty() && travel_px_ == cv::Vec2f()) {
    step_px_ += (step_px_ == cv::Vec2f() ? 1 : 0.5F) * (centre - centre_ - step_px_);
  }
  free_ = {mask.frame, mask.box, mask.pixels.clone()};
  centre_ = centre;
  travel_px_ = {};
  is_crossing_ = false;
}

cv::Rect Course::expected_box() const {
  return free_.box + cv::Point(cv::Point2f(travel_px_ + step_px_));
}

std::optional<std::array<Mask, 2>> Course::crossed(Course& first, Course& second, const Mask& one,
                                                   const Mask& other) {
  constexpr double least_hidden = 0.05;  // Of the smaller.
  constexpr double least_overlap = 0.75;
  const bool was_crossing = first.is_crossing_ && second.is_crossing_;
  if ((vision::grown(first.expected_box(), was_crossing ? 2 : 0) & second.expected_box()).empty()) {
    return std::nullopt;
  }
  const cv::Rect box = vision::grown(one.box | other.box, 1) & cv::Rect({}, one.frame);
  const cv::Mat1b found = pixels_in(one, box) | pixels_in(other, box);
  std::array courses{first, second};
  const auto expected = [&](int which) {
    return pixels_in({one.frame, courses[which].expected_box(), courses[which].free_.pixels}, box);
  };
  const auto misfit = [&] { return cv::countNonZero((expected(0) | expected(1)) != found); };

  // Neither keeps its speed exactly.
  for (int turn = 0; turn < 4; ++turn) {
    Course& course = courses[turn % 2];
    const auto slack_px = static_cast<float>(1 + std::sqrt(course.free_.box.area()) / 40);
    for (const cv::Vec2f& way : {cv::Vec2f(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
      const int before = misfit();
      course.travel_px_ += slack_px * way;
      course.travel_px_ -= misfit() < before ? cv::Vec2f() : slack_px * way;
    }
  }
  // What only touches keeps its area, while what crosses hides some.
  const auto [smaller, larger] =
      std::minmax({cv::countNonZero(first.free_.pixels), cv::countNonZero(second.free_.pixels)});
  const int area = cv::countNonZero(found);
  const int shared = cv::countNonZero(expected(0) & expected(1));
  const bool hides_some =
      shared > least_hidden * smaller && 2 * std::abs(smaller + larger - area - shared) < shared;
  if (!(hides_some || was_crossing) || misfit() >= (1 - least_overlap) * area) {
    return std::nullopt;
  }
  first = courses[0];
  second = courses[1];
  first.is_crossing_ = second.is_crossing_ = true;
  const cv::Mat1b is_first =
      depth_inside(cv::Mat1f(expected(0)) - 127) >= depth_inside(cv::Mat1f(expected(1)) - 127);
  return std::array{Mask{one.frame, box, cv::Mat1b(found & is_first)},
                    Mask{one.frame, box, cv::Mat1b(found & ~is_first)}};
}

void Course::serialise(const Archive& archive) {
  std::optional<cv::Mat1b> pixels = free_.box.empty() ? std::nullopt : std::optional(free_.pixels);
  archive.serialise("pixels", pixels);
  archive.hint("box", free_.box);
  free_.pixels = pixels.value_or(cv::Mat1b());
  free_.box = {free_.box.tl(), free_.pixels.size()};
  archive.hint("centre", centre_);
  archive.hint("step_px", step_px_);
  archive.hint("travel_px", travel_px_);
  archive.hint("is_crossing", is_crossing_);
}

}  // namespace limber::tracking
