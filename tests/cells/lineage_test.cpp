// Films of ellipses whose every move, division and size is known.

#include <numbers>

#include "tests/catch.hpp"
#include "tests/cells/culture.hpp"
#include "tests/input_error.hpp"
#include "trackers/results/labels.hpp"

namespace limber::test {
namespace {

using Film = std::vector<std::vector<Result>>;

double measure_of(const Result& result, std::string_view name) {
  const auto found = std::ranges::find(result.measures, name, &Measure::name);
  REQUIRE(found != result.measures.end());
  return found->value;
}

/// `change` may add to each frame. The tracker is saved and resumed half way.
Film track_culture(const Microscope& microscope, const cv::Mat& first_mask, const LineageEdits& edits = {},
                   const std::function<void(Frame&, int)>& change = {}) {
  Film film;
  std::optional<SceneTracker> tracker;
  for (int index = 0; index < culture_frames; ++index) {
    Frame frame = microscope.frame_of(culture_at(index), index);
    if (change) {
      change(frame, index);
    }
    film.push_back(tracker
                       ? tracker->track(frame)
                       : tracker.emplace(frame, first_mask, TrackerOptions{.object = "cells", .edits = edits})
                             .results());
    if (index == 5) {
      tracker = SceneTracker::resume(tracker->save());
      CHECK(std::ranges::equal(tracker->results(), film.back(), [](const Result& one, const Result& other) {
        return one.label == other.label && one.confidence == other.confidence &&
               one.mesh.vertices == other.mesh.vertices &&
               one.measures.back().value == other.measures.back().value;
      }));
    }
  }
  return film;
}

const Result& cell_in(const Film& film, int index, int name, double zoom = 1) {
  CAPTURE(index, name);
  const Result* const result = result_on(film[index], culture_at(index), name, zoom);
  REQUIRE(result != nullptr);
  return *result;
}

void check_lineage(const Film& film, double zoom = 1) {
  const int last = culture_frames - 1;
  for (const int name : {4, 5, 6, 8}) {
    CHECK(cell_in(film, last, name, zoom).label == cell_in(film, 0, name, zoom).label);
  }
  for (const int name : {11, 12}) {
    CHECK(cell_in(film, last, name, zoom).parent == cell_in(film, 0, 1, zoom).label);
    CHECK(cell_in(film, last, name, zoom).label == cell_in(film, 6, name, zoom).label);
  }
  CHECK(cell_in(film, last, 7, zoom).parent == 0);
  CHECK(cell_in(film, last, 7, zoom).label > film[0].back().label);
  CHECK(film[last].size() == 7);
  const Result& steady = cell_in(film, 9, 6, zoom);
  CHECK(steady.status == Status::tracked);
  CHECK_THAT(measure_of(steady, "area_px2"), WithinRel(std::numbers::pi * 8 * 11 * zoom * zoom, 0.1));
  CHECK_THAT(measure_of(steady, "length_px"), WithinRel(22 * zoom, 0.07));
  CHECK_THAT(measure_of(steady, "perimeter_px"), WithinRel(60.06 * zoom, 0.07));
}

}  // namespace

TEST_CASE("Cells keep their labels, divide, come and go, in any optics and at any scale") {
  const Microscope microscope =
      GENERATE(Microscope(), Microscope{Optics::absorption}, Microscope{Optics::relief},
               Microscope{.zoom = 0.6}, Microscope{.zoom = 3});
  CAPTURE(microscope.optics, microscope.zoom);
  check_lineage(track_culture(microscope, microscope.labels_of(culture_at(0))), microscope.zoom);
}

TEST_CASE("Nuclei are found from no mask, from a binary one, and from one that marks only some") {
  const cv::Mat1w all = Microscope().labels_of(culture_at(0));
  const cv::Mat mask =
      std::array<cv::Mat, 3>{cv::Mat(), all != 0, all & (cv::Mat1w(cv::Mat(all <= 2)))}.at(GENERATE(0, 1, 2));
  const Film film = track_culture({}, mask);
  CHECK(film[0].size() == 7);
  check_lineage(film);
}

TEST_CASE("What is not fluorescence is refused without a mask") {
  for (const Frame& frame :
       {Microscope{Optics::absorption}.frame_of(culture_at(0), 0),
        Microscope{Optics::relief}.frame_of(culture_at(0), 0), Microscope().frame_of({}, 0)}) {
    CHECK_THAT(input_error([&] { return SceneTracker(frame, cv::Mat(), {.object = "cells"}); }),
               ContainsSubstring("paint some"));
  }
}

TEST_CASE("Another segmenter's masks are linked whatever their numbers, and measured as they are") {
  const Film film = track_culture({}, {}, {}, [](Frame& frame, int index) {
    std::vector<Nucleus> nuclei = culture_at(index);
    std::ranges::for_each(nuclei,
                          [&](Nucleus& nucleus) { nucleus.name = 1 + (nucleus.name + 5 * index) % 13; });
    frame.mask = Microscope().labels_of(nuclei);
  });
  check_lineage(film);
  CHECK_THAT(measure_of(cell_in(film, 8, 6), "speed_px_per_s"), WithinRel(1.0 / 300, 0.01));
  CHECK(measure_of(cell_in(film, 9, 6), "speed_px_per_s") < 4.0 / 300);  // The stage moved by 18.
  CHECK_THAT(measure_of(cell_in(film, 8, 6), "intensity_1"), WithinAbs(3950, 60));
}

TEST_CASE("An empty dish stays empty, and cells that come later are found") {
  const Microscope microscope;
  SceneTracker tracker(microscope.frame_of(culture_at(0), 0), cv::Mat(), {.object = "cells"});
  for (int index = 1; index < 40; ++index) {
    CHECK(tracker.track(microscope.frame_of({}, index)).empty());
  }
  const std::vector<Result>& results = tracker.track(microscope.frame_of(culture_at(0), 40));
  CHECK((results.size() == 7 && results.front().label > 7));
}

TEST_CASE("A bud has no parent and its mother keeps her label, but equal halves are daughters") {
  const bool is_bud = GENERATE(true, false);
  const auto nuclei_at = [&](int index) {
    std::vector<Nucleus> nuclei{{2, {30, 30, 0}, {12, 5, 5}}, {3, {120, 100, 0}, {12, 5, 5}}};
    if (is_bud || index < 3) {
      nuclei.push_back({1, {80, 60, 0}, {16, 5, 5}});
    } else {
      nuclei.push_back({4, {72, 60, 0}, {8, 5, 5}});
    }
    if (index >= 3) {
      nuclei.push_back(is_bud ? Nucleus{5, {99, 60, 0}, {3, 3, 3}} : Nucleus{5, {88, 60, 0}, {8, 5, 5}});
    }
    return nuclei;
  };
  std::optional<SceneTracker> tracker;
  for (int index = 0; index < 5; ++index) {
    Frame frame = Microscope{Optics::absorption}.frame_of(nuclei_at(index), index);
    frame.mask = Microscope().labels_of(nuclei_at(index));
    tracker ? tracker->track(frame)
            : tracker.emplace(frame, cv::Mat(), TrackerOptions{.object = "cells"}).results();
  }
  CHECK(result_on(tracker->results(), nuclei_at(4), 5)->parent == (is_bud ? 0 : 1));
  CHECK((tracker->results().front().label == 1) == is_bud);
}

TEST_CASE("Volumes with unequal spacing tell nuclei apart that lie above each other") {
  const Microscope microscope{.slices = 16, .spacing_px = 3};
  const bool is_marked = GENERATE(true, false);
  const auto nuclei_at = [](int index) {
    return std::vector<Nucleus>{{1, {50 + 2.0 * index, 50, 10}},
                                {2, {58 - 2.0 * index, 50, 34}},
                                {3, {110, 90, 15 + 2.0 * index}},
                                {4, {120, 30, 24}}};
  };
  SceneTracker tracker(microscope.frame_of(nuclei_at(0), 0),
                       is_marked ? microscope.labels_of(nuclei_at(0)) : cv::Mat1w(),
                       {.object = "cells", .pixel_size_m = 1e-6});
  for (int index = 1; index <= 4; ++index) {
    tracker.track(microscope.frame_of(nuclei_at(index), index));
  }
  REQUIRE(tracker.results().size() == 4);
  for (const Nucleus& nucleus : nuclei_at(4)) {
    const Result& result = *std::ranges::min_element(tracker.results(), {}, [&](const Result& each) {
      return (each.points[0].position - nucleus.centre).norm();
    });
    CHECK((is_marked ? result.label == nucleus.name : result.label <= 4));
    CHECK((result.points[0].position - nucleus.centre).norm() < 1);
    CHECK_THAT(measure_of(result, "volume_m3"), WithinRel(4 * std::numbers::pi / 3 * 640e-18, 0.15));
    CHECK(result.slices.size() == 16);
  }
}

TEST_CASE("An erased cell stays away, and drawn daughters get their mother") {
  const Microscope microscope;
  const cv::Mat first = microscope.labels_of(culture_at(0));
  cv::Mat1w painted = tracking::label_image(track_culture(microscope, first)[2], first.size());
  painted.setTo(0, painted == 6);
  painted.rowRange(0, 55).setTo(40, painted.rowRange(0, 55) == 8);
  painted.setTo(41, painted == 8);
  const Film film = track_culture(microscope, first, {}, [&](Frame& frame, int index) {
    frame.correction = index == 2 ? painted : cv::Mat1w();
  });
  CHECK(cv::countNonZero(tracking::label_image(film[2], first.size()) != painted) == 0);
  CHECK(std::ranges::count(film[2], 8, &Result::parent) == 2);
  for (int index = 2; index < culture_frames; ++index) {
    CHECK(result_on(film[index], culture_at(index), 6) == nullptr);
    CHECK(std::ranges::count(film[index], 8, &Result::label) == 0);
  }
  CHECK((cell_in(film, 11, 11).parent == 1 && cell_in(film, 11, 4).label == 4));
}

TEST_CASE("A correction from before an earlier one keeps the lineage, though its labels are others") {
  const Microscope microscope;
  const Film film =
      track_culture(microscope, microscope.labels_of(culture_at(0)), {}, [&](Frame& frame, int index) {
        std::vector<Nucleus> nuclei = culture_at(index);
        std::ranges::for_each(nuclei, [](Nucleus& nucleus) {
          nucleus.name = nucleus.name == 11   ? 2
                         : nucleus.name == 12 ? 3
                         : nucleus.name == 7  ? 1
                                              : nucleus.name;
        });
        frame.correction = index == 8 ? microscope.labels_of(nuclei) : cv::Mat1w();
      });
  check_lineage(film);
}

TEST_CASE("Edits set parents and join tracks, unless both are in view") {
  const Microscope microscope;
  const cv::Mat first = microscope.labels_of(culture_at(0));
  const Film plain = track_culture(microscope, first);
  const int daughter = cell_in(plain, 11, 11).label;
  const Film film = track_culture(microscope, first,
                                  {.parents = {{cell_in(plain, 11, 7).label, 3}}, .joins = {{daughter, 1}}});
  CHECK((cell_in(film, 11, 11).label == 1 && cell_in(film, 11, 11).parent == 0));
  CHECK((cell_in(film, 11, 12).label == cell_in(plain, 11, 12).label && cell_in(film, 11, 12).parent == 0));
  CHECK(cell_in(film, 11, 7).parent == 3);
  CHECK_THAT(input_error([&] {
               return track_culture(microscope, first, {.joins = {{daughter, 4}}});
             }),
             ContainsSubstring("both are in view"));
}

}  // namespace limber::test
