#include <functional>
#include <limber/trackers/tracker.hpp>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "tests/catch.hpp"
#include "tests/level_set/clips.hpp"

namespace limber::test {
namespace {

const cv::Size view(200, 140);
const Paint meadow({70, 130, 90}, 20, 1);
const Paint fur({80, 110, 190}, 20, 2);
const Paint wood({170, 70, 50}, 10, 3);
const Paint medium(cv::Scalar::all(40), 1, 4);
const Paint plasma(cv::Scalar::all(150), 6, 5);

enum class Format { colour, grey, dim_16_bit };

/// A drawn clip and what the tracker made of each of its frames.
struct Run {
  std::vector<cv::Mat1b> truth;
  std::vector<std::vector<Result>> results;

  [[nodiscard]] double overlap_at(int frame, int index = 0) const {
    const Result& result = results[frame][index];
    return overlap(result.mask.whole(), truth[frame] == result.label);
  }

  [[nodiscard]] double worst_overlap(int index = 0) const {
    double worst = 1;
    for (int frame = 0; frame < static_cast<int>(truth.size()); ++frame) {
      worst = std::min(worst, overlap_at(frame, index));
    }
    return worst;
  }
};

struct Script {
  std::function<std::vector<Disc>(int)> discs;
  int frames = 30;
  const Paint* background = &meadow;
  cv::Vec2d pan{};  // In each frame.
  Format format = Format::colour;
  std::vector<Query> points{};
  std::function<cv::Mat(int, const cv::Mat1b&)> correction{};
  bool is_resumed = false;  // From its saved state, in every frame.
};

Run play(const Script& script) {
  Run run;
  std::optional<SceneTracker> tracker;
  for (int index = 0; index < script.frames; ++index) {
    const Drawing drawing = draw(view, *script.background, script.pan * index, script.discs(index), index);
    Frame frame;
    frame.time_s = index / 30.0;
    frame.color = drawing.picture;
    if (script.format != Format::colour) {
      cv::cvtColor(drawing.picture, frame.color, cv::COLOR_BGR2GRAY);
    }
    if (script.format == Format::dim_16_bit) {
      frame.color.convertTo(frame.color, CV_16U, 3, 1000);
    }
    frame.mask = script.correction ? script.correction(index, drawing.labels) : cv::Mat();
    if (!tracker) {
      tracker.emplace(frame, drawing.labels, TrackerOptions{.object = "outline", .points = script.points});
    } else if (script.is_resumed) {
      tracker = SceneTracker::resume(tracker->save());
    }
    run.results.push_back(index == 0 ? tracker->results() : tracker->track(frame));
    run.truth.push_back(drawing.labels);
  }
  return run;
}

Disc round_one(int label, const Paint& paint, double u, double v, double radius) {
  return {label, &paint, {u, v}, {radius, radius}};
}

Disc upright_bar(double u, double half_width) {
  return {0, &wood, {u, 70}, {half_width, 2000}};
}

Disc swimmer(int frame) {
  const double stretch = 1 + 0.25 * std::sin(frame / 4.0);
  return {1,
          &fur,
          {50 + 3.3 * frame, 70 + 15 * std::sin(frame / 5.0)},
          {30 * stretch, 24 / stretch},
          0.04 * frame};
}

double measure(const Result& result, std::string_view name) {
  const auto found = std::ranges::find(result.measures, name, &Measure::name);
  REQUIRE(found != result.measures.end());
  return found->value;
}

int piece_count(const Result& result) {
  cv::Mat numbers;
  return cv::connectedComponents(result.mask.whole(), numbers) - 1;
}

TEST_CASE("A level set follows a deforming object and its material in any kind of picture") {
  const Format format = GENERATE(Format::colour, Format::grey, Format::dim_16_bit);
  const std::vector<cv::Vec2d> material{{0, 0}, {0.6, 0.1}, {-0.4, 0.6}, {0, -0.8}};
  Script script{
      .discs = [](int frame) { return std::vector{swimmer(frame)}; }, .pan = {-2, 0.5}, .format = format};
  for (const cv::Vec2d& point : material) {
    script.points.emplace_back(Eigen::Vector2d(swimmer(0).place(point).val));
  }
  const Run run = play(script);
  CAPTURE(format);
  CHECK(run.worst_overlap() > 0.9);
  const Result& last = run.results.back().front();
  CHECK(last.status == Status::tracked);
  CHECK(last.confidence > 0.6);
  CHECK(std::abs(measure(last, "area_px2") / (std::numbers::pi * 30 * 24) - 1) < 0.06);
  REQUIRE(last.points.size() == material.size());
  for (const TrackedPoint& point : last.points) {
    CHECK(point.visible);
    CHECK((point.pixel - Eigen::Vector2d(swimmer(script.frames - 1).place(material[point.id]).val)).norm() <
          3);
  }
}

TEST_CASE("Motion alone holds an object that looks just like its background") {
  const Paint camouflage({70, 130, 90}, 20, 9);
  const Run run = play(
      {.discs = [&](int frame) { return std::vector{round_one(1, camouflage, 50 + 3 * frame, 70, 28)}; }});
  CHECK(run.worst_overlap() > 0.8);
}

TEST_CASE("An object that rests keeps its outline") {
  const Run run =
      play({.discs = [](int) { return std::vector{swimmer(0)}; }, .frames = 100, .format = Format::grey});
  CHECK(run.worst_overlap() > 0.96);
}

TEST_CASE("A ring keeps its hole") {
  const Run run = play({.discs = [](int frame) {
    return std::vector{Disc{1, &fur, {50 + 3.0 * frame, 70}, {35, 35}, 0, 0.5}};
  }});
  CHECK(run.worst_overlap() > 0.88);
  CHECK(std::abs(measure(run.results.back()[0], "perimeter_px") / (2 * std::numbers::pi * 35 * 1.5) - 1) <
        0.06);
}

TEST_CASE("Two parts of one label merge and split again") {
  const Run run = play({.discs = [](int frame) {
    const double apart = 14 + 1.5 * std::abs(frame - 15);
    return std::vector{round_one(1, fur, 100 - apart, 70, 20), round_one(1, fur, 100 + apart, 70, 20)};
  }});
  CHECK(run.worst_overlap() > 0.88);
  CHECK(piece_count(run.results[15][0]) == 1);
  REQUIRE(run.results.back().size() == 1);
  CHECK(piece_count(run.results.back()[0]) == 2);
}

TEST_CASE("Cells that look alike keep their labels when they touch, and never overlap") {
  const Run run = play({.discs =
                            [](int frame) {
                              const double apart = 13.5 + 1.5 * std::max(std::abs(frame - 20) - 8, 0);
                              return std::vector{round_one(3, plasma, 100 - apart, 60 + 0.5 * frame, 14),
                                                 round_one(7, plasma, 100 + apart, 80 - 0.5 * frame, 14)};
                            },
                        .frames = 40,
                        .background = &medium,
                        .format = Format::dim_16_bit});
  for (const auto& results : run.results) {
    REQUIRE(results.size() == 2);
    CHECK(cv::countNonZero(results[0].mask.whole() & results[1].mask.whole()) == 0);
  }
  CHECK(run.worst_overlap(0) > 0.85);
  CHECK(run.worst_overlap(1) > 0.85);
}

TEST_CASE("A cell does not take over an unmarked one that it touches") {
  const Run run = play({.discs =
                            [](int frame) {
                              return std::vector{round_one(0, plasma, 100, 84, 14),
                                                 round_one(1, plasma, 60 + 2 * frame, 57, 14)};
                            },
                        .frames = 40,
                        .background = &medium,
                        .format = Format::grey});
  CHECK(run.worst_overlap() > 0.8);
}

TEST_CASE("A cell that divides records its parent and hands on its points") {
  const double speed = GENERATE(0.4, 1.0, 4.0);
  const int frames = static_cast<int>(18 / speed) + 6;
  const auto halves = [=](int frame) {
    const double apart = std::min(speed * frame, 18.0);
    const double radius = 16 - std::min(apart, 12.0) / 3;
    return std::vector{round_one(5, plasma, 100 - apart, 70, radius),
                       round_one(5, plasma, 100 + apart, 70, radius)};
  };
  const Run run = play({.discs = halves,
                        .frames = frames,
                        .background = &medium,
                        .format = Format::grey,
                        .points = {Eigen::Vector2d(87, 70), Eigen::Vector2d(113, 70)},
                        .is_resumed = GENERATE(false, true)});
  CAPTURE(speed);
  const std::vector<Result>& last = run.results.back();
  REQUIRE(last.size() == 2);
  CHECK(last[0].label == 6);
  CHECK(last[1].label == 7);
  CHECK(overlap(last[0].mask.whole() | last[1].mask.whole(), run.truth.back() != 0) > 0.85);
  for (const Result& daughter : last) {
    CHECK(daughter.parent == 5);
    REQUIRE(daughter.points.size() == 1);
    CHECK(daughter.points[0].id == (measure(daughter, "centroid_u_px") < 100 ? 0 : 1));
  }
}

TEST_CASE("An object that a pole cuts in two has not divided") {
  const Run run =
      play({.discs =
                [](int frame) {
                  return std::vector{round_one(4, fur, 55 + 2 * frame, 70, 28), upright_bar(100, 5)};
                },
            .frames = 45});
  REQUIRE(run.results.back().size() == 1);
  CHECK(run.results.back()[0].label == 4);
  CHECK(piece_count(run.results[22][0]) == 2);
  CHECK(run.worst_overlap() > 0.8);
}

TEST_CASE("An object is occluded behind a wall, and is found again beyond it") {
  const Run run =
      play({.discs =
                [](int frame) {
                  return std::vector{round_one(1, fur, 25 + 3 * frame, 70, 16), upright_bar(100, 30)};
                },
            .frames = 50,
            .points = {Eigen::Vector2d(25, 70)}});
  const Result& hidden = run.results[25][0];
  CHECK(hidden.status == Status::occluded);
  CHECK(hidden.confidence < 0.1);
  CHECK(cv::countNonZero(hidden.mask.whole()) == 0);
  CHECK_FALSE(hidden.points[0].visible);
  CHECK((hidden.points[0].pixel - Eigen::Vector2d(100, 70)).norm() < 10);
  CHECK(std::abs(measure(hidden, "centroid_u_px") - 100) < 10);
  CHECK(run.results.back()[0].status == Status::tracked);
  CHECK(run.results.back()[0].points[0].visible);
  CHECK((run.results.back()[0].points[0].pixel - Eigen::Vector2d(172, 70)).norm() < 2);
  CHECK(run.overlap_at(49) > 0.85);
}

TEST_CASE("An object that leaves the frame is occluded until it comes back") {
  const Run run = play(
      {.discs =
           [](int frame) { return std::vector{round_one(1, fur, 250 - 5 * std::abs(frame - 20), 70, 18)}; },
       .frames = 40});
  CHECK(run.results[20][0].status == Status::occluded);
  CHECK(cv::countNonZero(run.results[20][0].mask.whole()) == 0);
  CHECK(run.overlap_at(39) > 0.85);
}

TEST_CASE("An object that vanishes is lost") {
  const Run run = play(
      {.discs = [](int frame) { return frame < 5 ? std::vector{swimmer(frame)} : std::vector<Disc>(); }});
  for (const int frame : {5, 6, 29}) {
    CAPTURE(frame);
    CHECK(run.results[frame][0].status == Status::lost);
    CHECK(run.results[frame][0].confidence == 0);
    CHECK(cv::countNonZero(run.results[frame][0].mask.whole()) == 0);
  }
}

TEST_CASE("After a cut to another scene, the object is lost") {
  const Paint motley({110, 110, 140}, 50, 6);
  const Run run =
      play({.discs =
                [&](int frame) {
                  return std::vector{frame < 5 ? swimmer(frame) : round_one(0, motley, 100, 70, 130)};
                },
            .frames = 15});
  CHECK(run.results[5][0].status == Status::lost);
  CHECK(run.results[14][0].status == Status::lost);
}

TEST_CASE("A later mask is adopted exactly, and may bring a new object") {
  const Run run = play(
      {.discs =
           [](int frame) {
             return frame < 5 ? std::vector{round_one(1, fur, 30, 30, 15)}
                              : std::vector{round_one(1, wood, 150 + frame, 100, 20),
                                            round_one(9, fur, 60, 100 - frame, 15)};
           },
       .frames = 15,
       .correction = [](int frame, const cv::Mat1b& truth) { return frame == 5 ? truth : cv::Mat1b(); }});
  REQUIRE(run.results.back().size() == 2);
  for (const int index : {0, 1}) {
    CHECK(run.overlap_at(5, index) == 1);
    CHECK(run.results[5][index].status == Status::tracked);
    CHECK(run.overlap_at(14, index) > 0.88);
  }
}

TEST_CASE("An empty later mask says that nothing shows in that frame") {
  const Run run =
      play({.discs = [](int frame) { return std::vector{swimmer(frame)}; },
            .frames = 8,
            .correction = [](int frame,
                             const cv::Mat1b&) { return frame == 3 ? cv::Mat1b(view, 0) : cv::Mat1b(); }});
  CHECK(cv::countNonZero(run.results[3][0].mask.whole()) == 0);
  CHECK(run.results[3][0].status == Status::occluded);
  CHECK(run.overlap_at(7) > 0.85);
}

TEST_CASE("Masks and pictures of extreme shapes give finite results") {
  const cv::Size size = GENERATE(cv::Size(16, 16), cv::Size(2000, 16), cv::Size(500, 400));
  const cv::Rect frame_box({}, size);
  const cv::Rect marked = GENERATE_COPY(cv::Rect(0, 0, 1, 1), cv::Rect(0, 7, size.width, 1), frame_box);
  cv::Mat1b mask(size, 0);
  mask(marked) = 255;
  Frame frame;
  frame.color = cv::Mat1b(size, 90);
  Tracker tracker(frame, mask, {.object = "outline"});
  CHECK(overlap(tracker.result().mask.whole(), mask) == 1);
  for (int index = 0; index < 3; ++index) {
    const Result& result = tracker.track(frame);
    CHECK((result.mask.box & frame_box) == result.mask.box);
    CHECK(result.mesh.vertices.allFinite());
    CHECK((result.confidence >= 0 && result.confidence <= 1));
    CHECK(std::ranges::all_of(result.points,
                              [](const TrackedPoint& point) { return point.pixel.allFinite(); }));
    cv::RNG(index + 1).fill(frame.color, cv::RNG::UNIFORM, 0, 256);
  }
}

TEST_CASE("Cells that fade into their ground keep their outlines") {
  const double kept = GENERATE(0.94, 0.98);
  const auto drawn = [](int index) {
    return draw(view, medium, {}, {{1, &plasma, {60.0 + index, 70}, {14, 14}}}, index);
  };
  Frame frame;
  frame.color = drawn(0).picture;
  Tracker tracker(frame, drawn(0).labels, {.object = "outline"});
  for (int index = 1; std::pow(kept, index) > 0.25; ++index) {
    const Drawing drawing = drawn(index);
    drawing.picture.convertTo(frame.color, CV_8U, std::pow(kept, index), 40 * (1 - std::pow(kept, index)));
    const Result& result = tracker.track(frame);
    REQUIRE(result.status == Status::tracked);
    REQUIRE(overlap(result.mask.whole(), drawing.labels != 0) > 0.85);
  }
}

TEST_CASE("Look-alikes keep their labels when the whole image jumps") {
  const cv::Vec2d jump = GENERATE(cv::Vec2d(26, 17), cv::Vec2d(-14, 25));
  const Run run = play({.discs =
                            [&](int index) {
                              std::vector<Disc> cells;
                              for (const cv::Vec2d& place :
                                   {cv::Vec2d(40, 25), {72, 40}, {120, 22}, {150, 55}, {45, 80}, {100, 85}}) {
                                cells.push_back({static_cast<int>(cells.size()) + 1,
                                                 &plasma,
                                                 place + (index > 3 ? jump : cv::Vec2d()),
                                                 {9, 9}});
                              }
                              return cells;
                            },
                        .frames = 8,
                        .background = &medium});
  for (int cell = 0; cell < 6; ++cell) {
    CHECK(run.worst_overlap(cell) > 0.7);
  }
}

TEST_CASE("A look-alike that comes near is no jump of the image") {
  const double speed_px = GENERATE(3.0, 5.0);
  const Run run = play({.discs =
                            [&](int index) {
                              const double apart_px = 34 + speed_px * std::abs(index - 12);
                              return std::vector<Disc>{{1, &plasma, {60, 70}, {16, 16}},
                                                       {0, &plasma, {60 + apart_px, 70}, {16, 16}}};
                            },
                        .frames = 24,
                        .background = &medium});
  CHECK(run.results.back().size() == 1);
  CHECK(run.worst_overlap() > 0.8);
}

TEST_CASE("Look-alikes that pass over each other keep their labels") {
  const cv::Vec2d step = GENERATE(cv::Vec2d(0, 4), cv::Vec2d(-3, 3), cv::Vec2d(2, -4));
  const bool is_resumed = GENERATE(false, true);
  const Run run =
      play({.discs =
                [&](int index) {
                  const cv::Vec2d middle(100, 70);
                  return std::vector<Disc>{{1, &plasma, middle + (index - 12) * cv::Vec2d(5, 0), {14, 8}},
                                           {2, &plasma, middle + (index - 12) * step, {8, 14}}};
                },
            .frames = 24,
            .background = &medium,
            .is_resumed = is_resumed});
  CHECK(run.overlap_at(23, 0) > 0.7);
  CHECK(run.overlap_at(23, 1) > 0.7);
}

TEST_CASE("After a cut to another scene an outline is not tracked") {
  const std::string model = GENERATE("levelset", "snake");
  INFO(model);
  Frame frame;
  const Drawing first = draw(view, meadow, {}, {{1, &fur, {100, 70}, {30, 22}}}, 0);
  frame.color = first.picture;
  Tracker tracker(frame, first.labels, {.object = "outline", .model = model});
  CHECK(tracker.track(frame).confidence > 0.9);
  for (int index = 1; index < 20; ++index) {
    frame.color = draw(view, medium, {}, {{1, &wood, {104, 66}, {34, 26}}}, index).picture;
    CHECK(tracker.track(frame).status != Status::tracked);
  }
}

}  // namespace
}  // namespace limber::test
