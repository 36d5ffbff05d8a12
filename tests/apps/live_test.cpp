#include <sys/stat.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "tests/apps/program.hpp"
#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"

namespace limber::test {
namespace {

TEST_CASE_METHOD(RopeScene, "the stream has a line for each frame, with what the tables have") {
  write("points.csv", "id,u,v\n\"a \"\"b\"\"\",120,47\n");
  std::istringstream lines(track({"--stream", "--points", "points.csv"}).output);
  int count = 0;
  nlohmann::json last;
  for (std::string line; std::getline(lines, line); ++count) {
    last = nlohmann::json::parse(line);
    CHECK(last["frame"] == count);
  }
  CHECK(count == frames);
  CHECK(last["objects"][0]["points"][0]["id"] == "a \"b\"");
  CHECK(last["objects"][0]["points"][0]["y"] == std::stod(table("out/points.csv").back().at("y")));
  CHECK(last["objects"][0]["status"] == "tracked");
}

TEST_CASE_METHOD(RopeScene,
                 "in real time each frame is tracked or counted as dropped, and the record has them all",
                 "[threads]") {
  REQUIRE(track({"--realtime", "--fps", GENERATE("30", "100000"), "--record", "kept"}).status == 0);
  const auto summary = nlohmann::json::parse(read("out/summary.json"));
  CHECK(summary["frames"].get<int>() + summary["frames_dropped"].get<int>() == frames);
  CHECK(summary["latency_ms_p99"] >= summary["track_ms_median"]);
  CHECK(table("out/frames.csv").back().at("frame") == "5");

  const std::string fps = std::to_string(summary["settings"]["fps"].get<double>());
  REQUIRE(track({"--fps", fps, "--out", "original"}).status == 0);
  REQUIRE(run({"track", "kept", "--object", "rope", "--mask", "kept/mask.png", "--out", "replayed"}).status ==
          0);
  CHECK(read("replayed/points.csv") == read("original/points.csv"));
  CHECK_THAT(track({"--record", "kept", "--overwrite"}).messages, ContainsSubstring("never replaced"));
}

TEST_CASE_METHOD(RopeScene, "Ctrl-C ends a live run with a whole result") {
  Program limber({LIMBER_PROGRAM, "track", "recording", "--object", "rope", "--mask", "mask.png", "--out",
                  "out", "--realtime", "--fps", "0.001", "--stream"},
                 path());
  CHECK_THAT(limber.line(), ContainsSubstring("\"frame\":0"));
  limber.send(SIGINT);
  while (!limber.line().empty()) {
  }
  CHECK(limber.finish() == 0);
  const auto summary = nlohmann::json::parse(read("out/summary.json"));
  CHECK(summary["complete"] == true);
  CHECK(summary["stopped_by"] == "interrupted");
  CHECK(table("out/frames.csv").size() == summary["frames"]);
  CHECK_THAT(read("out/meshes.pvd"), EndsWith("</VTKFile>\n"));
}

#if LIMBER_WITH_WEBCAM
TEST_CASE_METHOD(RopeScene, "a pulled cable is a failure, and leaves a whole result") {
  cv::VideoWriter film(path() / "a.avi", cv::CAP_FFMPEG, cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 30,
                       mask(0, 0, 0).size());
  for (int frame = 0; frame < 25; ++frame) {
    film.write(cv::imread(path() / "recording/color/000000.png"));
  }
  film.release();
  REQUIRE(mkfifo((path() / "pipe").c_str(), S_IRUSR | S_IWUSR) == 0);
  const Program cable({"cp", "a.avi", "pipe"}, path());
  const Run pulled = run({"track", "camera:pipe", "--object", "curve", "--mask", "mask.png", "--out", "out"});
  CHECK(pulled.status == 1);
  CHECK_THAT(pulled.messages, ContainsSubstring("Check its cable"));
  const auto summary = nlohmann::json::parse(read("out/summary.json"));
  CHECK(summary["complete"] == true);
  CHECK(table("out/frames.csv").size() == summary["frames"]);
  CHECK(table("out/frames.csv").back().at("frame") == "9");  // The first 15 warm a camera up.

  const Program again({"cp", "a.avi", "pipe"}, path());
  CHECK(run({"convert", "camera:pipe", "--out", "kept"}).status == 1);
  CHECK(std::filesystem::exists(path() / "kept/color/000009.png"));
}
#endif

}  // namespace
}  // namespace limber::test
