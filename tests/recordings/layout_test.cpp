#include <opencv2/imgcodecs.hpp>

#include "tests/catch.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"
#include "vision/recordings/raw_stream.hpp"

namespace limber::test {
namespace {

struct DataSet : ScratchFolder {
  void add_color(const std::string& name, int frame) const {
    cv::imwrite(write(name, ""), Sample(frame).color);
  }
  void add_depth(const std::string& name, int frame, int counts_per_mm = 1) const {
    cv::imwrite(write(name, ""), cv::Mat(counts_per_mm * Sample(frame).depth));
  }
};

std::vector<double> times_in(const Playback& played) {
  std::vector<double> times_ms(played.frames.size());
  std::ranges::transform(played.frames, times_ms.begin(),
                         [](const Frame& frame) { return std::round(1000 * frame.time_s); });
  return times_ms;
}

/// The times of the pairs that two streams make.
std::vector<std::pair<int, int>> pairs_of(const std::vector<int>& color_ms,
                                          const std::vector<int>& depth_ms) {
  const auto shots = [](const std::vector<int>& times_ms) {
    std::vector<LazyFrame> all(times_ms.size());
    std::ranges::transform(times_ms, all.begin(), [](int ms) {
      return LazyFrame{ms / 1000.0, {}, std::to_string(ms), std::to_string(ms)};
    });
    return one_by_one(all);
  };
  std::vector<std::pair<int, int>> pairs;
  for (const LazyFrames next = paired(shots(color_ms), shots(depth_ms), {}); const auto shot = next();) {
    pairs.emplace_back(std::stoi(shot->color_name), std::stoi(shot->depth_name));
  }
  return pairs;
}

TEST_CASE("colour and depth pair up by time") {
  using Pairs = std::vector<std::pair<int, int>>;
  CHECK(pairs_of({0, 33, 100, 133}, {2, 35, 68, 135}) == Pairs{{0, 2}, {33, 35}, {133, 135}});
  CHECK(pairs_of({40, 106}, {0, 33, 66, 100, 133}) == Pairs{{40, 33}, {106, 100}});
  CHECK(pairs_of({0, 33, 66, 100}, {16, 49, 82, 116}).size() == 4);
  CHECK_THROWS_WITH(pairs_of({0, 33}, {500, 533}), ContainsSubstring("one clock"));
}

TEST_CASE_METHOD(DataSet, "TUM's lists give the times, and its depth has 5000 counts a metre") {
  write("cam_K.txt", "20 0 7.5\n0 20 5.5\n0 0 1\n");
  write("rgb.txt",
        "# colour\r\n100.000 rgb/a.png\r\n100.033 rgb/b.png\r\n100.100 rgb/c.png\r\n100.133 rgb/d");
  write("depth.txt", "100.004 depth/a.png\n100.055 depth/b.png\n100.104 depth/c.png\n");
  for (const int frame : {0, 1, 2}) {
    add_color(cv::format("rgb/%c.png", 'a' + frame), frame);
    add_depth(cv::format("depth/%c.png", 'a' + frame), frame, 5);
  }
  const Playback played(path());
  CHECK(times_in(played) == std::vector<double>{0, 100});
  CHECK(Sample(2).is_in(played.frames.at(1)));
  CHECK_THAT(played.warnings, ContainsSubstring("1 colour and 1 depth picture(s) have no partner"));
  for (const std::string& list :
       {std::string("# none\n"), "1.000 " + std::string(300, 'a') + ".png\n2.000 rgb/a.png\n"}) {
    write("rgb.txt", list);
    CHECK_THAT(Playback(path()).error, ContainsSubstring(path().string()));
  }
}

TEST_CASE_METHOD(DataSet, "numbered pictures pair up by number, and a gap among them is a dropped frame") {
  write("intrinsic.json",
        R"({"width": 16, "height": 12, "intrinsic_matrix": [20, 0, 0, 0, 20, 0, 7.5, 5.5, 1]})");
  for (const int number : {7, 8, 9, 10, 11, 12}) {
    add_color(cv::format("Image/%d.png", number), number - 7);
    add_depth(cv::format("Depth/%d.png", number), number - 7);
  }
  std::filesystem::remove(path() / "Depth/10.png");
  const Playback played(path());
  CHECK(times_in(played) == std::vector<double>{0, 33, 67, 133, 167});
  CHECK(Sample(4).is_in(played.frames.at(3)));
}

TEST_CASE_METHOD(DataSet, "names that are times are times") {
  const auto names = GENERATE(std::array{"1.250", "1.300", "1.450"},
                              std::array{"1700000000000", "1700000000050", "1700000000200"});
  for (const char* const name : names) {
    add_color(std::string(name) + ".png", 0);
  }
  CHECK(times_in(Playback(path())) == std::vector<double>{0, 50, 200});
}

TEST_CASE_METHOD(DataSet, "a pattern picks its pictures in natural order") {
  for (const char* const name : {"left_10.png", "left_9.png", "left_old.png", "right_9.png"}) {
    add_color(name, name[5] == '1' ? 1 : 0);
  }
  CHECK(cv::norm(Playback(path() / "left_%02d.png").frames.at(1).color, Sample(1).color) == 0);
  CHECK(Playback(path() / "left_%02d.png").frames.size() == 2);
  CHECK(Playback(path() / "left_*").frames.size() == 3);
  CHECK_THAT(Playback(path() / "*.jpg").error, ContainsSubstring("matches no picture"));
}

TEST_CASE_METHOD(DataSet, "a DAVIS folder opens its only sequence, and otherwise lists them") {
  add_color("JPEGImages/480p/bear/00000.jpg", 0);
  CHECK(Playback(path()).frames.size() == 1);
  add_color("JPEGImages/480p/camel/00000.jpg", 0);
  CHECK_THAT(Playback(path()).error, ContainsSubstring("bear, camel"));
}

TEST_CASE_METHOD(DataSet,
                 "what the writer wrote comes back with its times and poses, and a later format is refused") {
  const auto form = GENERATE(RecordingWriter::Form::compact, RecordingWriter::Form::raw);
  const std::string bag = GENERATE("wrist.bag", "same/realsense.db3");
  const Playback original(std::filesystem::path(LIMBER_DATA_DIR) / "bags" / bag,
                          {.world = bag == "wrist.bag" ? "base" : ""});
  RecordingWriter writer(path(), form);
  for (const Frame& frame : original.frames) {
    writer.write(frame);
  }
  const Playback copy(path());
  REQUIRE(copy.frames.size() == 4);
  CHECK(times_in(copy) == std::vector<double>{0, 33, 100, 133});
  CHECK(copy.frames[2].pose.isApprox(original.frames[2].pose));
  CHECK(cv::norm(depth_mm(copy.frames[2]), depth_mm(original.frames[2]), cv::NORM_INF) <=
        (form == RecordingWriter::Form::raw ? 0 : 0.5));
  const std::string file = GENERATE("timeline.csv", "camera.yaml");
  write(file, read(file).replace(read(file).find("format_version: 1"), 17, "format_version: 2"));
  CHECK_THAT(Playback(path()).error, ContainsSubstring(file) && ContainsSubstring("newer limber"));
}

}  // namespace
}  // namespace limber::test
