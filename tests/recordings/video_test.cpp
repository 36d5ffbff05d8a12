#include <limber/vision/recording.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

const std::filesystem::path data_folder = LIMBER_DATA_DIR;

std::vector<Frame> all_frames(const std::filesystem::path& path, const RecordingOptions& options = {}) {
  std::vector<Frame> frames;
  const auto source = open_recording(path, options);
  while (const auto frame = source->next()) {
    frames.push_back(*frame);
  }
  CHECK(source->frame_count() == frames.size());
  CHECK(source->warnings().empty());
  return frames;
}

std::string refusal_of(const std::filesystem::path& path) {
  return input_error([&] { all_frames(path); });
}

/// Frame i is noise around the grey 20 i.
void write_film(const std::filesystem::path& file, const std::string& codec, int frames) {
  cv::VideoWriter writer(file, cv::CAP_FFMPEG,
                         cv::VideoWriter::fourcc(codec[0], codec[1], codec[2], codec[3]), 12, {64, 48});
  cv::RNG random(1);
  for (int index = 0; index < frames; ++index) {
    cv::Mat picture(48, 64, CV_8UC3);
    random.fill(picture, cv::RNG::UNIFORM, 20 * index, 20 * index + 21);
    writer.write(picture);
  }
}

TEST_CASE("a film gives its frames in order, at its own rate unless told another") {
  const auto [name, codec] =
      GENERATE(table<std::string, std::string>({{"a.mp4", "mp4v"}, {"b:c.avi", "MJPG"}, {"d.mkv", "FFV1"}}));
  const ScratchFolder folder;
  write_film(folder / name, codec, 10);
  const std::vector<Frame> frames = all_frames(folder / name);
  REQUIRE(frames.size() == 10);
  for (int index = 0; index < 10; ++index) {
    CHECK_THAT(cv::mean(frames[index].color)[1], WithinAbs(20 * index + 10, 5));
    CHECK_THAT(frames[index].time_s, WithinAbs(index / 12.0, 1e-9));
  }
  CHECK_THAT(all_frames(folder / name, {.fps = 1000}).back().time_s, WithinAbs(0.009, 1e-9));
}

TEST_CASE("a film is turned as FFmpeg turns it") {
  const std::string name = GENERATE("turned_90", "turned_180", "turned_270");
  const cv::Mat expected = cv::imread(data_folder / "films" / (name + ".png"));
  const cv::Mat found = all_frames(data_folder / "films" / (name + ".mp4")).front().color;
  REQUIRE(found.size() == expected.size());
  CHECK(cv::norm(found, expected, cv::NORM_INF) < 30);
}

TEST_CASE("a film's frames have the times that FFmpeg gives them") {
  const Playback played(data_folder / "films" / GENERATE("uneven.mp4", "uneven.mkv"));
  const std::vector<double> times_s{0, 0.04, 0.08, 0.2, 0.24, 0.28, 0.4, 0.44, 0.48, 0.6, 0.64};
  REQUIRE(played.frames.size() == times_s.size());
  for (std::size_t index = 0; index < times_s.size(); ++index) {
    CHECK_THAT(played.frames[index].time_s, WithinAbs(times_s[index], 2e-3));
  }
}

TEST_CASE("a film that is cut short is refused, or read as far as it goes with a warning") {
  const ScratchFolder folder;
  for (const auto& [name, codec] : {std::pair("a.mp4", "mp4v"), std::pair("a.avi", "FFV1")}) {
    write_film(folder / name, codec, 12);
    std::filesystem::resize_file(folder / name, std::filesystem::file_size(folder / name) / 2);
  }
  CHECK_THAT(refusal_of(folder / "a.mp4"), ContainsSubstring("a.mp4: has no frame"));
  const auto source = open_recording(folder / "a.avi");
  while (source->next()) {
  }
  CHECK_THAT(source->warnings().at(0), ContainsSubstring("of about 12 frames"));
}

