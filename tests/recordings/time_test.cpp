// Where the frames' times and numbers come from.

#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "tests/catch.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"
#include "vision/recordings/images/stack_description.hpp"
#include "vision/recordings/stamp_clock.hpp"

namespace limber::test {
namespace {

using FileNames = std::vector<std::string>;

/// Each image has one value throughout, which tells its place among the names.
struct NamedFrames : ScratchFolder {
  void save(const FileNames& names, const std::string& folder = "") const {
    std::filesystem::create_directories(path() / folder);
    for (std::size_t place = 0; place < names.size(); ++place) {
      cv::imwrite(path() / folder / (names[place] + ".png"), cv::Mat1b(16, 16, static_cast<uchar>(place)));
    }
  }

  void save_numbers(const std::vector<int>& colors, const std::vector<int>& depths) const {
    write("camera.yaml", "camera_matrix: [20, 0, 7.5, 0, 20, 7.5, 0, 0, 1]");
    std::filesystem::create_directory(path() / "color");
    std::filesystem::create_directory(path() / "depth");
    for (const int number : colors) {
      cv::imwrite(path() / cv::format("color/%d.png", number), cv::Mat1b(16, 16, static_cast<uchar>(number)));
    }
    for (const int number : depths) {
      cv::imwrite(path() / cv::format("depth/%d.png", number),
                  cv::Mat1w(16, 16, static_cast<ushort>(500 + number)));
    }
  }
};

TEST_CASE_METHOD(NamedFrames, "a name gives a time only if it can be nothing else") {
  const auto [names, step_s, source] = GENERATE(table<FileNames, double, std::string>({
      {{"1700000000.25", "1700000000.5", "1700000000.75"}, 0.25, "file names"},
      {{"1700000000250", "1700000000500", "1700000000750"}, 0.25, "file names"},
      {{"1700000000250000000", "1700000000500000000", "1700000000750000000"}, 0.25, "file names"},
      {{"a_Depth_1700000000250.50000000000000", "a_Depth_1700000000500.50000000000000"}, 0.25, "file names"},
      {{"IMG_20240228_120000", "IMG_20240229_120000", "IMG_20240301_120000"}, 86400, "file names"},
      {{"well_5min", "well_10min", "well_15min"}, 300, "file names"},
      {{"00d23h30m", "01d00h00m", "01d00h30m"}, 1800, "file names"},
      {{"c_0h", "c_0.5h", "c_1h", "c_1.5h"}, 1800, "file names"},
      {{"t_-30min", "t_0min", "t_30min", "t_1h"}, 1800, "file names"},
      {{"t_0m50s", "t_1m00s", "t_1m10s"}, 10, "file names"},
      {{"plant_2024-02-28", "plant_2024-02-29", "plant_2024-03-01"}, 86400, "file names"},
      {{"31-01-2024_0800", "01-02-2024_0800", "02-02-2024_0800"}, 86400, "file names"},
      {{"01-01-2024", "01-02-2024", "01-03-2024"}, 86400, "file names"},
      {{"A 2024-03-05 at 12.59.50 PM", "A 2024-03-05 at 1.00.00 PM", "A 2024-03-05 at 1.00.10 PM"},
       10,
       "file names"},
      {{"20240101", "20240102", "20240103"}, 1.0 / 30, "assumed"},
      {{"shot3.0007", "shot3.0008", "shot3.0009"}, 1.0 / 30, "assumed"},
      {{"left2.8", "left2.9", "left2.10", "left2.11"}, 1.0 / 30, "assumed"},
      {{"f8", "f9", "f10"}, 1.0 / 30, "assumed"},
      {{"T1_0kN", "T1_0.25kN", "T1_0.5kN", "T1_1kN"}, 1.0 / 30, "assumed"},
      {{"T1_ref", "T1_0.25 kN", "T1_0.5 kN", "T1_1 kN"}, 1.0 / 30, "assumed"},
      {{"ref", "t_250ms", "t_500ms", "t_1s"}, 1.0 / 30, "assumed"},
      {{"cam1.8a", "cam1.9a", "cam1.10a"}, 1.0 / 30, "assumed"},
      {{"1_0", "1_1", "1_2", "2_0", "2_1", "2_2"}, 1.0 / 30, "assumed"},
      {{"T1_ref", "T1_0001", "T1_0002"}, 1.0 / 30, "assumed"},
      {{"Reference", "Deformed 1", "Deformed 2"}, 1.0 / 30, "assumed"},
  }));
  INFO(names.front());
  save(names);
  CHECK(open_recording(path())->time_source() == source);
  const Playback played(path());
  REQUIRE(played.frames.size() == names.size());
  for (std::size_t place = 0; place < names.size(); ++place) {
    CHECK(played.frames[place].color.data[0] == place);
    CHECK_THAT(played.frames[place].time_s, WithinAbs(static_cast<double>(place) * step_s, 1e-5));
  }
}

TEST_CASE_METHOD(NamedFrames,
                 "of the sources of time that a folder has, the first in the manual's list counts") {
  const auto check = [&](const RecordingOptions& options, std::string_view source, double step_s) {
    CHECK(open_recording(path(), options)->time_source() == source);
    CHECK(Playback(path(), options).frames.at(1).time_s == Approx(step_s));
  };
  save({"0", "1"});
  write("camera.yaml", "camera_matrix: [20, 0, 7.5, 0, 20, 7.5, 0, 0, 1]\nfps: 8\n");
  check({}, "camera file", 0.125);
  write("timeline.csv", "frame,time (ms)\n0,100\n1,600\n");
  check({}, "timeline", 0.5);
  check({.fps = 1.0 / 86400}, "given rate", 86400);
}

TEST_CASE("a stack's interval is in the unit that it names") {
  const auto ome = [](const std::string& attributes) {
    return "<OME><Image><Pixels SizeT='3' " + attributes + "/></Image></OME>";
  };
  CHECK(describe_stack("ImageJ=1.54\nfinterval=2", {}).interval_s == 2);
  CHECK(describe_stack("ImageJ=1.54\nfinterval=2\ntunit=hr", {}).interval_s == 7200);
  CHECK(describe_stack(ome("TimeIncrement='4'"), {}).interval_s == 4);
  CHECK(describe_stack(ome("TimeIncrement='4' TimeIncrementUnit='min'"), {}).interval_s == 240);
  CHECK(describe_stack("ImageJ=1.54\nfinterval=2\ntunit=beats", {}).unknown_time_unit == "beats");
}

TEST_CASE("a clock that is set while it runs gives steady times, and a pause stays a pause") {
  const double jump_s = GENERATE(-3600.0, 1.7e9);
  StampClock clock;
  for (int frame = 0; frame < 9; ++frame) {
    const double true_s = 5000 + 0.1 * frame + (frame > 6 ? 20 : 0);
    const std::optional<double> time_s = clock.time_s(true_s + (frame > 3 ? jump_s : 0), true_s + 77);
    CHECK_THAT(time_s.value(), WithinAbs(true_s, 1e-4));
  }
}

TEST_CASE_METHOD(NamedFrames, "colour and depth of one number are partners, and frames keep their numbers") {
  save_numbers({2, 3, 4, 7, 8, 9}, {0, 1, 2, 3, 4, 7});
  const Playback played(path());
  REQUIRE(played.frames.size() == 4);
  for (const Frame& frame : played.frames) {
    CHECK(frame.color.data[0] == frame.index);
    CHECK(frame.depth.at<ushort>(0) == 500 + frame.index);
  }
  CHECK(played.frames.back().time_s - played.frames.front().time_s == Approx(5.0 / 30));
  CHECK_THAT(played.warnings, ContainsSubstring("no partner"));
}

TEST_CASE_METHOD(NamedFrames, "a folder of two channels is not played as one series") {
  save({"t1_ch0", "t1_ch1", "t2_ch0", "t2_ch1"});
  CHECK_THAT(Playback(path()).error, ContainsSubstring("several series"));
  CHECK(Playback(path() / "*_ch1.png").frames.at(1).color.data[0] == 3);
}

TEST_CASE_METHOD(NamedFrames, "the last digit of a stereo rig's names is its camera, and no frame") {
  save({"T-0000_0", "T-0000_1", "T-0001_0", "T-0001_1", "T-0003_0", "T-0003_1"});
  CHECK_THAT(Playback(path()).error, ContainsSubstring("several series"));
  CHECK(Playback(path() / "*_1.png").frames.at(2).index == 3);
}

TEST_CASE("a film that is damaged in the middle is refused there, and keeps its numbers after that") {
  const std::string name = GENERATE("a.avi", "a.mkv", "a.mov");
  INFO(name);
  const ScratchFolder folder;
  {
    cv::VideoWriter writer(folder / name, cv::CAP_FFMPEG, cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 10,
                           {96, 64});
    for (int index = 0; index < 40; ++index) {
      cv::Mat picture(64, 96, CV_8UC3);
      cv::RNG(index + 1).fill(picture, cv::RNG::UNIFORM, 5 * index, 5 * index + 41);
      writer.write(picture);
    }
  }
  std::string bytes = folder.read(name);
  folder.write(name, bytes.replace(bytes.size() / 2, bytes.size() / 10, bytes.size() / 10, '\0'));
  const Playback played(folder / name);
  CHECK_THAT(played.error, ContainsSubstring("damaged"));
  CHECK(played.frames.size() > 10);
  if (name == "a.avi") {  // Its frames have no times of their own by which to count those that are gone.
    return;
  }
  const Playback rest(folder / name, {.start = 38U});
  REQUIRE(!rest.frames.empty());
  CHECK_THAT(cv::mean(rest.frames.front().color)[1], WithinAbs(5 * 38 + 20, 3));
}

TEST_CASE_METHOD(NamedFrames, "colour and depth that are named by a device's clock are partners by that") {
  save_numbers({10, 43, 77, 110}, {47, 80, 114, 147});
  const Playback played(path());
  REQUIRE(played.frames.size() == 3);
  for (const Frame& frame : played.frames) {
    CHECK_THAT(frame.depth.at<ushort>(0) - 500, WithinAbs(frame.color.data[0], 5));
  }
}

TEST_CASE_METHOD(NamedFrames, "a trajectory without a header may count frames in place of seconds") {
  save_numbers({0, 1, 2}, {0, 1, 2});
  const auto file = write("path.txt", "0 0 0 1 0 0 0 1\n1 0.1 0 1 0 0 0 1\n2 0.2 0 1 0 0 0 1\n");
  CHECK(Playback(path(), {.pose = file}).frames.at(2).pose.translation().x() == Approx(0.2));
}

}  // namespace
}  // namespace limber::test
