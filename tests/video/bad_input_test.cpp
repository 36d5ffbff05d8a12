#include <limits>
#include <opencv2/core.hpp>

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/video/footage.hpp"

namespace limber::test {

TEST_CASE("A video tracker refuses a start that it cannot use, and says what to do") {
  VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const Take take = film({trial.actor(0)}, 0);
  Frame frame = take.frame;
  cv::Mat mask = take.labels;
  const auto message = [&] { return input_error([&] { return SceneTracker(frame, mask, trial.options); }); };

  SECTION("an empty mask") {
    mask.setTo(0);
    CHECK_THAT(message(), ContainsSubstring("mask is empty"));
  }
  SECTION("a mask of another size") {
    mask = mask.rowRange(0, 100);
    CHECK_THAT(message(), ContainsSubstring("200x100") && ContainsSubstring("200x150"));
  }
  SECTION("a mask in colour") {
    mask = frame.color;
    CHECK_THAT(message(), ContainsSubstring("convert it to grey"));
  }
  SECTION("no picture") {
    frame.color.release();
    CHECK_THAT(message(), ContainsSubstring("no picture"));
  }
  SECTION("a picture of floats") {
    frame.color.convertTo(frame.color, CV_32F);
    CHECK_THAT(message(), ContainsSubstring("8 or 16 bits"));
  }
  SECTION("a query that is no pixel") {
    for (const Query& query : {Query(Eigen::Vector3d(0, 0, 1)),
                               Query(Eigen::Vector2d(std::numeric_limits<double>::quiet_NaN(), 0))}) {
      trial.options.points = {query};
      CHECK_THAT(message(), ContainsSubstring("give u and v"));
    }
  }
  SECTION("a pixel size of nothing") {
    trial.options.pixel_size_m = 0;
    CHECK_THAT(message(), ContainsSubstring("pixel size"));
  }
  SECTION("unknown physics") {
    trial.options.physics = "magic";
    CHECK_THAT(message(), ContainsSubstring("magic"));
  }
}

TEST_CASE("A picture unlike the first is refused, and tracking goes on as if it had not come") {
  const VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const Take first = film({trial.actor(0)}, 0);
  const Frame next = film({trial.actor(1)}, 1).frame;
  Frame smaller = next;
  smaller.color = next.color.rowRange(0, 100);
  Frame deeper = next;
  next.color.convertTo(deeper.color, CV_16U);
  Frame badly_masked = next;
  badly_masked.mask = first.labels.rowRange(0, 100);

  Tracker tracker(first.frame, first.labels, trial.options);
  CHECK_THAT(input_error([&] { tracker.track(smaller); }), ContainsSubstring("picture is 200x100"));
  CHECK_THAT(input_error([&] { tracker.track(deeper); }), ContainsSubstring("bits"));
  CHECK_THAT(input_error([&] { tracker.track(badly_masked); }), ContainsSubstring("mask is 200x100"));
  CHECK(cv::norm(tracker.track(next).mask.whole(),
                 Tracker(first.frame, first.labels, trial.options).track(next).mask.whole()) == 0);
}

TEST_CASE("An odd mask or a blank picture is refused at the start with a remedy, or tracked to the end") {
  const VideoTrial trial = each_video_trial();
  const cv::Rect marked = GENERATE(cv::Rect(0, 0, 1, 1), cv::Rect(0, 149, 200, 1), cv::Rect(0, 0, 200, 150),
                                   cv::Rect(50, 40, 60, 5));
  INFO(trial.name() << " on " << marked);
  cv::Mat1b mask(150, 200, uchar{0});
  mask(marked) = 255;
  Frame blank;
  blank.color = cv::Mat1b(mask.size(), 0);
  Frame erased = blank;
  erased.mask = blank.color;
  std::optional<Tracker> tracker;
  const std::string refusal = input_error([&] { tracker.emplace(blank, mask, trial.options); });
  if (!tracker) {
    CHECK_THAT(refusal, ContainsSubstring("mask") && ContainsSubstring(": "));
    return;
  }
  // Once it has started, no frame of the right size is an error.
  for (const Frame& frame : {blank, film({}, 0).frame, erased, blank}) {
    const Result& result = tracker->track(frame);
    CHECK(result.mesh.vertices.allFinite());
    CHECK((result.confidence >= 0 && result.confidence <= 1));
    CHECK(result.mask.whole().size() == mask.size());
  }
}

}  // namespace limber::test