TEST_CASE("a file that is no recording is refused, whatever its name") {
  const ScratchFolder folder;
  CHECK_THAT(refusal_of(folder / "absent.mp4"), ContainsSubstring("absent.mp4: cannot be opened"));
  CHECK_THAT(refusal_of(folder.write("empty.mp4", "")), ContainsSubstring("another kind"));
  CHECK_THAT(refusal_of(folder.write("notes.txt", std::string(9000, 'a'))),
             ContainsSubstring("another kind"));
  CHECK_THAT(refusal_of(folder.write("list.mp4", "ffconcat version 1.0\nfile a.mp4\n")),
             ContainsSubstring("another kind"));
}

TEST_CASE("a stack gives the values that its writer was given") {
  const std::string name = GENERATE("16_big_endian_strips", "16_bigtiff_tiles_zlib", "16_signed", "16_imagej",
                                    "8_white_is_zero", "8_rgb_planes", "8_pillow_lzw");
  INFO(name);
  const bool is_16_bit = name.starts_with("16");
  const std::vector<Frame> frames = all_frames(data_folder / "stacks" / (name + ".tif"));
  REQUIRE(frames.size() == 3);
  for (int page = 0; page < 3; ++page) {
    cv::Mat1i expected(18, 20);
    expected.forEach([&](int& value, const int* at) {
      value = is_16_bit ? 1000 * page + 40 * at[0] + at[1] : 50 * page + 4 * at[0] + at[1];
    });
    cv::Mat blue;
    cv::extractChannel(frames[page].color, blue, 0);
    CHECK(blue.depth() == (is_16_bit ? CV_16U : CV_8U));
    CHECK(cv::norm(cv::Mat1i(blue), expected) == 0);
  }
  CHECK(frames[2].time_s == (name == "16_imagej" ? 0.5 : 2.0 / 30));
}

TEST_CASE("a stack that is not one series is refused") {
  CHECK_THAT(refusal_of(data_folder / "stacks/refused_two_channels.tif"), ContainsSubstring("2 channel(s)"));
  const ScratchFolder folder;
  cv::imwrite(folder / "mixed.tif", std::vector<cv::Mat>{cv::Mat1b(20, 20, 1), cv::Mat1b(20, 30, 1)});
  CHECK_THAT(refusal_of(folder / "mixed.tif"), ContainsSubstring("frame 1 is 30x20"));
}

TEST_CASE(
    "a stack that is cut short anywhere gives its whole pages and a warning, or is refused if it has none") {
  const ScratchFolder folder;
  cv::imwrite(folder / "whole.tif", std::vector<cv::Mat>(3, cv::Mat1w::eye(20, 20)));
  const std::string bytes = folder.read("whole.tif");
  for (std::size_t size = 4; size + 40 < bytes.size(); size += 23) {
    INFO(size);
    const Playback played(folder.write("cut.tif", bytes.substr(0, size)));
    CHECK(played.frames.size() < 3);
    CHECK_THAT(played.error + played.warnings,
               ContainsSubstring(played.frames.empty() ? "cut.tif: page 0" : "is cut off"));
  }
}

TEST_CASE("a folder of pictures is a recording, less the mask that lies among them") {
  const ScratchFolder folder;
  for (const int number : {10, 2, 1}) {
    cv::imwrite(folder / cv::format("t%d.png", number), cv::Mat1w(20, 20, 300 * number));
  }
  cv::imwrite(folder / "mask.png", cv::Mat1b(20, 20, 1));
  const std::vector<Frame> frames = all_frames(folder.path(), {.not_a_frame = folder / "./mask.png"});
  REQUIRE(frames.size() == 3);
  CHECK(cv::norm(frames[1].color, cv::Mat1w(20, 20, 600)) == 0);
  CHECK(cv::norm(frames[2].color, cv::Mat1w(20, 20, 3000)) == 0);
}

TEST_CASE("a folder's only TIFF file is a stack") {
  const ScratchFolder folder;
  std::filesystem::copy(data_folder / "stacks/16_imagej.tif", folder.path());
  CHECK(all_frames(folder.path()).size() == 3);
}

TEST_CASE("depth that is not wanted needs no camera and may be damaged") {
  const ScratchFolder folder;
  cv::imwrite(folder.write("color/0.png", ""), cv::Mat1b(20, 20, 1));
  folder.write("depth/0.png", "damaged");
  CHECK(all_frames(folder.path(), {.with_depth = false}).at(0).depth.empty());
}

}  // namespace
}  // namespace limber::test
