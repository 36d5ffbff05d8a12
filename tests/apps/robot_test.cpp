#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "io/tables/point_files.hpp"
#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"

namespace limber::test {
namespace {

TEST_CASE_METHOD(RopeScene, "a pose puts points and results in the robot's frame") {
  write("pose.txt", "1 0 0 2\n0 -1 0 0\n0 0 -1 0.6\n0 0 0 1\n");
  const Eigen::Vector2d start = (pixel(0, 0.5, 0) - Eigen::Vector2d(119.5, 89.5)) / 300 * 0.594;
  write("points.csv", cv::format("id,x,y,z\nmiddle,%f,%f,0.006\n", 2 + start.x(), -start.y()));
  REQUIRE(track({"--pose", "pose.txt", "--points", "points.csv"}).status == 0);
  const Row last = table("out/points.csv").back();
  CHECK_THAT(std::stod(last.at("x")), WithinAbs(2 + start.x(), 0.004));
  CHECK_THAT(std::stod(last.at("y")), WithinAbs(-start.y() - 10 * 0.594 / 300, 0.003));
  CHECK_THAT(std::stod(last.at("v")), WithinAbs(pixel(0, 0.5, 5).y(), 1.5));

  // The report draws in the camera's frame, and the summary is in the robot's.
  const std::string report = read("out/report.html");
  const std::size_t scene = report.find('{', report.find("class=\"scene\""));
  const auto drawn = nlohmann::json::parse(report.substr(scene, report.find('<', scene) - scene));
  CHECK(drawn["meshes"][0]["down"][2] == Approx(1));
  CHECK(nlohmann::json::parse(read("out/summary.json"))["objects"][0]["down"][2] == Approx(-1));
}

TEST_CASE_METHOD(RopeScene, "a second source follows the rope where the first must ignore it") {
  std::filesystem::copy(path() / "recording", path() / "second", std::filesystem::copy_options::recursive);
  write("first.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0\n");
  write("second.txt", "1 0 0 0.0002\n0 1 0 0\n0 0 1 0\n");
  write_picture("none.png", mask(0, 0, 0));
  for (int frame = 1; frame < frames; ++frame) {
    write_picture(cv::format("robot/%d.png", frame), cv::Mat(mask(0, 0, 0) + 255));
  }
  REQUIRE(track({"--ignore", "robot", "--out", "alone"}).status == 0);
  CHECK(table("alone/frames.csv").back().at("status") == "occluded");
  CHECK_THAT(track({"second"}).messages, ContainsSubstring("second: has no pose of its own"));
  const Run both = track(
      {"second", "--pose", "first.txt", "--pose", "second.txt", "--ignore", "robot", "--ignore", "none.png"});
  INFO(both.messages);
  CHECK(table("out/frames.csv").back().at("status") == "tracked");
  const double moved_px =
      std::stod(table("out/points.csv").back().at("v")) - std::stod(table("alone/points.csv").back().at("v"));
  CHECK_THAT(moved_px, WithinAbs(10, 2));
}

TEST_CASE_METHOD(
    RopeScene, "a camera joins in only if it finds the object, and not the bare table, where its pose says") {
  std::filesystem::copy(path() / "recording", path() / "second", std::filesystem::copy_options::recursive);
  write("first.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0\n");
  const double error_m = GENERATE(0.001, 0.06);
  write("second.txt", cv::format("1 0 0 0\n0 1 0 %f\n0 0 1 0\n", error_m));
  const Run run = track({"second", "--pose", "first.txt", "--pose", "second.txt"});
  REQUIRE(run.status == 0);
  CHECK((run.messages.find("second: this camera never found") != std::string::npos) == (error_m > 0.01));
}

TEST_CASE_METHOD(RopeScene, "two ropes under one label are not joined over the bare table") {
  write_picture("mask.png", mask(0, 255, 255));
  const std::string kind = GENERATE("rope", "curve");
  const Run run = track({"--object", kind});
  CHECK(run.status == 2);
  CHECK_THAT(run.messages, ContainsSubstring("a label of its own"));
}

TEST_CASE_METHOD(RopeScene, "a speed goes by the clock at any rate, and the summary says by which") {
  const auto [rate, fps] = GENERATE(
      Catch::Generators::table<std::string, double>({{"30", 30}, {"1/86400", 1.0 / 86400}, {"5000", 5000}}));
  const std::string kind = GENERATE("rope", "curve");
  INFO(rate << " " << kind);
  REQUIRE(track({"--fps", rate, "--object", kind}).status == 0);
  const double step_px = (pixel(0, 0.5, 5) - pixel(0, 0.5, 4)).norm();
  const double speed =
      std::stod(table("out/frames.csv").back().at(kind == "rope" ? "speed_m_per_s" : "speed_px_per_s"));
  CHECK_THAT(speed / fps / (kind == "rope" ? 0.594 / 300 : 1), WithinAbs(step_px, 0.4 * step_px));
  CHECK(nlohmann::json::parse(read("out/summary.json"))["time_source"] == "given rate");
}

TEST_CASE_METHOD(RopeScene, "a rate that nothing states is called assumed") {
  std::filesystem::remove(path() / "recording/timeline.csv");
  CHECK_THAT(track().messages, ContainsSubstring("assume 30 frames a second"));
  CHECK_THAT(run({"info", "recording", "--threads", "1"}).output, ContainsSubstring("assumed"));
  REQUIRE(run({"convert", "recording", "--out", "copy"}).status == 0);
  CHECK(nlohmann::json::parse(run({"info", "copy", "--json"}).output)["time_source"] == "assumed");
}

TEST_CASE_METHOD(RopeScene, "an unknown flag is named, and not its value") {
  CHECK_THAT(track({"--frame-rate", "5"}).messages, ContainsSubstring("--frame-rate is no option"));
}

TEST_CASE_METHOD(RopeScene, "16-bit colour of a small range serves beside depth") {
  for (const auto& entry : std::filesystem::directory_iterator(path() / "recording/color")) {
    cv::Mat deep;
    cv::imread(entry.path()).convertTo(deep, CV_16U, 1, 300);
    deep(cv::Rect(0, 0, 9, 9)) = cv::Scalar::all(60000);
    cv::imwrite(entry.path(), deep);
  }
  write("points.csv", cv::format("id,u,v\n0,%f,%f\n", pixel(0, 0.5, 0).x(), pixel(0, 0.5, 0).y()));
  REQUIRE(track({"--points", "points.csv"}).status == 0);
  CHECK(table("out/frames.csv").back().at("status") == "tracked");
  CHECK_THAT(std::stod(table("out/points.csv").back().at("v")), WithinAbs(pixel(0, 0.5, 5).y(), 1.5));
}

TEST_CASE_METHOD(RopeScene, "positions that lack their z are not taken for pixels") {
  write("points.csv", "id,x,y\n0,0.1,0.05\n");
  CHECK_THAT(track({"--points", "points.csv"}).messages,
             ContainsSubstring("points.csv: has x and y but no z"));
}

TEST_CASE_METHOD(RopeScene, "holes in depth may have the highest count") {
  const auto rows_with_holes_of = [&](int count) {
    for (const auto& entry : std::filesystem::directory_iterator(path() / "recording/depth")) {
      cv::Mat depth = cv::imread(entry.path(), cv::IMREAD_UNCHANGED);
      depth.colRange(100, 115) = count;
      cv::imwrite(entry.path(), depth);
    }
    REQUIRE(track({"--overwrite"}).status == 0);
    return read("out/points.csv");
  };
  CHECK(rows_with_holes_of(65535) == rows_with_holes_of(0));
}

}  // namespace
}  // namespace limber::test
