#include <cstdio>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>

// Usage: track RECORDING MASK OBJECT
int main(int /*argc*/, char** argv) {
  const auto recording = limber::open_recording(argv[1]);
  limber::Tracker tracker(*recording->next(), limber::read_mask(argv[2]), {.object = argv[3]});
  while (const auto frame = recording->next()) {
    for (const limber::TrackedPoint& point : tracker.track(*frame).points) {
      std::printf("%.6f,%.6f,%.6f\n", point.position.x(), point.position.y(), point.position.z());
    }
  }
}
