#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>
#include <set>

#include "apps/track/track_input.hpp"
#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"

namespace limber::test {
namespace {

namespace fs = std::filesystem;

std::string query_row(const std::string& id, int rope, double along) {
  const Eigen::Vector2d pixel = RopeScene::pixel(rope, along, 0);
  return id + "," + std::to_string(pixel.x()) + "," + std::to_string(pixel.y()) + "\n";
}

double error_px(const RopeScene::Row& row, int rope, double along) {
  const Eigen::Vector2d found(std::stod(row.at("u")), std::stod(row.at("v")));
  return (found - RopeScene::pixel(rope, along, std::stoi(row.at("frame")))).norm();
}

double overlap(const cv::Mat& a, const cv::Mat& b) {
  return static_cast<double>(cv::countNonZero(a & b)) / cv::countNonZero(a | b);
}

int count(const std::string& text, const std::string& part) {
  int found = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
    ++found;
  }
  return found;
}

TEST_CASE_METHOD(RopeScene, "track follows the points and writes every part of the result") {
  write("points.csv", "id,u,v\n" + query_row("7", 0, 0.5));
  const Run run = track({"--points", "points.csv", "--fps", "20", "--down", "0,0,2", "--video"});
  INFO(run.messages);
  REQUIRE(run.status == 0);

  const std::vector<Row> points = table("out/points.csv");
  REQUIRE(points.size() == frames);
  CHECK(points.back().at("id") == "7");
  CHECK(points.back().at("visible") == "1");
  CHECK(error_px(points.back(), 0, 0.5) < 3);
  CHECK_THAT(std::stod(points.back().at("z")), WithinAbs(0.59, 0.01));

  const Row last = table("out/frames.csv").at(frames - 1);
  CHECK(std::stod(last.at("time")) == 0.25);
  CHECK(last.at("status") == "tracked");
  CHECK_THAT(std::stod(last.at("length_m")), WithinAbs(0.37, 0.03));
  CHECK(overlap(cv::imread(path() / "out/masks/000005.png", cv::IMREAD_UNCHANGED), mask(5, 255, 0)) > 0.6);

  const auto summary = nlohmann::json::parse(read("out/summary.json"));
  CHECK(summary.at("format_version").get<int>() == 1);
  CHECK(summary.at("complete").get<bool>());
  CHECK(summary.at("frames").get<int>() == frames);
  CHECK(summary.at("track_ms_p99").get<double>() >= summary.at("track_ms_median").get<double>());
  CHECK(summary.at("settings").at("fps").get<double>() == 20);
  CHECK(summary.at("objects").at(0).at("down").get<std::vector<double>>() == std::vector<double>{0, 0, 1});

  CHECK_THAT(read("out/meshes.pvd"),
             ContainsSubstring(R"(timestep="0.250000" part="0" file="meshes/000005.vtu")"));
  CHECK_THAT(read("out/meshes/000005.vtu"), ContainsSubstring("UnstructuredGrid"));
  const cv::VideoCapture film(path() / "out/overlay.mp4");
  CHECK(film.get(cv::CAP_PROP_FRAME_COUNT) == frames);
  CHECK(film.get(cv::CAP_PROP_FPS) == 20);
}

TEST_CASE_METHOD(RopeScene, "each label is an object, and a point goes to the nearest") {
  write_picture("mask.png", mask(0, 9, 4));
  write("points.csv", "id,u,v\n" + query_row("upper", 0, 0.3) + query_row("lower", 1, 0.6));
  for (int frame = 0; frame < frames; ++frame) {
    write_picture(cv::format("masks/%d.png", frame), mask(frame, 9, 4));
  }
  const bool with_masks = GENERATE(false, true);
  REQUIRE(track({"--points", "points.csv", with_masks ? "--masks=masks" : "--threads=1"}).status == 0);

  const std::vector<Row> points = table("out/points.csv");
  CHECK(points.size() == 2 * frames);
  for (const Row& row : points) {
    const bool upper = row.at("id") == "upper";
    CHECK(row.at("object") == (upper ? "9" : "4"));
    CHECK(error_px(row, upper ? 0 : 1, upper ? 0.3 : 0.6) < 3);
  }
  const cv::Mat labels = cv::imread(path() / "out/masks/000005.png", cv::IMREAD_UNCHANGED);
  CHECK(overlap(labels == 9, mask(5, 255, 0)) > 0.6);
  CHECK(overlap(labels == 4, mask(5, 0, 255)) > 0.6);
}

TEST_CASE_METHOD(RopeScene, "each frame gets its own grippers and mask") {
  for (int frame = 0; frame < frames; ++frame) {
    write_picture(cv::format("masks/%d.png", 8 + frame), mask(frame, 1, 0));
  }
  apps::TrackInput input(
      {.input = {{path() / "recording"}},
       .object = "rope",
       .mask = path() / "mask.png",
       .out = path() / "out",
       .grippers = write("g.csv", "frame,id,x,y,z\n1,0,0,0,1\n2,0,0,0,1\n59,0,0,0,1\n60,0,0,0,1\n"),
       .masks = path() / "masks"});
  input.mark(nullptr);
  for (int index = 0; index < frames; ++index) {
    const Frame frame = index == 0 ? input.first() : input.next().value();
    CHECK(frame.grippers.size() == (index == 1 || index == 2 ? 1 : 0));
    CHECK(cv::countNonZero(frame.mask != mask(index, 255, 0)) == 0);
  }
  CHECK_FALSE(input.next());
  CHECK_THAT(input.warnings().at(0), ContainsSubstring("rows up to frame 60"));
}

TEST_CASE_METHOD(RopeScene, "without --points every vertex of every object has its own id") {
  write_picture("mask.png", mask(0, 1, 2));
  REQUIRE(track().status == 0);
  const std::vector<Row> points = table("out/points.csv");
  std::set<std::string> ids;
  for (const Row& row : points) {
    ids.insert(row.at("id"));
  }
  CHECK(ids.size() > 10);
  CHECK(ids.size() * frames == points.size());
}

TEST_CASE_METHOD(RopeScene, "the report holds every frame of a depth-only recording, and fetches nothing") {
  fs::remove_all(path() / "recording/color");
  const std::string markup = "<b>&<!--<script>.png";
  fs::rename(path() / "mask.png", path() / markup);
  REQUIRE(track({"--mask", markup}).status == 0);
  const std::string page = read("out/report.html");
  CHECK(count(page, R"(class="frame")") == frames);
  CHECK(count(page, "://") + count(page, "<script src") + count(page, "stylesheet") == 0);
  CHECK(count(page, "<b>") == 0);
  CHECK(count(page, R"(\u003cb>&\u003c!--\u003cscript>.png)") == 1);
}

}  // namespace
}  // namespace limber::test
