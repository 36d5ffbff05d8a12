#include <nlohmann/json.hpp>

#include "apps/input/point_files.hpp"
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

}  // namespace
}  // namespace limber::test
