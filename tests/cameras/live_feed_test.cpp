#include <limber/vision/cameras.hpp>
#include <semaphore>

#include "tests/catch.hpp"

namespace limber::test {
namespace {

using Clock = std::chrono::steady_clock;

/// A camera that takes an image only when it is told to, and whose cable is pulled after five.
class Shutter final : public FrameSource {
 public:
  /// Returns once the feed has these frames, and has asked for the next.
  void release(int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      allowed_.release();
      asked_.acquire();
    }
  }

  std::optional<Frame> next() override {
    if (taken_ > 0) {
      asked_.release();
    }
    if (taken_ == 5) {
      throw std::runtime_error("unplugged");
    }
    allowed_.acquire();
    Frame frame;
    frame.index = taken_++;
    return frame;
  }

  [[nodiscard]] double fps() const override { return 30; }
  [[nodiscard]] std::optional<Clock::time_point> arrival() const override { return Clock::now(); }

 private:
  std::counting_semaphore<> allowed_{0};
  std::counting_semaphore<> asked_{0};
  std::size_t taken_ = 0;
};

TEST_CASE("a feed gives the newest frame, counts the others, and gives an error after the last") {
  Shutter camera;
  LiveFeed feed(camera, [] { return true; });
  CHECK_FALSE(feed.next());
  camera.release(1);
  CHECK(feed.next().value().index == 0);
  camera.release(3);
  CHECK(feed.next().value().index == 3);
  CHECK(feed.dropped() == 2);
  camera.release(1);
  CHECK(feed.next().value().index == 4);
  CHECK_THROWS_WITH(feed.next(), "unplugged");
}

TEST_CASE("a recording's frames are due at their own times, and none comes early") {
  const auto recording = open_recording(std::filesystem::path(LIMBER_DATA_DIR) / "bags/same/plain.bag");
  LiveFeed feed(*recording);
  std::optional<Clock::time_point> start;
  std::size_t given = 0;
  for (; const auto frame = feed.next(); ++given) {
    const auto time =
        std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(frame->time_s));
    start = start.value_or(feed.arrival().value() - time);
    CHECK(feed.arrival() == *start + time);
    CHECK(feed.arrival() <= Clock::now());
  }
  CHECK(given + feed.dropped() == 4);
}

}  // namespace
}  // namespace limber::test
