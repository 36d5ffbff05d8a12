// Prints where one end of a rope is in each frame. Usage: track_rope RECORDING MASK

#include <iostream>
#include <limber/error.hpp>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) {
    throw limber::InputError("usage: track_rope RECORDING MASK");
  }
  const auto recording = limber::open_recording(argv[1]);
  limber::Tracker tracker(recording->next().value(), limber::read_mask(argv[2]), {.object = "rope"});
  while (const auto frame = recording->next()) {
    const limber::Result& result = tracker.track(*frame);
    std::cout << to_string(result.status) << ' ' << result.points.front().position.transpose() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
