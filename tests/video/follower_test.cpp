// What every tracker of ordinary video must do, against footage with exact truth.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "shapes/mesh/polylines.hpp"
#include "tests/catch.hpp"
#include "tests/common/states.hpp"
#include "tests/video/footage.hpp"

namespace limber::test {
namespace {

constexpr int take_count = 15;

double measure_of(const Result& result, std::string_view name) {
  const auto found = std::ranges::find(result.measures, name, &Measure::name);
  REQUIRE(found != result.measures.end());
  return found->value;
}

/// What result.hpp promises, whatever the frame showed.
void check_form(const Result& result, const Result& first, bool is_curve) {
  const auto have_same_names = [](const auto& one, const auto& other) {
    return std::ranges::equal(one, other, {}, &Measure::name, &Measure::name);
  };
  CHECK(have_same_names(result.measures, first.measures));
  CHECK(have_same_names(result.timings, first.timings));
  CHECK(std::ranges::all_of(result.measures, [&](const Measure& each) {
    return std::isfinite(each.value) != (result.status == Status::lost);
  }));
  CHECK(std::ranges::equal(result.parameters, first.parameters, {}, &NamedValue::name, &NamedValue::name));
  CHECK((result.confidence >= 0 && result.confidence <= 1));

  CHECK(result.mask.frame == first.mask.frame);
  CHECK((result.mask.box.empty() || (result.mask.box & cv::Rect({}, result.mask.frame)) == result.mask.box));
  CHECK(cv::norm(result.mask.whole(), result.mask.whole() != 0) == 0);

  CHECK(result.mesh.vertices.allFinite());
  CHECK(result.mesh.vertices.row(2).isZero());
  CHECK(std::ssize(result.vertex_visible) == result.mesh.vertices.cols());
  const std::vector<Polyline> polylines = polylines_of(result.mesh);
  CHECK(std::ranges::count(polylines, false, &Polyline::is_closed) == (is_curve ? 1 : 0));

  CHECK(std::ranges::equal(result.points, first.points, {}, &TrackedPoint::id, &TrackedPoint::id));
  CHECK(std::ranges::all_of(result.points, [](const TrackedPoint& point) {
    return point.pixel.allFinite() && point.position.head<2>() == point.pixel && point.position.z() == 0;
  }));
}

Frame in_format(Frame frame, const std::string& format) {
  const cv::Mat colour = std::exchange(frame.color, cv::Mat());
  if (format == "BGRA") {
    cv::cvtColor(colour, frame.color, cv::COLOR_BGR2BGRA);
  } else {
    cv::cvtColor(colour, frame.color, cv::COLOR_BGR2GRAY);
  }
  if (format == "dim 16-bit") {
    frame.color.convertTo(frame.color, CV_16U, 3, 2000);
  } else if (format == "dark on light") {
    frame.color = ~frame.color;
  }
  return frame;
}

}  // namespace

TEST_CASE("A video tracker follows its object and the points on it, and measures it") {
  VideoTrial trial = each_video_trial(Coverage::whole);
  INFO(trial.name());
  const std::vector<double> places =
      trial.takes_queries() ? std::vector{-20.0, 0.0, 20.0} : std::vector<double>();
  for (const double along : places) {
    trial.options.points.emplace_back(trial.actor(0).pixel(along));
  }
  trial.options.pixel_size_m = 0.001;
  Take take = film({trial.actor(0)}, 0);
  Tracker tracker(take.frame, take.labels, trial.options);
  const Result first = tracker.result();
  REQUIRE(first.points.size() == (places.empty() ? first.vertex_visible.size() : places.size()));
  CHECK((places.empty() || (first.points[2].pixel - trial.actor(0).pixel(20)).norm() < 0.01));

  double speeds = 0;
  for (int index = 1; index < take_count; ++index) {
    take = film({trial.actor(index)}, index);
    const Result& result = tracker.track(take.frame);
    check_form(result, first, trial.is_curve());
    CHECK(overlap_with(result, take) > trial.good_overlap());
    CHECK(to_string(result.status) == "tracked");
    CHECK(result.time_s == take.frame.time_s);
    speeds += measure_of(result, "speed_m_per_s");
  }
  const Actor actor = trial.actor(take_count - 1);
  const Result& last = tracker.result();
  for (std::size_t id = 0; id < places.size(); ++id) {
    CHECK((last.points[id].pixel - actor.pixel(places[id])).norm() < 5);
    CHECK(last.points[id].visible);
  }
  CHECK_THAT(speeds / (take_count - 1), WithinRel(25 * 0.0025, 0.15));
  if (trial.is_curve()) {
    CHECK_THAT(measure_of(last, "length_m"), WithinRel(0.001 * Actor::worm_length, 0.12));
  } else {
    const double area = std::numbers::pi * Actor::long_radius * Actor::short_radius * (1 + actor.change);
    CHECK_THAT(measure_of(last, "area_m2"), WithinRel(1e-6 * area, 0.1));
    CHECK_THAT(measure_of(last, "centroid_u_m"), WithinAbs(0.001 * actor.centre.x, 0.0015));
  }
}

TEST_CASE("A video tracker needs no setting for the kind of picture") {
  const VideoTrial trial = each_video_trial();
  const std::string format = GENERATE("grey", "dark on light", "dim 16-bit", "BGRA");
  INFO(trial.name() << " in " << format);
  if (trial.has_looks() && format == "dark on light") {
    return;
  }
  Take take = film({trial.actor(0)}, 0);
  Tracker tracker(in_format(take.frame, format), take.labels, trial.options);
  for (int index = 1; index < 8; ++index) {
    take = film({trial.actor(index)}, index);
    tracker.track(in_format(take.frame, format));
  }
  CHECK(overlap_with(tracker.result(), take) > trial.good_overlap());
}

TEST_CASE("Each label is an object that keeps its label and its points") {
  VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const auto cast = [&](int index) {
    return std::vector<Actor>{{trial.is_curve(), {70 + 2.0 * index, 35}, 0, 0, 700},
                              {trial.is_curve(), {130 - 2.0 * index, 105}, 0, 0, 9}};
  };
  if (trial.takes_queries()) {
    trial.options.points = {cast(0)[0].pixel(10), cast(0)[1].pixel(0), cast(0)[0].pixel(-10)};
  }
  Take take = film(cast(0), 0);
  SceneTracker tracker(take.frame, take.labels, trial.options);
  for (int index = 1; index < 8; ++index) {
    take = film(cast(index), index);
    tracker.track(take.frame);
  }
  const std::vector<Result>& results = tracker.results();
  REQUIRE(results.size() == 2);
  CHECK((results[0].label == 9 && results[1].label == 700));
  if (trial.takes_queries()) {
    CHECK(std::ranges::equal(results[0].points, std::vector{1}, {}, &TrackedPoint::id));
    CHECK(std::ranges::equal(results[1].points, std::vector{0, 2}, {}, &TrackedPoint::id));
  }
  for (const Result& result : results) {
    CHECK(result.parent == 0);
    CHECK(overlap_with(result, take) > trial.good_overlap());
  }
}

TEST_CASE("A video tracker adopts a frame's mask, and goes on from there") {
  const VideoTrial trial = each_video_trial();
  INFO(trial.name());
  Take take = film({trial.actor(0)}, 0);
  Tracker tracker(take.frame, take.labels, trial.options);
  const Result first = tracker.result();
  for (int index = 1; index < 6; ++index) {
    Actor actor = trial.actor(index);
    actor.centre += cv::Point2d(70, 55);
    take = film({actor}, index);
    take.frame.mask = index == 1 ? cv::Mat(take.labels != 0) : cv::Mat();
    const Result& result = tracker.track(take.frame);
    check_form(result, first, trial.is_curve());
    CHECK(overlap_with(result, take) > trial.good_overlap());
  }
}

TEST_CASE("An object that leaves the picture is not called tracked, and its results keep their form") {
  const VideoTrial trial = each_video_trial();
  INFO(trial.name());
  Actor actor{trial.is_curve(), {100, 40}};
  const Take take = film({actor}, 0);
  Tracker tracker(take.frame, take.labels, trial.options);
  const Result first = tracker.result();
  for (int index = 1; index < 22; ++index) {
    actor.centre.y -= 4;
    check_form(tracker.track(film({actor}, index).frame), first, trial.is_curve());
  }
  CHECK(to_string(tracker.result().status) != "tracked");
}

TEST_CASE("A video tracker's results depend on the values of its frames alone") {
  const VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const Take start = film({trial.actor(0)}, 0);
  Tracker fresh(start.frame, start.labels, trial.options);

  Frame buffer;
  start.frame.color.copyTo(buffer.color);
  cv::Mat mask = start.labels.clone();
  Tracker reusing(buffer, mask, trial.options);
  mask.setTo(0);
  const Result copy = reusing.result();
  const cv::Mat copied_mask = copy.mask.whole();
  for (int index = 1; index < 5; ++index) {
    const Frame frame = film({trial.actor(index)}, index).frame;
    frame.color.copyTo(buffer.color);
    buffer.time_s = frame.time_s;
    fresh.track(frame);
    reusing.track(buffer);
    CHECK(buffer.color.u->refcount == 1);
    CHECK(cv::norm(buffer.color, frame.color) == 0);
  }
  CHECK(cv::norm(reusing.result().mask.whole(), fresh.result().mask.whole()) == 0);
  CHECK(reusing.result().confidence == fresh.result().confidence);
  CHECK(cv::norm(copy.mask.whole(), copied_mask) == 0);
}

TEST_CASE("a dim 16-bit object is followed beside a scale bar that is far brighter") {
  const VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const auto dim_take = [&](int index) {
    Take take = film({trial.actor(index)}, index);
    take.frame.color.convertTo(take.frame.color, CV_16U, 1, 200);
    take.frame.color(cv::Rect(160, 142, 36, 5)) = cv::Scalar::all(65535);
    return take;
  };
  Tracker tracker(dim_take(0).frame, dim_take(0).labels, trial.options);
  for (int index = 1; index <= 6; ++index) {
    if (index == 4) {
      tracker = Tracker::resume(tracker.save(), own_shape(trial.options));
    }
    tracker.track(dim_take(index).frame);
  }
  CHECK(overlap_with(tracker.result(), dim_take(6)) > trial.good_overlap() - 0.05);
}

TEST_CASE("a frame in which the object is lost measures nothing, also after resuming") {
  const VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const Take first = film({trial.actor(0)}, 0);
  Tracker tracker(first.frame, first.labels, trial.options);
  for (int index = 1; index < 8; ++index) {
    tracker.track(film({}, index).frame);
  }
  for (const Result& result :
       {tracker.result(), Result(Tracker::resume(tracker.save(), own_shape(trial.options)).result())}) {
    REQUIRE(result.status != Status::tracked);
    for (const Measure& measure : result.measures) {
      CHECK(std::isnan(measure.value) == (result.status == Status::lost));
    }
  }
}

TEST_CASE("a mask from a file gets the first frame's undistortion") {
  const Take take = film({{.centre = {90, 70}}}, 0);
  Frame frame = take.frame;
  frame.undistortion = {frame.size(), cv::Mat2f(frame.size())};
  frame.undistortion.sources.forEach(
      [](cv::Vec2f& source, const int* at) { source = cv::Vec2i(at[1] + 30, at[0]); });
  const DrawnMask drawn(film({{.centre = {120, 70}}}, 0).labels);
  CHECK(overlap_with(Tracker(frame, drawn, {.object = "outline"}).result(), take) > 0.95);
  CHECK(overlap_with(SceneTracker(frame, drawn, {.object = "outline"}).results().at(0), take) > 0.95);
}

}  // namespace limber::test
