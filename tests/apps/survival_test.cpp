// What a run leaves when it is killed or the disk fills, and that threads change nothing.

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <pugixml.hpp>

#include "tests/apps/program.hpp"
#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"
#include "vision/recordings/files.hpp"

namespace limber::test {
namespace {

std::vector<std::string> tracking_of(const std::string& object, const std::vector<std::string>& more) {
  std::vector<std::string> words{LIMBER_PROGRAM, "track",    "recording", "--object", object,
                                 "--mask",       "mask.png", "--out",     "out"};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Returns the number of frames, each of which is whole in every file.
std::size_t check_incomplete(const RopeScene& scene, const std::string& object) {
  CHECK(nlohmann::json::parse(scene.read("out/summary.json"))["complete"] == false);
  const std::size_t frames = scene.table("out/frames.csv").size();
  const auto points = scene.table("out/points.csv");
  const auto rows_of = [&](std::size_t frame) {
    return std::count_if(points.begin(), points.end(),
                         [&](const auto& row) { return row.at("frame") == std::to_string(frame); });
  };
  CHECK(scene.read("out/points.csv").ends_with('\n'));
  for (std::size_t frame = 0; frame < frames; ++frame) {
    CHECK((rows_of(frame) > 0 && rows_of(frame) == rows_of(0)));
    CHECK(cv::countNonZero(cv::imread(scene.path() / "out/masks" / frame_file_name(frame, ".png"), 0)) > 0);
    if (object == "rope") {
      CHECK(scene.read("out/meshes/" + frame_file_name(frame, ".vtu")).ends_with("</VTKFile>\n"));
    }
  }
  if (object == "rope") {
    pugi::xml_document series;
    REQUIRE(series.load_string(scene.read("out/meshes.pvd").c_str()));
    CHECK(series.select_nodes("//DataSet").size() >= frames);
  } else {
    CHECK(nlohmann::json::parse(scene.read("out/outlines.geojson"))["features"].size() >= frames);
  }
  return frames;
}

TEST_CASE_METHOD(RopeScene, "a run that is killed leaves its finished frames, marked incomplete") {
  const std::string object = GENERATE("rope", "curve");
  Program limber(tracking_of(object, {"--realtime", "--fps", "0.001", "--stream"}), path());
  REQUIRE_FALSE(limber.line().empty());
  for (int waited_ms = 0; waited_ms < 60'000 && std::filesystem::file_size(path() / "out/frames.csv") == 0;
       waited_ms += 10) {
    usleep(10'000);
  }
  limber.send(SIGKILL);
  limber.finish();
  CHECK(check_incomplete(*this, object) >= 1);
  CHECK(track().status == 2);
  CHECK(track({"--overwrite"}).status == 0);
  CHECK_FALSE(std::filesystem::exists(path() / "out/.limber-draft"));
}

TEST_CASE_METHOD(RopeScene, "a run whose files can grow no more leaves its finished frames, and says why") {
  const std::string object = GENERATE("rope", "curve");
  const std::string threads = GENERATE("1", "3");
  // With the first, points.csv meets the limit midway. With the second, only the report does.
  const int points = GENERATE(150, 1);
  std::string queries = "id,u,v\n";
  for (int id = 0; id < points; ++id) {
    const Eigen::Vector2d place = pixel(0, (id + 0.5) / points, 0);
    queries += std::to_string(id) + "," + std::to_string(place.x()) + "," + std::to_string(place.y()) + "\n";
  }
  write("points.csv", queries);
  std::vector<std::string> words = tracking_of(object, {"--points", "points.csv", "--threads", threads});
  words.insert(words.begin(), {"bash", "-c", "ulimit -f 20 && exec \"$@\"", "bash"});
  Program limber(words, path());
  CHECK(limber.line().empty());
  CHECK(limber.finish() == 1);

  const std::size_t finished = check_incomplete(*this, object);
  CHECK((points == 1 ? finished == frames : finished > 0 && finished < frames));
  const auto summary = nlohmann::json::parse(read("out/summary.json"));
  CHECK(summary["frames"] == finished);
  CHECK_THAT(summary["stopped_by"], ContainsSubstring("cannot write"));
  CHECK_FALSE(std::filesystem::exists(path() / "out/report.html"));
}

TEST_CASE_METHOD(RopeScene, "the number of threads changes no result", "[threads]") {
  const std::string object = GENERATE("rope", "curve", "outline");
  write_picture("both.png", mask(0, 1, 2));
  const auto result_with = [&](const std::string& threads) {
    REQUIRE(
        track({"--object", object, "--mask", "both.png", "--threads", threads, "--out", threads}).status ==
        0);
    return std::tuple(read(threads + "/points.csv"), read(threads + "/frames.csv"),
                      snapshot(threads + "/masks"));
  };
  const auto alone = result_with("1");
  CHECK((result_with("2") == alone));
  CHECK((result_with("5") == alone));
}

}  // namespace
}  // namespace limber::test
