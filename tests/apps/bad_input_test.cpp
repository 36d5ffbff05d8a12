#include <opencv2/core.hpp>

#include "io/results/result_folder.hpp"
#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"

namespace limber::test {
namespace {

namespace fs = std::filesystem;
using Flags = std::vector<std::string>;

void check_refusal(const Run& run, const std::string& words) {
  CHECK(run.status == 2);
  CHECK_THAT(run.messages, ContainsSubstring(words));
}

TEST_CASE_METHOD(RopeScene, "a bad call exits with 2, says why, and changes nothing") {
  write_picture("empty.png", mask(0, 0, 0));
  write_picture("small.png", mask(0, 255, 0).rowRange(0, 100));
  write_picture("two.png", mask(0, 1, 2));
  cv::Mat square = mask(0, 0, 0);
  square(cv::Rect(60, 40, 90, 90)) = 255;
  write_picture("square.png", square);
  write("far.csv", "id,u,v\ntip,900,20\n");
  write_picture("few/0.png", mask(0, 255, 0));
  for (int frame = 0; frame < frames; ++frame) {
    write_picture(cv::format("binary/%d.png", frame), mask(frame, 255, 255));
  }
  REQUIRE(track().status == 0);
  const auto before = snapshot(".");

  const std::vector<std::pair<Flags, std::string>> calls{
      {{"--mask", "absent.png"}, "absent.png: there is no such file"},
      {{"--mask", "empty.png"}, "empty.png: the mask is empty"},
      {{"--mask", "small.png"}, "small.png: the mask is 240x100, but the frames are 240x180"},
      {{"--mask", "square.png"}, "--mask square.png"},
      {{"--depth-scale", "1"}, "--depth-scale 1:"},
      {{"--camera", "absent.yaml"}, "absent.yaml: there is no such file"},
      {{"--grippers", "far.csv"}, "far.csv: has no header"},
      {{"--points", "far.csv"}, "far.csv: point tip is at u=900"},
      {{"--points", ""}, "--points"},
      {{"--masks", "few"}, "few: has 1 masks for 6 frames"},
      {{"--masks", "binary", "--mask", "two.png"}, "same label in both"},
      {{"--object", "solid", "--shape", "absent.obj"}, "absent.obj"},
      {{"--object", "jelly"}, "rope, cloth, solid"},
      {{"--physics", "magic"}, "none"},
      {{"--fps", "nan"}, "--fps"},
      {{"--threads", "0"}, "--threads"},
      {{"--down", "0,0,0"}, "--down"},
      {{"--down", "0,1"}, "--down"},
      {{"--colour"}, "--colour"},
      {{"--out", "mask.png"}, "mask.png: cannot hold the result"},
      {{"--out", "new", "--mask", "square.png"}, "not rope-like"},
  };
  for (auto [flags, words] : calls) {
    flags.emplace_back("--overwrite");
    check_refusal(track(flags), words);
  }
  CHECK((snapshot(".") == before));
}

TEST_CASE_METHOD(RopeScene, "a call that works, but is probably not what was meant, gets a warning") {
  const Eigen::Vector2d middle = pixel(0, 0.5, 0);
  write("on.csv", cv::format("id,u,v\nmiddle,%f,%f\n", middle.x(), middle.y()));
  write("off.csv", "id,u,v\ncorner,235,175\n");
  write_picture("inverted.png", mask(0, 255, 0) == 0);
  const auto messages_of = [&](Flags flags) {
    flags.insert(flags.begin(), {"track", "recording", "--end", "1", "--out", "out", "--overwrite"});
    const Run result = run(flags);
    INFO(result.messages);
    CHECK(result.status == 0);
    return result.messages;
  };
  CHECK_THAT(messages_of({"--object", "outline", "--mask", "mask.png", "--points", "on.csv"}),
             !ContainsSubstring("warning"));
  CHECK_THAT(messages_of({"--mask", "mask.png"}), ContainsSubstring("the depth is not used"));
  CHECK_THAT(track({"--mask", "inverted.png", "--out", "other"}).messages,
             ContainsSubstring("white on black"));

  const std::vector<std::pair<Flags, std::string>> calls{
      {{"--object", "rope", "--mask", "mask.png", "--points", "off.csv"}, "off.csv: point corner lies far"},
      {{"--object", "patch", "--box", "60,20,240,180"}, "--box 60,20,240,180 reaches far out"},
  };
  for (const auto& [flags, words] : calls) {
    CHECK_THAT(messages_of(flags), ContainsSubstring(words));
    CHECK_THAT(read("out/summary.json"), ContainsSubstring(words));
  }
}

TEST_CASE_METHOD(Workplace, "a mistyped command is named") {
  check_refusal(run({"trak", "recording"}), "trak is no command");
}

TEST_CASE_METHOD(RopeScene, "--overwrite replaces all of an earlier result and nothing else") {
  REQUIRE(track({"--video"}).status == 0);
  check_refusal(track(), "--overwrite");
  write("out/notes.txt", "mine");
  write("out/masks/mine.png", "mine");
  fs::remove(path() / "recording/color/000005.png");
  fs::remove(path() / "recording/depth/000005.png");

  REQUIRE(track({"--overwrite"}).status == 0);
  REQUIRE(track({"--out", "fresh"}).status == 0);
  auto files = snapshot("out");
  CHECK(files.erase("notes.txt") + files.erase("masks/mine.png") == 2);
  CHECK(files.size() == snapshot("fresh").size());
  CHECK(table("out/frames.csv").size() == frames - 1);
}

TEST_CASE_METHOD(RopeScene, "not even --overwrite replaces an input or a stranger's file") {
  REQUIRE(track().status == 0);
  fs::create_directory_symlink("out", path() / "link");
  write("theirs/points.csv", "id,u,v\n");
  const auto before = snapshot(".");
  check_refusal(track({"--overwrite", "--masks", "out/masks/"}), "is an input");
  check_refusal(track({"--overwrite", "--mask", "link/masks/000000.png"}), "is an input");
  check_refusal(track({"--overwrite", "--points", "out/points.csv", "--out", "link"}), "is an input");
  check_refusal(track({"--overwrite", "--out", "theirs"}), "points.csv: is not part of a result");
  CHECK((snapshot(".") == before));
}

TEST_CASE_METHOD(RopeScene, "a damaged frame midway leaves the earlier result, or one marked incomplete",
                 "[threads]") {
  const std::string threads = GENERATE("1", "2", "3");
  REQUIRE(track().status == 0);
  const auto before = snapshot("out");
  fs::resize_file(path() / "recording/depth/000003.png", 100);

  check_refusal(track({"--threads", threads, "--overwrite"}), "depth/000003.png: cannot be read");
  CHECK((snapshot("out") == before));

  check_refusal(track({"--threads", threads, "--out", "new"}), "only the first 3 frames");
  CHECK_THAT(read("new/summary.json"), ContainsSubstring(R"("complete": false)"));
  CHECK(table("new/frames.csv").size() == 3);
}

TEST_CASE_METHOD(RopeScene, "two runs do not share a folder") {
  const io::ResultFolder other_run(path() / "out", {}, false, {});
  check_refusal(track({"--overwrite"}), "another limber is writing");
  CHECK(fs::exists(other_run.draft()));
}

}  // namespace
}  // namespace limber::test
