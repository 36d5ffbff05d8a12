#include <cmath>
#include <limber/trackers/smoothing.hpp>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "shapes/mesh/geometry.hpp"
#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/video/footage.hpp"
#include "trackers/smoothing/blend.hpp"
#include "trackers/smoothing/passes.hpp"
#include "trackers/smoothing/paths.hpp"

namespace limber::test {
namespace {

std::vector<Frame> frames_of(const std::vector<Take>& takes) {
  std::vector<Frame> frames(takes.size());
  std::ranges::transform(takes, frames.begin(), &Take::frame);
  return frames;
}

/// One turn of a circle of 30 pixels.
Path round_path(int count, double jitter_px) {
  cv::RNG random(5);
  Path path{{}, std::vector(count, true)};
  for (int i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    const double across = random.gaussian(jitter_px);
    path.pixels.emplace_back(30 * std::cos(angle) + across,
                             30 * std::sin(angle) + random.gaussian(jitter_px));
  }
  return path;
}

double mean_gap(const Path& one, const Path& other) {
  double sum = 0;
  for (std::size_t i = 0; i < one.pixels.size(); ++i) {
    sum += (one.pixels[i] - other.pixels[i]).norm();
  }
  return sum / static_cast<double>(one.pixels.size());
}

Path smoothed(const Path& path, bool periodic) {
  std::vector paths{path};
  smooth_paths(paths, periodic);
  return paths.front();
}

Result disc_at(int u, int radius) {
  Result result;
  result.mask = {{200, 100}, {0, 0, 200, 100}, cv::Mat1b(100, 200, uchar{0})};
  cv::circle(result.mask.pixels, {u, 50}, radius, 255, cv::FILLED);
  return result;
}

}  // namespace

TEST_CASE("Smoothing takes the jitter from a path, and leaves a clean one alone") {
  const bool periodic = GENERATE(false, true);
  const Path clean = round_path(100, 0);
  Path noisy = round_path(100, 1);
  noisy.starts_exactly = true;
  CHECK(mean_gap(smoothed(clean, periodic), clean) < 0.001);
  CHECK(mean_gap(smoothed(noisy, periodic), clean) < 0.6 * mean_gap(noisy, clean));
  CHECK((smoothed(noisy, periodic).pixels[0] - noisy.pixels[0]).norm() < 1e-6);
}

TEST_CASE("A gap in a path is bridged: at its end only if it is a cycle") {
  const int start = GENERATE(40, 90);
  const Path clean = round_path(100, 0);
  Path stalled = clean;
  for (int i = start; i < start + 10; ++i) {
    stalled.pixels[i] = clean.pixels[start - 1];
    stalled.is_found[i] = false;
  }
  CHECK(mean_gap(smoothed(stalled, true), clean) < 0.01);
  CHECK(mean_gap(smoothed(stalled, false), start == 40 ? clean : stalled) < 0.01);
}

TEST_CASE("Regions blend by distance, unless they are far apart, and leave other objects their pixels") {
  cv::Mat1b taken(100, 200, uchar{0});
  Result result = disc_at(50, 20);
  SECTION("one within the other") {
    blend_shape(result, disc_at(50, 24), 0.25, taken);
    CHECK(overlap_of(result.mask, disc_at(50, 21).mask) > 0.96);
    CHECK_THAT(length_of(result.mesh), WithinRel(42 * std::numbers::pi, 0.02));
    CHECK((result.mesh.vertices.rowwise().mean() - Eigen::Vector3d(50, 50, 0)).norm() < 0.1);
  }
  SECTION("far apart") {
    const double share = GENERATE(0.4, 0.6);
    blend_shape(result, disc_at(150, 20), share, taken);
    CHECK(overlap_of(result.mask, disc_at(share < 0.5 ? 50 : 150, 20).mask) == 1);
  }
  SECTION("beside another") {
    taken.colRange(70, 200) = 255;
    blend_shape(result, disc_at(50, 36), 0.7, taken);
    CHECK(result.mask.box.br().x == 70);
  }
}

TEST_CASE("Curves blend vertex by vertex, whichever way the other runs") {
  Result result = disc_at(50, 20);
  result.mesh = {to_points({{10, 20, 0}, {30, 20, 0}, {110, 20, 0}}), chain(3), {}, {}, 2.5};
  result.vertex_visible.assign(3, true);
  Result other = result;
  other.mesh = {to_points({{110, 24, 0}, {10, 24, 0}}), chain(2), {}, {}, 2.5};
  blend_shape(result, other, 0.75, cv::Mat1b(100, 200, uchar{0}));
  CHECK((result.mesh.vertices - to_points({{10, 23, 0}, {30, 23, 0}, {110, 23, 0}})).norm() < 0.1);
  CHECK((result.mask.box.y == 21 && result.mask.box.height == 5));
}

TEST_CASE("A later mask corrects the frames before it") {
  const VideoTrial trial = each_video_trial();
  INFO(trial.name());
  // After frame 2 the object is elsewhere, and a twin has taken its place.
  std::vector<Take> takes;
  for (int index = 0; index < 12; ++index) {
    Actor twin = trial.actor(index);
    Actor actor = twin;
    twin.label = 0;
    actor.centre += index > 2 ? cv::Point2d(60, 60) : cv::Point2d();
    takes.push_back(film({twin, actor}, index));
  }
  takes[9].frame.mask = takes[9].labels;
  const auto results = track_and_smooth(frames_of(takes), takes[0].labels, trial.options);
  REQUIRE(results.size() == takes.size());
  for (const int index : {0, 1, 7, 8, 9, 11}) {
    INFO("frame " << index);
    CHECK(overlap_with(results[index].at(0), takes[index]) > trial.good_overlap());
  }
}

TEST_CASE("An object that was missed, or marked late, is followed back from where it is known") {
  const VideoTrial trial = each_video_trial();
  const bool is_marked_late = GENERATE(false, true);
  INFO(trial.name() << (is_marked_late ? ", marked late" : ", missed"));
  std::vector<Take> takes(7);
  for (int index = 0; index < 7; ++index) {
    takes[index] = film({trial.actor(index)}, index);
  }
  const std::vector<Frame> frames = frames_of(takes);
  Pass pass = track_and_smooth(frames, takes[0].labels, trial.options);
  if (is_marked_late) {
    std::fill(pass.begin(), pass.end() - 1, std::vector<Result>());
    correct_backwards(frames, pass, pass.back(), trial.options, [] {});
  } else {
    std::fill(pass.begin() + 1, pass.end() - 1, pass.front());
    std::for_each(pass.begin() + 1, pass.end() - 1, [](auto& results) { results[0].status = Status::lost; });
    narrow_gaps(frames, pass, trial.options, [] {});
  }
  for (int index = 1; index < 6; ++index) {
    CHECK(to_string(pass[index].at(0).status) == "tracked");
    CHECK(overlap_with(pass[index].at(0), takes[index]) > trial.good_overlap());
  }
}

TEST_CASE("A cycle ends where it began") {
  VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const auto actor_at = [&](int index) { return trial.actor(std::min(index, 14 - index)); };
  std::vector<Take> takes;
  takes.reserve(15);
  for (int index = 0; index <= 14; ++index) {
    takes.push_back(film({actor_at(index)}, index));
  }
  if (trial.takes_queries()) {
    trial.options.points = {actor_at(0).pixel(20)};
  }
  int steps = 0;
  const auto results =
      track_and_smooth(frames_of(takes), takes[0].labels, trial.options, {true, [&] { ++steps; }});
  CHECK(steps == 30);
  for (int index = 0; index <= 14; ++index) {
    INFO("frame " << index);
    const Result& result = results.at(index).at(0);
    CHECK(overlap_with(result, takes[index]) > trial.good_overlap());
    CHECK((!trial.takes_queries() ||
           (result.points.at(0).pixel - actor_at(index).pixel(20)).norm() < (index % 14 == 0 ? 0.7 : 3)));
  }
}

TEST_CASE("Smoothing takes a single frame, and refuses none, a bad one, and kinds that need depth") {
  const VideoTrial trial = each_video_trial();
  const Take take = film({trial.actor(0)}, 0);
  const auto message = [&](const std::vector<Frame>& frames, const TrackerOptions& options) {
    return input_error([&] { return track_and_smooth(frames, take.labels, options); });
  };
  CHECK(track_and_smooth({take.frame}, take.labels, trial.options, {.periodic = true}).size() == 1);
  CHECK_THAT(message({}, trial.options), ContainsSubstring("no frames"));
  CHECK_THAT(message({take.frame, Frame()}, trial.options), ContainsSubstring("frame 1:"));
  CHECK_THAT(message({take.frame}, {.object = "rope"}), ContainsSubstring("needs depth"));
}

}  // namespace limber::test
