// `--mcap`, as limber's own readers see it. scripts/check-ros reads it with another project's.

#include <limber/vision/recording.hpp>

#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"
#include "vision/recordings/ros/messages.hpp"
#include "vision/recordings/ros/transforms.hpp"

namespace limber::test {
namespace {

TEST_CASE_METHOD(RopeScene, "--mcap holds the points of points.csv, the pose and the overlay") {
  write("pose.txt", "1 0 0 2\n0 -1 0 0\n0 0 -1 0.6\n0 0 0 1\n");
  write_picture("both.png", mask(0, 1, 2));
  REQUIRE(track({"--mcap", "--mask", "both.png", "--pose", "pose.txt"}).status == 0);
  const std::shared_ptr<ros::Bag> bag = ros::open_bag(path() / "out/result.mcap");
  CHECK(bag->topics().size() == 6);
  for (const auto& [name, topic] : bag->topics()) {
    CHECK(topic.count == frames);
  }

  const std::vector<Row> rows = table("out/points.csv");
  auto row = rows.begin();
  const ros::Messages clouds = bag->read("/limber/points");
  for (int frame = 0; frame < frames; ++frame) {
    const ros::Message message = clouds().value();
    CHECK(message.time_s == Approx(frame / 30.0));
    for (const Eigen::Vector3d& point : ros::read_point_cloud(message, 1).points) {
      REQUIRE(row != rows.end());
      const Eigen::Vector3d listed(std::stod(row->at("x")), std::stod(row->at("y")), std::stod(row->at("z")));
      CHECK((point - listed).norm() < 2e-6);
      ++row;
    }
  }
  CHECK(row == rows.end());
  CHECK_FALSE(bag->is_cut_off());

  ros::Transforms transforms(*bag, "");
  CHECK(transforms.between("limber_camera", "limber_world", 0, 0)
            .value()
            .transform.translation()
            .isApprox(Eigen::Vector3d(2, 0, 0.6)));

  const Frame overlay = open_recording(path() / "out/result.mcap", {.with_depth = false})->next().value();
  const Frame plain = open_recording(path() / "recording")->next().value();
  cv::Mat change;
  cv::absdiff(overlay.color, plain.color, change);
  const cv::Mat on_ropes = mask(0, 1, 1);
  CHECK(cv::norm(cv::mean(change, on_ropes)) > 3 * cv::norm(cv::mean(change, on_ropes == 0)));
}

TEST_CASE_METHOD(RopeScene, "result.mcap is a part of the result like any other") {
  REQUIRE(track({"--mcap", "--object", "curve"}).status == 0);
  CHECK(ros::open_bag(path() / "out/result.mcap")->topics().at("/limber/shape").count == frames);
  const Run on_itself =
      run({"track", "out/result.mcap", "--mask", "mask.png", "--out", "out", "--overwrite"});
  CHECK(on_itself.status == 2);
  CHECK_THAT(on_itself.messages, ContainsSubstring("result.mcap"));
  REQUIRE(track({"--overwrite"}).status == 0);
  CHECK_FALSE(std::filesystem::exists(path() / "out/result.mcap"));
  CHECK_THAT(run({"track", "recording", "--mask", "mask.png", "--stream", "--mcap"}).messages,
             ContainsSubstring("--out is missing"));
}

}  // namespace
}  // namespace limber::test
