// The library lives in other people's programs: it prints nothing, and its objects share nothing.

#include <fcntl.h>
#include <unistd.h>

#include <future>
#include <iostream>
#include <limber/trackers/cloud_fit.hpp>
#include <limber/trackers/tracker.hpp>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>

#include "simulation/simulated_recording.hpp"
#include "tests/catch.hpp"
#include "tests/library/specimens.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

namespace fs = std::filesystem;

/// All that any library writes to standard output and error during `action`, which must not throw.
template <typename Action>
std::string printed_by(Action action) {
  const ScratchFolder folder;
  const auto send_to = [](int output, int error) {
    std::cout.flush();
    std::fflush(nullptr);
    dup2(output, STDOUT_FILENO);
    dup2(error, STDERR_FILENO);
  };
  const std::array files{creat((folder / "log").c_str(), 0600), dup(STDOUT_FILENO), dup(STDERR_FILENO)};
  send_to(files[0], files[0]);
  action();
  send_to(files[1], files[2]);
  std::ranges::for_each(files, close);
  return folder.read("log");
}

/// A cloud of 8 by 8 points, of which the file has only the first `count`.
std::string pcd_with(int count) {
  std::string text =
      "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 8\nHEIGHT 8\nPOINTS 64\nDATA "
      "ascii\n";
  for (int i = 0; i < count; ++i) {
    text += std::to_string(i % 8) + " " + std::to_string(i / 8) + " 20\n";
  }
  return text;
}

/// Each job gives all the vertices that it found, frame after frame.
using Job = std::function<std::vector<Points>()>;

Job tracking(const std::string& scene, const TrackerOptions& options, bool with_depth) {
  simulation::SimulatedRecording recording({.object = scene, .size = {320, 240}, .frames = 60});
  std::vector<simulation::SimulatedFrame> frames;
  while (frames.size() < 8) {
    frames.push_back(recording.next().value());
    if (!with_depth) {
      frames.back().frame.depth.release();
      frames.back().frame.grippers.clear();
    }
  }
  return [=] {
    Tracker tracker(frames.front().frame, frames.front().truth.mask, options);
    std::vector<Points> found;
    for (std::size_t i = 1; i < frames.size(); ++i) {
      found.push_back(tracker.track(frames[i].frame).mesh.vertices);
    }
    return found;
  };
}

std::vector<Job> jobs_of_all_kinds() {
  const Specimen rope = specimen("rope");
  Random random(1);
  return {tracking("rope", {.object = "rope"}, true),
          tracking("cloth", {.object = "cloth"}, true),
          tracking("solid", {.object = "solid"}, true),
          tracking("solid", {.object = "outline"}, false),
          tracking("solid", {.object = "outline", .model = "snake", .particles = 100}, false),
          tracking("cloth", {.object = "patch"}, false),
          [shape = rope.shape, cloud = rope.deformed(rope.skin(500, random))] {
            return std::vector{fit_to_cloud(shape, cloud, {.finds_pose = true}).mesh.vertices};
          }};
}

}  // namespace

TEST_CASE("The tests can see what is printed") {
  CHECK(printed_by([] {
          std::cout << "a" << std::flush;
          std::fputs("b", stderr);
        }) == "ab");
}

TEST_CASE("limber prints nothing when it reads, whether a file is sound or cut short") {
  const ScratchFolder folder;
  cv::Mat3b noise(48, 64);
  cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 256);
  for (const char* name : {"a.png", "a.jpg", "a.tif", "a.bmp", "a.ppm", "a.webp"}) {
    REQUIRE(cv::imwrite(folder / name, noise));
  }
  folder.write("a.pcd", pcd_with(64));
  folder.write(
      "a.ply",
      "ply\nformat ascii 1.0\nelement vertex 64\nproperty float x\nproperty float y\nproperty float z\n"
      "element face 0\nproperty list uchar int corners\nend_header\n" +
          pcd_with(64).substr(pcd_with(0).size()));
  for (const char* sample :
       {"films/uneven.mp4", "films/uneven.mkv", "devices/kinect.mkv", "devices/openni_jpeg.oni",
        "bags/same/bz2.bag", "bags/same/sqlite/sqlite.db3", "stacks/16_imagej.tif"}) {
    fs::copy(fs::path(LIMBER_DATA_DIR) / sample, folder.path());
  }
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder.path()), {})) {
    const std::string name = file.filename();
    const std::string bytes = folder.read(name);
    for (const std::size_t length : {bytes.size(), bytes.size() - 9, bytes.size() / 2, std::size_t{20}}) {
      CAPTURE(name, length);
      const ScratchFolder take;
      take.write("0" + name, bytes.substr(0, length));
      take.write("1" + name, bytes.substr(0, length));
      std::string error;
      const std::string printed = printed_by(
          [&] { error = Playback(name.starts_with("a.") ? take.path() : take / ("0" + name)).error; });
      // OpenCV's own decoders cannot be silenced: see docs/install.md.
      const bool is_opencvs =
          length < bytes.size() && (name == "a.bmp" || name == "a.ppm" || name == "a.webp");
      CHECK((printed.empty() || (is_opencvs && printed.starts_with("imdecode_"))));
      if (name.starts_with("a.") && (length == bytes.size() || length <= bytes.size() / 2)) {
        CAPTURE(error);
        CHECK(error.empty() == (length == bytes.size()));
      }
    }
  }
}

TEST_CASE("Threads that read print nothing, and leave OpenCV as talkative as it was", "[threads]") {
  namespace logging = cv::utils::logging;
  const ScratchFolder folder;
  const fs::path cut =
      GENERATE(true, false) ? folder.write("cut.pcd", pcd_with(30)) : folder.write("cut.gif", "GIF89a");
  logging::setLogLevel(logging::LOG_LEVEL_WARNING);
  CHECK(printed_by([&] {
          std::array<std::future<void>, 4> readers;
          for (auto& reader : readers) {
            reader = std::async(std::launch::async, [&] {
              for (int i = 0; i < 200; ++i) {
                const Playback played(cut);
              }
            });
          }
        }).empty());
  CHECK(logging::getLogLevel() == logging::LOG_LEVEL_WARNING);
}

TEST_CASE("Trackers on separate threads give the results of serial runs, in silence", "[threads]") {
  const std::vector<Job> jobs = jobs_of_all_kinds();
  const std::uint64_t callers_random_state = cv::theRNG().state;
  std::vector<std::vector<Points>> serial(jobs.size());
  std::ranges::transform(jobs, serial.begin(), [](const Job& job) { return job(); });
  CHECK(cv::theRNG().state == callers_random_state);

  std::vector<std::future<std::vector<Points>>> parallel(2 * jobs.size());
  CHECK(printed_by([&] {
          for (std::size_t i = 0; i < parallel.size(); ++i) {
            parallel[i] = std::async(std::launch::async, jobs[i / 2]);
          }
          std::ranges::for_each(parallel, [](const auto& run) { run.wait(); });
        }).empty());
  for (std::size_t i = 0; i < parallel.size(); ++i) {
    CAPTURE(i);
    const auto are_same = [](const Points& a, const Points& b) {
      return a.size() > 0 && a.cols() == b.cols() && a == b;
    };
    CHECK(std::ranges::equal(parallel[i].get(), serial[i / 2], are_same));
  }
}

}  // namespace limber::test
