// Watches a still object for a long time, and tells whether time, memory or the object creep.

#include <fmt/core.h>

#include <ctime>
#include <fstream>
#include <limber/trackers/tracker.hpp>
#include <opencv2/core.hpp>

#include "shapes/mesh/geometry.hpp"
#include "simulation/accuracy.hpp"

namespace limber::benchmarks {
namespace {

double resident_mb() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * 4096 / 1e6;
}

void endure(const std::string& object, int frames) {
  constexpr int blocks = 5;
  constexpr std::size_t noisy_frames = 64;
  // An action that is spread over so many frames stands still.
  simulation::SimulatedRecording recording({.object = object, .frames = 1'000'000'000});
  std::vector<simulation::SimulatedFrame> stills;
  while (stills.size() < 2 * noisy_frames) {
    stills.push_back(recording.next().value());
    stills.back().frame.grippers.clear();
  }
  stills.erase(stills.begin(), stills.begin() + noisy_frames);  // By now it has settled.
  const simulation::SimulatedFrame& first = stills.front();
  Tracker tracker(first.frame, first.truth.mask,
                  {.object = object, .points = simulation::Accuracy(first.truth).queries()});

  cv::RNG random;
  Points first_mean;
  fmt::print("   frames  ms per frame      MB  drift, mm  jitter, mm  not tracked\n");
  for (int block = 1, index = 0; block <= blocks; ++block) {
    const std::clock_t start = std::clock();
    const int count = frames / blocks;
    Points sum = Points::Zero(3, std::ssize(tracker.result().points));
    Points squares = sum;
    int missed = 0;
    while (index < block * count) {
      Frame frame = stills[random(noisy_frames)].frame;
      frame.time_s = first.frame.time_s + ++index * simulation::frame_interval_s;
      const Result& result = tracker.track(frame);
      missed += static_cast<int>(result.status != Status::tracked);
      for (const TrackedPoint& point : result.points) {
        sum.col(point.id) += point.position;
        squares.col(point.id) += point.position.cwiseAbs2();
      }
    }
    const Points mean = sum / count;
    first_mean = block == 1 ? mean : first_mean;
    const double jitter_m = std::sqrt((squares / count - mean.cwiseAbs2()).colwise().sum().mean());
    fmt::print("{:9} {:13.2f} {:7.1f} {:10.3f} {:11.3f} {:12}\n", index,
               1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / count, resident_mb(),
               1000 * shapes::mean_distance(mean, first_mean), 1000 * jitter_m, missed);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace limber::benchmarks

int main(int count, char** arguments) try {
  if (count != 3 || std::stoi(arguments[2]) < 50) {
    std::fputs("Usage: measure-endurance rope|cloth|solid FRAMES, of which there must be 50 or more\n",
               stderr);
    return 2;
  }
  cv::setNumThreads(1);
  limber::benchmarks::endure(arguments[1], std::stoi(arguments[2]));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
