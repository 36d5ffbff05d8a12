#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"
#include "tests/recordings/playback.hpp"

namespace limber::test {
namespace {

const std::string sample_bags = LIMBER_DATA_DIR "/bags/";

TEST_CASE_METHOD(Workplace, "info tells what a bag holds, also if its topics must be chosen") {
  const auto facts =
      nlohmann::json::parse(run({"info", sample_bags + "same/realsense.db3", "--json"}).output);
  CHECK(facts["frames"] == 4);
  CHECK(facts["depth"]["counts_per_m"] == 10000);
  CHECK(facts["camera"]["fx"] == 20);
  const Run listed = run({"info", sample_bags + "two_cameras.bag"});
  CHECK(listed.status == 0);
  CHECK_THAT(listed.output, ContainsSubstring("/right/color/image_raw/compressed"));
  write("cut.bag", read(sample_bags + "same/plain.bag").substr(0, 4300));
  CHECK(run({"info", "cut.bag"}).status == 2);
  CHECK_THAT(run({"devices"}).output, ContainsSubstring("openni2:"));
}

TEST_CASE_METHOD(Workplace, "convert writes the plain folder, and replaces only its own and only if asked") {
  const std::vector<std::string> call{"convert", sample_bags + "same/sqlite", "--out", "plain"};
  REQUIRE(run(call).status == 0);
  CHECK(cv::norm(cv::imread(path() / "plain/depth/000003.png", cv::IMREAD_UNCHANGED), Sample(3).depth) == 0);
  const auto before = snapshot("plain");
  CHECK_THAT(run(call).messages, ContainsSubstring("--overwrite"));
  CHECK(run({"convert", "plain", "--out", "plain", "--overwrite"}).status == 2);
  CHECK(run({"convert", "plain/color", "--out", "plain", "--overwrite"}).status == 2);
  CHECK(snapshot("plain") == before);
  REQUIRE(
      run({"convert", sample_bags + "same/mcap", "--out", "plain", "--overwrite", "--start", "2"}).status ==
      0);
  CHECK(Playback(path() / "plain").frames.size() == 2);

  write("mine/camera.yaml", "my own");
  CHECK(run({"convert", "plain", "--out", "mine", "--overwrite"}).status == 2);
  write("plain/depth/000000.png", "damaged");
  CHECK(run({"convert", "plain", "--out", "half"}).status == 2);
  CHECK_FALSE(std::filesystem::exists(path() / "half"));
}

TEST_CASE_METHOD(RopeScene, "a stretch keeps the recording's numbers and times") {
  write_picture("mask.png", mask(2, 255, 0));
  REQUIRE(track({"--start", "2", "--end", "0.14s"}).status == 0);
  const std::vector<Row> rows = table("out/frames.csv");
  REQUIRE(rows.size() == 3);
  CHECK(rows[0].at("frame") == "2");
  CHECK(rows[2].at("time") == "0.133333");
  CHECK(std::filesystem::exists(path() / "out/masks/000004.png"));
  CHECK_THAT(track({"--start", "soon"}).messages, ContainsSubstring("neither a frame nor a time"));
}

TEST_CASE_METHOD(RopeScene,
                 "a settings file does what its flags do, from its own folder, unless they are typed") {
  REQUIRE(run({"track", "recording", "--object", "rope", "--box", "20,20,200,50", "--fps", "12.5", "--out",
               "typed"})
              .status == 0);
  write("set/run.toml",
        "\xEF\xBB\xBFSource = '../recording'\r\nobject = \"cloth\"\r\nbox = [20, 20, 200, 50]\r\n"
        "[track]\r\nFPS = '12,5'\r\noverwrite = true\r\nout = \"filed\"\r\n");
  const Run filed = run({"track", "--settings", "set/run.toml", "--object", "rope"});
  INFO(filed.messages);
  CHECK(read("set/filed/frames.csv") == read("typed/frames.csv"));
  for (const auto& [text, cause] : Row{{"\nobjcet = 'rope'", "line 2: \"objcet\" is no setting"},
                                       {"object = rope", "not valid TOML"},
                                       {"threads = 'many'", "line 1"},
                                       {"format_version = 2", "newer limber"}}) {
    write("bad.toml", text);
    CHECK_THAT(track({"--settings", "bad.toml"}).messages,
               ContainsSubstring("bad.toml") && ContainsSubstring(cause));
  }
}

TEST_CASE_METHOD(RopeScene, "two ropes need a mark, and a DAVIS sequence has its own") {
  CHECK_THAT(run({"track", "recording", "--object", "rope", "--out", "out"}).messages,
             ContainsSubstring("must be marked"));
  std::filesystem::create_directories(path() / "JPEGImages/480p");
  std::filesystem::copy(path() / "recording/color", path() / "JPEGImages/480p/ropes");
  write_picture("Annotations/480p/ropes/000000.png", mask(0, 0, 7));
  REQUIRE(run({"track", ".", "--out", "out"}).status == 0);
  CHECK(table("out/frames.csv").at(0).at("object") == "7");
}

}  // namespace
}  // namespace limber::test
