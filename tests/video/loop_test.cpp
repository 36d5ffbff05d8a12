// What snakes and curves can do beyond what every tracker of video must.

#include <opencv2/imgproc.hpp>

#include "tests/catch.hpp"
#include "tests/common/cue_conformance.hpp"
#include "tests/common/plugins.hpp"
#include "tests/input_error.hpp"
#include "tests/video/footage.hpp"

namespace limber::test {
namespace {

VideoTrial snake_or_curve() {
  return {GENERATE(TrackerOptions{.object = "outline", .model = "snake"}, TrackerOptions{.object = "curve"})};
}

double length_px(const Result& result) {
  return std::ranges::find(result.measures, "length_px", &Measure::name)->value;
}

/// A bright thread through `points`, on a ground that gets lighter to the right.
Take thread_through(const std::vector<cv::Point2d>& points) {
  std::vector<cv::Point> fine;
  fine.reserve(points.size());
  for (const cv::Point2d& point : points) {
    fine.emplace_back(16 * point);
  }
  cv::Mat1b mask(200, 260, uchar{0});
  cv::polylines(mask, fine, false, 255, 5, cv::LINE_8, 4);
  cv::Mat1b picture(mask.size());
  cv::RNG(1).fill(picture, cv::RNG::NORMAL, 30, 4);
  for (int u = 0; u < picture.cols; ++u) {
    picture.col(u) += u / 2.0;
  }
  cv::add(picture, 70, picture, mask);
  cv::GaussianBlur(picture, picture, {3, 3}, 0);
  Take take;
  take.frame.color = picture;
  mask.convertTo(take.labels, CV_16U, 1.0 / 255);
  return take;
}

}  // namespace

TEST_CASE("Particles find an object that jumps farther than it is wide") {
  VideoTrial trial =
      GENERATE(VideoTrial{{.object = "outline", .model = "snake"}}, VideoTrial{{.object = "curve"}},
               VideoTrial{{.object = "outline", .model = "fourier"}});
  INFO(trial.name());
  trial.options.particles = 300;
  Actor actor{trial.is_curve(), {60, 45}};
  Take take = film({actor}, 0);
  Tracker tracker(take.frame, take.labels, trial.options);
  for (int index = 1; index < 8; ++index) {
    actor.centre += index == 4 ? cv::Point2d(25, 55) : cv::Point2d(2, 0);
    take = film({actor}, index);
    CHECK(overlap_with(tracker.track(take.frame), take) > trial.good_overlap());
  }
}

TEST_CASE("Particles stay with the object beside its twin") {
  VideoTrial trial = snake_or_curve();
  INFO(trial.name());
  trial.options.particles = 300;
  const auto take_at = [&](int index) {
    return film({{trial.is_curve(), {70 + 3.0 * index, 45}}, {trial.is_curve(), {100, 95}, 0, 0, 2}}, index);
  };
  Take take = take_at(0);
  Tracker tracker(take.frame, take.labels == 1, trial.options);
  for (int index = 1; index < 15; ++index) {
    take = take_at(index);
    CHECK(overlap_with(tracker.track(take.frame), take) > trial.good_overlap());
  }
}

TEST_CASE("A curve keeps its ends apart while it loops over itself in uneven light") {
  // A path of one length that turns by `turn_rad` in its middle, and crosses itself from about 4 on.
  const auto looped = [](double turn_rad) {
    std::vector<cv::Point2d> points{{130, 60}};
    for (int step = 0; step < 120; ++step) {
      const double angle = turn_rad / 2 * std::min(step / 55.0, 1.0);
      const cv::Point2d next = points.back() + cv::Point2d(std::cos(angle), std::sin(angle));
      points.push_back(next);
      points.insert(points.begin(), {260 - next.x, next.y});
    }
    return points;
  };
  const auto pixel = [](const cv::Point2d& point) { return Eigen::Vector2d(point.x, point.y); };
  std::vector<cv::Point2d> points = looped(1);
  const Take first = thread_through(points);
  Tracker tracker(first.frame, first.labels,
                  {.object = "curve", .points = {pixel(points.front()), pixel(points.back())}});
  for (int index = 1; index <= 50; ++index) {
    points = looped(1 + 0.08 * index);
    tracker.track(thread_through(points).frame);
  }
  REQUIRE(points.front().x > points.back().x + 30);
  CHECK((tracker.result().points[0].pixel - pixel(points.front())).norm() < 4);
  CHECK((tracker.result().points[1].pixel - pixel(points.back())).norm() < 4);
}

TEST_CASE("A curve keeps its length under a cover") {
  Take take = thread_through({{30, 100}, {230, 110}});
  Tracker tracker(take.frame, take.labels, {.object = "curve"});
  const double whole_px = length_px(tracker.result());
  for (int index = 1; index < 20; ++index) {
    take.frame.color.colRange(240 - 4 * index, 260) = 0;
    tracker.track(take.frame);
  }
  CHECK_THAT(length_px(tracker.result()), WithinRel(whole_px, 0.03));
  const std::vector<TrackedPoint>& points = tracker.result().points;
  CHECK(points.front().visible != points.back().visible);
}

TEST_CASE("A curve that is told that it grows follows its tip") {
  const auto grown_by = [](double more_px) { return thread_through({{30, 100}, {110 + more_px, 100}}); };
  const Take first = grown_by(0);
  Tracker tracker(first.frame, first.labels, {.object = "curve", .grows = true});
  const double first_px = length_px(tracker.result());
  for (int index = 1; index <= 40; ++index) {
    tracker.track(grown_by(3 * index).frame);
  }
  CHECK_THAT(length_px(tracker.result()), WithinAbs(first_px + 120, 4));
}

TEST_CASE("Particles are refused in impossible numbers, and by models that cannot use them") {
  const Take take = film({{false, {100, 75}}}, 0);
  const auto start = [&](const char* model, int particles) {
    return [=] {
      Tracker(take.frame, take.labels, {.object = "outline", .model = model, .particles = particles});
    };
  };
  CHECK_THROWS_AS(start("snake", -1)(), InputError);
  CHECK_THROWS_AS(start("snake", 1'000'000)(), InputError);
  CHECK_THROWS_AS(start("levelset", 300)(), InputError);
}

TEST_CASE("Every cue for video conforms") {
  const VideoTrial trial = each_video_trial(Coverage::whole);
  INFO(trial.name());
  if (trial.options.model != "levelset") {
    const Take first = film({trial.actor(0)}, 0);
    check_cues(first.frame, first.labels != 0, film({trial.actor(0)}, 1).frame, trial.options);
  }
}

TEST_CASE("In video a plug-in works in pixels, and a dropped frame is a longer step") {
  const Actor worm{.is_worm = true, .centre = {100, 75}};
  const Take first = film({worm}, 0);
  const Eigen::Vector3d target(worm.pixel(-Actor::worm_length / 2).x(), 60, 0);
  const auto pin = std::make_shared<FixedSprings>(
      std::vector<plugin::Spring>{{{{5, 1}}, target, 1e4 * Eigen::Matrix3d::Identity()}});
  const Tracker pinned(first.frame, first.labels, {.object = "curve", .plugins = {.cues = {pin}}});
  CHECK((pinned.result().mesh.vertices.col(5) - target).norm() < 0.2);

  struct Clock final : plugin::MotionModel {
    std::vector<double>* steps_s = nullptr;
    [[nodiscard]] Points predict(const Mesh& shape, const Points& /*velocity*/,
                                 double step_s) const override {
      steps_s->push_back(step_s);
      return shape.vertices;
    }
  };
  std::vector<double> steps_s;
  const auto clock = std::make_shared<Clock>();
  clock->steps_s = &steps_s;
  Frame frame = first.frame;
  frame.time_s = 0;
  Tracker tracker(frame, first.labels, {.object = "curve", .plugins = {.motion_model = clock}});
  for (const double minute : {1, 2, 5}) {
    frame.time_s = 60 * minute;
    tracker.track(frame);
  }
  CHECK_THAT(steps_s.back() / steps_s.end()[-2], WithinRel(3, 0.1));
}

}  // namespace limber::test
