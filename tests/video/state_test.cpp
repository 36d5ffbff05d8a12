// Saving and resuming trackers of video, against one that never stops and against exact truth.

#include "tests/catch.hpp"
#include "tests/common/states.hpp"
#include "tests/input_error.hpp"
#include "tests/video/footage.hpp"

namespace limber::test {
namespace {

constexpr int corrected_take = 4;
constexpr int saved_takes = 8;

/// The actor jumps away, and a mask corrects the tracker, which gives most a new model.
Take jumpy_take(const VideoTrial& trial, int index) {
  Actor actor = trial.actor(index);
  actor.centre += index >= corrected_take ? cv::Point2d(45, 40) : cv::Point2d();
  Take take = film({actor}, index);
  take.frame.mask = index == corrected_take ? cv::Mat(take.labels != 0) : cv::Mat();
  return take;
}

Tracker after_jump(const VideoTrial& trial) {
  const Take first = jumpy_take(trial, 0);
  Tracker tracker(first.frame, first.labels, trial.options);
  for (int index = 1; index < saved_takes; ++index) {
    tracker.track(jumpy_take(trial, index).frame);
  }
  return tracker;
}

VideoTrial each_released_trial() {
  return {GENERATE(TrackerOptions{.object = "outline", .model = "levelset"},
                   TrackerOptions{.object = "outline", .model = "snake"},
                   TrackerOptions{.object = "curve", .model = "polyline", .grows = true, .particles = 50})};
}

}  // namespace

TEST_CASE("A video tracker that is resumed again and again goes on like one that never stops") {
  const VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const Take first = jumpy_take(trial, 0);
  Tracker steady(first.frame, first.labels, trial.options);
  Tracker resumed(first.frame, first.labels, trial.options);
  for (int index = 1; index < 10; ++index) {
    CAPTURE(index);
    if (index % 3 == 0) {
      const Result before = resumed.result();
      resumed = Tracker::resume(resumed.save(), own_shape(trial.options));
      CHECK(are_same(resumed.result(), before));
    }
    const Take take = jumpy_take(trial, index);
    CHECK(gap_between(resumed.track(take.frame), steady.track(take.frame)) < 0.05);
    CHECK(overlap_with(resumed.result(), take) > overlap_with(steady.result(), take) - 0.01);
  }
}

TEST_CASE("A video tracker keeps its points on another mesh") {
  const VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const Take first = film({trial.actor(0)}, 0);
  Tracker steady(first.frame, first.labels, trial.options);
  for (int index = 1; index < 6; ++index) {
    steady.track(film({trial.actor(index)}, index).frame);
  }
  Tracker resumed = Tracker::resume(with_other_mesh(steady.save()), own_shape(trial.options));
  const Frame next = film({trial.actor(6)}, 6).frame;
  CHECK(gap_between(resumed.track(next), steady.track(next)) < 1.5);  // The mask lacks two columns.
}

TEST_CASE("A resumed scene keeps its labels and ids, also of an object that is out of view") {
  VideoTrial trial = each_video_trial();
  INFO(trial.name());
  const auto cast = [&](int index) {
    const double away = index == 3 || index == 4 ? 300 : 0;
    return std::vector<Actor>{{trial.is_curve(), {70 + 2.0 * index + away, 35}, 0, 0, 700},
                              {trial.is_curve(), {130 - 2.0 * index, 105}, 0, 0, 9}};
  };
  if (trial.takes_queries()) {
    trial.options.points = {cast(0)[0].pixel(10), cast(0)[1].pixel(0), cast(0)[0].pixel(-10)};
  }
  const Take first = film(cast(0), 0);
  SceneTracker steady(first.frame, first.labels, trial.options);
  for (int index = 1; index < 5; ++index) {
    steady.track(film(cast(index), index).frame);
  }
  SceneTracker resumed = SceneTracker::resume(steady.save(), own_shape(trial.options));
  CHECK(std::ranges::equal(resumed.results(), steady.results(), are_same));
  for (int index = 5; index < 8; ++index) {
    const Frame frame = film(cast(index), index).frame;
    CHECK(std::ranges::equal(resumed.track(frame), steady.track(frame),
                             [](const Result& one, const Result& other) {
                               return one.status == other.status && gap_between(one, other) < 0.05;
                             }));
  }
}

TEST_CASE("A state does not grow with the number of frames") {
  const VideoTrial trial = each_released_trial();
  INFO(trial.name());
  std::vector<Take> takes;
  for (const int index : {0, 1, 2, 3, 4, 5, 4, 3, 2, 1}) {
    takes.push_back(jumpy_take(trial, saved_takes + index));
  }
  Tracker tracker = after_jump(trial);
  std::size_t early = 0;
  for (std::size_t index = 1; index <= 150; ++index) {
    tracker.track(takes[index % takes.size()].frame);
    early = index == 50 ? tracker.save().size() : early;
  }
  CHECK(tracker.save().size() < 1.1 * early);
}

TEST_CASE("A shape of one's own must be given again, and only such a shape") {
  const VideoTrial trial = each_video_trial();
  const Take first = film({trial.actor(0)}, 0);
  if (own_shape(trial.options)) {
    const std::string state = Tracker(first.frame, first.labels, trial.options).save();
    CHECK_THAT(input_error([&] { return Tracker::resume(state); }), ContainsSubstring("give it again"));
    CHECK_THAT(input_error([&] {
                 return Tracker::resume(released_state("format_1_snake"), own_shape(trial.options));
               }),
               ContainsSubstring("without one"));
  }
}

TEST_CASE("A video state of an earlier release goes on") {
  const VideoTrial trial = each_released_trial();
  INFO(trial.name());
  Tracker tracker = Tracker::resume(released_state("format_1_" + trial.options.model));
  for (int index = saved_takes; index < saved_takes + 5; ++index) {
    const Take take = jumpy_take(trial, index);
    CHECK(overlap_with(tracker.track(take.frame), take) > trial.good_overlap());
  }
  CHECK(tracker.result().status == Status::tracked);
}

TEST_CASE("A state in which any one part has another size is refused or still works") {
  const VideoTrial trial = each_released_trial();
  const std::string state = released_state("format_1_" + trial.options.model);
  const Frame next = jumpy_take(trial, saved_takes).frame;
  int refused = 0;
  for (const auto& part : decode_state(state)) {
    CAPTURE(trial.name(), part.first);
    const std::string shortened = altered(state, [&](NamedBlocks& blocks) {
      NumberBlock& block = blocks.at(part.first);
      const int rows = std::exchange(block.shape[0], block.shape[0] / 2);
      block.bytes.resize(rows > 0 ? block.bytes.size() / rows * block.shape[0] : 0);
    });
    try {
      const bool is_finite = Tracker::resume(shortened).track(next).mesh.vertices.allFinite();
      CHECK(is_finite);
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 20);
}

TEST_CASE("A video state has every part that the first release saved") {
  const VideoTrial trial = each_released_trial();
  CHECK_THAT(parts_lost(released_state("format_1_" + trial.options.model), after_jump(trial).save()),
             Equals(std::vector<std::string>()));
}

}  // namespace limber::test
